"""The encoder's vocabulary: the corpora's words, common Chinese words and every emoji."""

import random
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from importlib.resources import files
from pathlib import Path

from nlp.rebuild import corpora
from nlp.text.segment import has_han, words
from nlp.text.vocabulary import JOINED, UNKNOWN, Vocabulary

_CHINESE_ENDINGS = ["。", "!", "啊", "呀", "~", "…", "", ""]
_ENGLISH_ENDINGS = [".", "!", "...", "", ""]
_SIZE = 80_000
_DICTIONARY_WORDS = 40_000
_NAMES = {"nr", "nrfg", "nrt", "nt", "m"}  # jieba's tags for people, bodies and numbers
_EMOJI = [*range(0x2600, 0x27C0), *range(0x1F300, 0x1F700), *range(0x1F90C, 0x1FB00)]


def open_texts(data: Path) -> list[str]:
    turns = (t for name in corpora.DIALOGS for d in corpora.dialogs(data, name) for t in d)
    files = (corpora.labelled(data, f"sentiment/{name}") for name in corpora.LABELLED)
    labelled = (text for rows in files for text, _ in rows)
    return list(dict.fromkeys([*turns, *labelled]))


def encoder_vocabulary(texts: Iterable[str], written: Iterable[str]) -> Vocabulary:
    counts = Counter(word for text in texts for word in set(words(text)))
    for text in written:
        counts.update(words(text) * 3)
    entries = [
        line.split() for line in (files("jieba") / "dict.txt").read_text("utf-8").splitlines()
    ]
    common = sorted((e for e in entries if e[2] not in _NAMES), key=lambda e: -int(e[1]))
    counts.update({word: 2 for word, _, _ in common[:_DICTIONARY_WORDS] if words(word) == [word]})
    counts.update({chr(code): 3 for code in _EMOJI if unicodedata.name(chr(code), "")})
    kept = Counter({word: n for word, n in counts.items() if n > 1 and is_readable(word)})
    return Vocabulary.build(kept, _SIZE)


def varied(
    text: str, count: int, vocabulary: Vocabulary, chance: random.Random
) -> Iterator[list[int]]:
    """The line's tokens, then as others might type it, or as it looks with a word unknown."""
    yield vocabulary.encode(words(text))
    endings = _CHINESE_ENDINGS if has_han(text) else _ENGLISH_ENDINGS
    for _ in range(count - 1):
        its_words = words(text.rstrip("。.!") + chance.choice(endings))
        ids: list[int] = []
        for word in its_words:
            if has_han(word) and chance.random() < 0.12:
                ids += vocabulary.encode(word)  # a character at a time
            elif len(its_words) > 5 and chance.random() < 0.05:
                ids += [UNKNOWN] * (chance.random() < 0.3)
            else:
                ids += vocabulary.pieces(word)
        yield ids


def is_readable(word: str) -> bool:
    """Stray words of other scripts stay unknown, which is how the model knows not to guess."""
    return word.isascii() or has_han(word) or not word[0].isalpha()


def spelled_out(token: str) -> str:
    """What to show the teacher for a token. It knows emoji by their names alone."""
    if len(token) == 1 and ord(token) in _EMOJI:
        return unicodedata.name(token, token).lower()
    return token.removeprefix(JOINED)
