"""Words from Chinese, English, mixed text and emoji."""

import re
from collections.abc import Callable, Iterable
from functools import cache

from nlp.text.normalize import normalize, origins

HAN = "\u3400-\u9fff\uf900-\ufaff\U00020000-\U000323af"
_LETTER = f"[^\\W\\d_{HAN}]"
_RUNS = re.compile(f"([{HAN}]+)|({_LETTER}+(?:'{_LETTER}+)?|\\d+|\\S)")
_ASCII_WORD = re.compile(r"[a-z]+(?:'[a-z]+)?|[0-9]+|[^ ]")  # the same, three times as fast
_HAN = re.compile(f"[{HAN}]")


def has_han(text: str) -> bool:
    return _HAN.search(text) is not None


@cache
def _jieba() -> Callable[[str, bool], list[str]]:
    import rjieba  # its dictionary takes a tenth of a second, which English need not wait for

    cut: Callable[[str, bool], list[str]] = rjieba.cut
    return cut


def words(text: str) -> list[str]:
    """The normalised words of text. Each mark and emoji is a word; spaces are dropped."""
    if (normal := normalize(text)).isascii():
        return _ASCII_WORD.findall(normal)
    found: list[str] = []
    for chinese, other in _RUNS.findall(normal):
        if chinese:
            # Without jieba's guesser, a new word comes out as characters that the models know.
            found += _jieba()(chinese, False)
        else:
            found.append(other)
    return found


def spans(text: str, its_words: Iterable[str]) -> list[tuple[int, int]]:
    """Where each of words(text) stands in text as it was typed."""
    normal, origin = normalize(text), origins(text)
    found, end = [], 0
    for word in its_words:
        start = normal.index(word, end)
        end = start + len(word)
        # Invisible characters stay with the word before them, so that no emoji is cut in two.
        following = origin[end] if end < len(origin) else len(text)
        found.append((origin[start], max(following, origin[end - 1] + 1)))
    return found
