"""Mends typos in a question, since a misspelt word means nothing to a sentence vector."""

import re
from collections.abc import Iterator, Sequence
from string import ascii_lowercase

from nlp.index.entry import Index
from nlp.text.vocabulary import Vocabulary

_WORD = re.compile(r"(?<![A-Za-z0-9])[A-Za-z]{4,20}(?![A-Za-z0-9])")
_MOST_MENDED = 12  # words, so that a page of nonsense costs little


def mended(text: str, vocabulary: Vocabulary, indexes: Sequence[Index]) -> str:
    """An unknown word that is one slip away from a taught word becomes that word."""

    def is_taught(word: str) -> bool:
        return any(index.search([word], 1) for index in indexes)

    unknown = [word for word in _WORD.findall(text) if word.lower() not in vocabulary.ids]
    meant = {}
    for word in unknown[:_MOST_MENDED]:
        if not is_taught(word.lower()):
            real = (each for each in _one_slip_away(word.lower()) if each in vocabulary.ids)
            meant[word] = next(filter(is_taught, real), word)
    return _WORD.sub(lambda found: meant.get(found[0], found[0]), text)


def _one_slip_away(word: str) -> Iterator[str]:
    """With two letters swapped, or one left out, added or mistyped."""
    cuts = [(word[:at], word[at:]) for at in range(1, len(word) + 1)]
    yield from (head + tail[1] + tail[0] + tail[2:] for head, tail in cuts if len(tail) > 1)
    yield from (head + letter + tail for head, tail in cuts for letter in ascii_lowercase)
    yield from (head + tail[1:] for head, tail in cuts if tail)
    yield from (head + letter + tail[1:] for head, tail in cuts for letter in ascii_lowercase)
