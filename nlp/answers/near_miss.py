"""Differences that are small to a sentence vector and decisive to the one who asks."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from functools import cache
from pathlib import Path

from nlp.index.tfidf import TfIdf
from nlp.text.lists import sections
from nlp.text.normalize import normalize
from nlp.text.segment import HAN, has_han, words

_LIST = Path(__file__).with_name("opposites.txt")
# "AX3000T", "v2.1", "iPhone 14", "小米13": a name, and a short number that belongs to it.
_MODEL = re.compile(rf"([a-z]+|[{HAN}])([ -]?)(\d{{1,5}}(?:\.\d+)*[a-z]{{0,3}})(?![\d.]*\d)")
_REVERSING = ("un", "dis", "de")
_NEGATIONS = re.compile(
    r"(?:not|no|never|without|cannot|\w+n't|(?:ca|wo|do|does|did|is|was|has|have)nt|unable)$"
    r"|(?:不|没|别|未|无法|非)"
)
_NOT_NEGATED = re.compile(r"(.)[不没]\1|有没有|不好意思|不知道|不过|没有?\W*$|or not")
_HELPERS = {
    *("be", "been", "to", "a", "an", "the", "my", "get", "i", "it", "able", "yet", "want"),
    *("能", "会", "想", "要", "可以", "有", "了", "用", "到"),
}
_RARE = 7.0  # the rarity from which a word names a thing, as "canada" does and "please" does not
_TYPO = 0.7  # two words whose spellings are this alike are one


def is_near_miss(question: str, message: str, phrasings: Sequence[str], tfidf: TfIdf) -> bool:
    """question is all or part of message. phrasings are one answer's, the nearest first."""
    asked, taught = normalize(question), list(map(normalize, phrasings))
    return (
        _names_another_model(normalize(message), taught)
        or _is_opposite(asked, taught)
        or _is_negation(asked, taught)
        or _swaps_one_thing(asked, taught, tfidf)
    )


def _names_another_model(asked: str, taught: Sequence[str]) -> bool:
    known = {found for text in taught for found in _MODEL.findall(text)}
    numbers = {number for _, _, number in known}
    for name, gap, number in _MODEL.findall(asked):
        is_one_word = not gap and name.isascii()
        rivals = {
            n for its, g, n in known if its == name or (is_one_word and not g and its.isascii())
        }
        # An answer taught with several numbers, such as postcodes, holds for any.
        if number not in numbers and len(rivals) == 1:
            return True
    return False


def _is_opposite(asked: str, taught: Sequence[str]) -> bool:
    ours, theirs = _polar_words(asked), set().union(*map(_polar_words, taught))
    for one, other in _opposites():
        for side, opposite in ((one, other), (other, one)):
            if ours & side and theirs & opposite and not (ours & opposite or theirs & side):
                return True
    only_ours, only_theirs = ours - theirs, theirs - ours
    return any(
        prefix + word in reversed_words
        for plain, reversed_words in ((only_ours, only_theirs), (only_theirs, only_ours))
        for word in plain
        for prefix in _REVERSING
    )


def _polar_words(text: str) -> set[str]:
    return set(re.findall("[a-z]+", text)) | set(_chinese_words().findall(text))


@cache
def _opposites() -> list[tuple[set[str], set[str]]]:
    lines = (
        line.partition(" / ") for name in ("english", "chinese") for line in sections(_LIST)[name]
    )
    return [(set(one.split()), set(other.split())) for one, _, other in lines]


@cache
def _chinese_words() -> re.Pattern[str]:
    listed = " ".join(sections(_LIST)["chinese"] + sections(_LIST)["neither"]).split()
    return re.compile("|".join(sorted(filter(has_han, listed), key=len, reverse=True)))


def _is_negation(asked: str, taught: Sequence[str]) -> bool:
    """One side denies the very word that the other affirms."""
    ours, theirs = _denied(asked), list(map(_denied, taught))
    if ours and not any(theirs):
        return any(word in taught[0] for word in ours)
    return not ours and all(theirs) and any(word in asked for word in theirs[0])


def _denied(text: str) -> set[str]:
    """The word that follows each negation, or for 连不上 and the like, the verb before it."""
    its_words = [
        w for w in words(_NOT_NEGATED.sub(" ", text)) if w not in _HELPERS and w[0].isalnum()
    ]
    denied = set()
    for word, following in zip(its_words, [*its_words[1:], ""], strict=False):
        if negation := _NEGATIONS.match(word):
            rest = word[negation.end() :]
            denied.add(rest if rest and rest not in _HELPERS else following or word)
        elif has_han(word) and "不" in word:
            denied.add(word.partition("不")[0])
    return denied


def _swaps_one_thing(asked: str, taught: Sequence[str], tfidf: TfIdf) -> bool:
    """The two differ in one rare word and little else: shipping to Mexico, or to Canada."""
    ours, theirs = ({w for w in words(text) if w.isalpha()} for text in (asked, taught[0]))
    new, gone = (
        [w for w in only if tfidf.rarity(w) >= _RARE] for only in (ours - theirs, theirs - ours)
    )
    if len(new) != 1 or len(gone) != 1 or len(ours & theirs) <= len(ours ^ theirs) / 2 + 1:
        return False
    is_known = any(new[0] in text for text in taught)
    return not is_known and SequenceMatcher(None, new[0], gone[0]).ratio() < _TYPO
