"""The terms under which a prompt is indexed."""

import zlib
from collections.abc import Sequence

from nlp.text.normalize import canonical
from nlp.text.segment import has_han

_STEM = 4  # letters; enough to bring "cancel" and "cancelled" together


def terms(its_words: Sequence[str]) -> dict[str, str]:
    """Words and their parts, each with the word or character whose rarity it goes by."""
    found = {}
    for word in its_words:
        found[word] = word
        if len(word) > 1 and has_han(word):
            found.update(zip(word, word, strict=True))
        elif len(word) >= _STEM:
            found[word[:_STEM] + "~"] = word
    return found


def exact_term(text: str) -> str:
    return f"={_digest(text)}"


def after_term(text: str) -> str:
    return f"@{_digest(text)}"


def is_whole_text(term: str) -> bool:
    """Whether it comes from exact_term or after_term."""
    return len(term) > 1 and term[0] in "=@"


def _digest(text: str) -> str:
    # A hit is checked against the stored text, so a short digest is enough.
    return f"{zlib.crc32(canonical(text).encode()):x}"
