"""A text in every form that matching needs."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass

from nlp.models.folder import Floats
from nlp.sentiment.encoder import shipped_encoder
from nlp.text.normalize import gist
from nlp.text.segment import has_han, words

_WINDOW = 300  # bytes, so that a language whose characters say less gets more of them


@dataclass(frozen=True, slots=True)
class Query:
    text: str
    words: list[str]
    vector: Floats
    mood: float  # from -1, surely negative, to 1


def window(text: str) -> str:
    """A long message is read at its two ends, where the point usually is."""
    whole = text.encode(errors="replace")
    if len(whole) <= _WINDOW:
        return text
    return (whole[: _WINDOW // 2] + b" " + whole[-_WINDOW // 2 + 1 :]).decode(errors="ignore")


def read(texts: Sequence[str]) -> list[Query]:
    cut = [words(window(text)) for text in texts]
    readings = shipped_encoder().read(cut)
    moods = (readings.probabilities[:, 2] - readings.probabilities[:, 0]).tolist()
    return list(map(Query, texts, cut, readings.vectors, moods))


def terms(its_words: Sequence[str]) -> dict[str, str]:
    """Words and their parts, each with the word or character whose rarity it goes by."""
    found = {}
    for word in its_words:
        found[word] = word
        if len(word) > 1 and has_han(word):
            found.update(zip(word, word, strict=True))
        elif len(word) > 3:
            found[word[:4] + "~"] = word
    return found


def exact_term(text: str) -> str:
    return f"={_digest(text)}"


def after_term(text: str) -> str:
    return f"@{_digest(text)}"


def _digest(text: str) -> str:
    # A hit is checked against the stored text, so a short digest is enough.
    return f"{zlib.crc32(gist(window(text)).encode()):x}"
