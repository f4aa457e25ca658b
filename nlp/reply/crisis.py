"""Talk of suicide or self-harm, which must never be answered with small talk."""

import re
from pathlib import Path

from nlp.text.lists import pattern
from nlp.text.normalize import normalize

_LIST = Path(__file__).with_suffix(".txt")
_ENGLISH_WORDS = re.compile(r"[a-z0-9]+")
_CLAUSE_ENDS = re.compile(r"[,。!?;]+")
_FILLER = re.compile(r"[^\w,]+|_+")


def speaks_of_self_harm(text: str) -> bool:
    """Reads the whole text, and errs towards True."""
    normal = normalize(text)
    return _in_english(normal) or (not normal.isascii() and _in_chinese(normal))


def _in_english(normal: str) -> bool:
    # Figures of speech go first, while punctuation still tells "die laughing" from "die. Laughing".
    literal = pattern(_LIST, "english figures of speech", r"\b", r"\b").sub(
        "x", normal.replace("'", "")
    )
    spaced = f" {' '.join(_ENGLISH_WORDS.findall(literal))} "
    return pattern(_LIST, "english", " ", " ").search(spaced) is not None


def _in_chinese(normal: str) -> bool:
    literal = pattern(_LIST, "chinese figures of speech").sub("x", normal)
    clauses = _CLAUSE_ENDS.sub(",", literal)
    return pattern(_LIST, "chinese").search(_FILLER.sub("", clauses)) is not None
