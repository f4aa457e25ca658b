"""One spelling for text that differs only in width, case, accents or Chinese script."""

import re
import unicodedata
from functools import cache
from pathlib import Path

from opencc import OpenCC

TRADITIONAL_TABLES = Path(__file__).parents[1] / "shipped" / "traditional"
_SPELLING, _WITH_TAIWAN_WORDS = (str(TRADITIONAL_TABLES / f) for f in ("s2tw.json", "s2twp.json"))
_SAME_AS = {"’": "'", "‘": "'", "妳": "你", "…": "…"}
_CHINESE = re.compile("[\u2e80-\ufaff\U00020000-\U000323af]")  # a rough range is enough here
_INVISIBLE = re.compile("[\u0300-\u036f\ufe00-\ufe0f\U0001f3fb-\U0001f3ff]")
_MARKS = re.compile(r"""[\s,!?;~'"()。、…“”「」]+|(?<!\d)[.:]|[.:](?!\d)""")
# Taiwan writes the particle 着 as 著, which OpenCC's general table leaves alone.
_PARTICLE = re.compile("(?<![显原名土巨卓编专])著(?![名作称者])")


class _Folds(dict[int, str]):
    """A str.translate table that fills itself in as characters are met."""

    def __missing__(self, code: int) -> str:
        folded = _fold(chr(code))
        if len(self) < 100_000:
            self[code] = folded
        return folded


def _fold(character: str) -> str:
    if character.isspace():
        return " "
    if character in _SAME_AS:
        return _SAME_AS[character]
    if unicodedata.category(character) in {"Cc", "Cf", "Cs"} or _INVISIBLE.match(character):
        return ""
    parts = unicodedata.normalize("NFKD", character)
    whole = parts if parts[0].isascii() else unicodedata.normalize("NFKC", character)
    return _INVISIBLE.sub("", whole.lower())


_FOLDS = _Folds()


@cache
def converter(name: str) -> OpenCC:
    return OpenCC(name)


def to_traditional(text: str, with_taiwan_words: bool = False) -> str:
    """As Taiwan spells it. Taiwan's own words are such as 軟體 for 软件."""
    converted: str = converter(_WITH_TAIWAN_WORDS if with_taiwan_words else _SPELLING).convert(text)
    return converted


def normalize(text: str) -> str:
    if text.isascii() and text.isprintable():
        return text.lower()
    folded = text.translate(_FOLDS)
    if not _CHINESE.search(folded):
        return folded
    return _PARTICLE.sub("着", converter("t2s").convert(folded))


def origins(text: str) -> list[int]:
    """For each character of normalize(text), the index in text that it came from."""
    return [index for index, character in enumerate(text) for _ in _FOLDS[ord(character)]]


def canonical(text: str) -> str:
    """The form in which two typings of a sentence count as the same: no spaces or punctuation."""
    normal = normalize(text)
    return _MARKS.sub("", normal) or normal.strip()
