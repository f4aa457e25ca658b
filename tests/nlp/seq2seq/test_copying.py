import pytest

from nlp.knowledge import load_models
from nlp.seq2seq.copying import copied_phrases
from nlp.talk.grammar import moves


def phrases_for(text, language, *lines):
    """The likeliest phrase for each of the moves that have these wordings."""
    models, by_line = load_models(), {move.lines(language)[0]: move for move in moves().values()}
    (message,), vocabulary = models.encoder.read([text]), models.writer.vocabulary
    openings = [
        [vocabulary.ids[move.token], *vocabulary.encode(move.around_slot(language)[0])]
        for move in map(by_line.get, lines)
    ]
    found = copied_phrases(models.writer, message.words, message.vector, openings)
    return [message.words[first : last + 1] for first, last in (next(iter(each)) for each in found)]


def test_a_move_gets_the_same_phrase_alone_and_beside_a_longer_one():
    text, lines = "i have my exam tomorrow", ("Good luck with X!", "How was X?")
    assert phrases_for(text, "en", lines[0]) == [["my", "exam"]]
    assert phrases_for(text, "en", *lines) == [phrases_for(text, "en", line)[0] for line in lines]


@pytest.mark.parametrize("text", ["a", "x" * 250, "so " * 60 + "my exam", "😀", "ꙮꙮ exam"])
def test_any_message_gives_a_phrase_of_its_own_words(text):
    assert all(phrases_for(text, "en", "Good luck with X!"))
