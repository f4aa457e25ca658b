from collections import Counter

import jieba
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nlp.text.language import in_script, language_of, written_out
from nlp.text.normalize import canonical, normalize, origins, to_traditional
from nlp.text.segment import spans, words
from nlp.text.vocabulary import UNKNOWN, Vocabulary

chat_text = st.text(st.characters() | st.sampled_from("我們開心著乾燥ＡＢ ’…ﬁİ👍🏽\u200d\ufe0f"))


def test_width_case_accents_and_traditional_forms_are_one_spelling():
    assert normalize("ＨｅＬＬo，Café！妳看著這個") == "hello,cafe!你看着这个"


def test_the_canonical_form_ignores_spacing_and_punctuation_but_keeps_a_lone_mark():
    assert canonical("你好 ！") == canonical("你好") != canonical("？") != canonical("！")
    assert canonical("python 3.1.") == canonical("Python3.1") != canonical("python 31")


def test_mixed_text_is_cut_into_words_marks_and_emoji():
    assert words("我今天don't care 了😀😀") == ["我", "今天", "don't", "care", "了", "😀", "😀"]


@pytest.mark.parametrize(
    "text", ["今天天气真不错我们去公园散步吧", "南京市长江大桥", "他说的确实在理"]
)
def test_chinese_is_cut_as_jieba_cuts_it(text):
    assert words(text) == jieba.lcut(text, HMM=False)


@given(chat_text)
def test_every_normalised_character_has_an_origin(text):
    assert len(origins(text)) == len(normalize(text))


@given(chat_text)
def test_spans_lie_in_order_inside_the_typed_text(text):
    found = spans(text, words(text))
    assert found == sorted(found)
    assert all(0 <= start < end <= len(text) for start, end in found)


def test_a_span_holds_the_word_as_typed():
    text = "好開心 ＯＫ👍🏽"
    assert [text[a:b] for a, b in spans(text, words(text))][-2:] == ["ＯＫ", "👍🏽"]


def test_a_rare_word_falls_back_to_pieces_and_comes_back_whole():
    vocabulary = Vocabulary.build(Counter(["开心", "walk", "死"]), 500)
    ids = vocabulary.encode(["开心死", "walking", "xyz"])
    assert UNKNOWN not in ids
    assert vocabulary.decode(ids) == ["开心", "死", "walking", "xyz"]


def test_growing_a_vocabulary_keeps_its_ids():
    small = Vocabulary.build(Counter(["猫"]), 500)
    grown = small.grown(Counter(["狗", "猫"]), 10)
    assert grown.tokens == [*small.tokens, "狗"]


@pytest.mark.parametrize(
    ("text", "usual", "language"),
    [
        ("今天很开心", "en", "zh-Hans"),
        ("今天很開心", None, "zh-Hant"),
        ("你好", "zh-Hant", "zh-Hant"),
        ("这个 bug 好 hard", None, "zh-Hans"),
        ("what does 猫 mean", "zh-Hans", "en"),
        ("ok", "zh-Hans", "zh-Hans"),
        ("😀", "en", "en"),
    ],
)
def test_the_language_is_the_one_written(text, usual, language):
    assert language_of(text, usual) == language


def test_a_reply_takes_the_readers_script():
    assert in_script("这里没问题", "zh-Hant") == "這裡沒問題"
    assert in_script("這裡沒問題", "zh-Hans") == "这里没问题"


@pytest.mark.parametrize("text", ["Oh no, I'm sorry. Are you well-rested?", "好啊，你呢？"])
def test_words_are_written_out_as_people_write(text):
    assert written_out(words(text)) == text


@pytest.mark.parametrize(
    "literal", ["发财888", "https://example.test/说明", "`设置 发送`", "密码：发财"]
)
def test_what_is_typed_or_followed_keeps_its_script(literal):
    assert (
        in_script(f"这里没问题，{literal}，请试试", "zh-Hant") == f"這裡沒問題，{literal}，請試試"
    )


def test_traditional_follows_the_word_and_not_only_the_character():
    assert to_traditional("头发里发现面条，皇后后来") == "頭髮裡發現麵條，皇后後來"
    assert to_traditional("软件", with_taiwan_words=True) == "軟體"


@given(st.text(st.characters(max_codepoint=127)))
def test_plain_english_is_cut_as_it_is_beside_chinese(text):
    assert [*words(text), "好"] == words(f"{text} 好")
