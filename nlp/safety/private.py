"""Details that are never shared beyond their chat: numbers, codes, links, handles, addresses."""

import re
from pathlib import Path

from nlp.text.lists import pattern
from nlp.text.normalize import normalize

_LIST = Path(__file__).with_suffix(".txt")
_DIGIT_WORDS = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]
_DIGIT_WORD = re.compile(rf"(?<![a-z])(?:{'|'.join(_DIGIT_WORDS)})(?![a-z])")
_NUMERALS = str.maketrans("〇零一幺壹二两贰三叁四肆五伍六陆七柒八捌九玖", "0011122233445566778899")
_NUMERAL_RUN = re.compile(f"(?:[\\d{''.join(map(chr, _NUMERALS))}][ ,、-]?){{3,}}")
_SPACES = re.compile(" {2,}")


def holds_private_detail(text: str) -> bool:
    """Errs towards True: a line wrongly held back costs little."""
    normal = _with_digits(_SPACES.sub(" ", normalize(text)))
    if pattern(_LIST, "english cues", "(?<![a-z])").search(normal):
        return True
    if pattern(_LIST, "chinese cues").search(normal.replace(" ", "")):
        return True
    unexplained = pattern(_LIST, "everyday numbers", r"(?<![a-z\d])", r"(?![a-z\d])").sub(
        "_", normal
    )
    return pattern(_LIST, "shapes").search(unexplained) is not None


def is_private_pair(prompt: str, reply: str) -> bool:
    return asks_for_a_secret(prompt) or holds_private_detail(prompt) or holds_private_detail(reply)


def asks_for_a_secret(prompt: str) -> bool:
    return pattern(_LIST, "asks for a secret").search(normalize(prompt)) is not None


def _with_digits(text: str) -> str:
    """Numbers that are spelled out, as digits. A lone 一 or 两 is only a word, and stays."""
    text = _DIGIT_WORD.sub(lambda word: str(_DIGIT_WORDS.index(word[0])), text)
    return _NUMERAL_RUN.sub(lambda run: run[0].translate(_NUMERALS), text)
