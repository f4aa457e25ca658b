from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from nlp import NlpError, SentimentAnalyzer
from nlp.rebuild.written import written_texts
from nlp.text.lists import sections
from nlp.text.normalize import canonical

SUITE = sections(Path(__file__).parents[3] / "benchmarks/data/sentiment_behaviour.txt")


def analyze(text):
    return SentimentAnalyzer.load().analyze([text])[0]


def test_nine_in_ten_of_the_behaviour_suite_are_right():
    analyzer = SentimentAnalyzer.load()
    right = [each.label == label for label in SUITE for each in analyzer.analyze(SUITE[label])]
    assert len(right) >= 300
    assert sum(right) >= 0.9 * len(right)


def test_the_behaviour_suite_shares_no_line_with_the_training_lines():
    trained = set(map(canonical, written_texts()))
    assert [text for texts in SUITE.values() for text in texts if canonical(text) in trained] == []


def test_the_deciding_words_are_the_ones_with_the_feeling():
    assert "討厭" in "".join(word.text for word in analyze("今天的會議真討厭").deciding_words)


def test_a_long_text_is_read_to_its_end():
    opening = "会议在三楼举行，下午两点开始。" * 200
    assert analyze(opening).label == "neutral"
    assert analyze(opening + "真是烦死了，我恨透了这种破事，太难受了！").label == "negative"


@pytest.mark.parametrize(
    "text", ["Я очень рад тебя видеть", "오늘 너무 행복해", "今日はとてもうれしいです"]
)
def test_an_unknown_script_is_not_guessed_at(text):
    found = analyze(text)
    assert not found.readable
    assert len(set(found.probabilities.values())) == 1


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.text())
def test_any_text_gets_probabilities_and_weights_that_add_up(text):
    found = analyze(text)
    assert sum(found.probabilities.values()) == pytest.approx(1, abs=1e-3)
    assert sum(word.weight for word in found.words) == pytest.approx(
        float(bool(found.words)), abs=1e-3
    )


def test_one_string_in_place_of_a_list_is_refused():
    with pytest.raises(NlpError, match="is a list"):
        SentimentAnalyzer.load().analyze("好")


@pytest.mark.parametrize("text", ["I am not angry", "我不讨厌他"])
def test_a_denied_feeling_is_not_that_feeling(text):
    assert analyze(text).label != "negative"
