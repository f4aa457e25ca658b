"""The moves of small talk, and putting a phrase from the message into one."""

import re
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from nlp.text.language import Language, in_script
from nlp.text.person import turned_round
from nlp.text.segment import spans, words

SLOT = "X"
LONGEST_PHRASE = 8  # words
_NAME = re.compile("[A-Za-z0-9]+")


@dataclass(frozen=True, slots=True)
class Move:
    name: str
    when: str
    en: list[str]
    zh: list[str]
    gentle: bool = False  # fit for someone who is hurting, or hostile
    gives_up: bool = False  # says only that the bot has no reply

    @property
    def has_slot(self) -> bool:
        return SLOT in self.en[0]

    @property
    def token(self) -> str:
        """What asks the seq2seq for this move."""
        return f"<{self.name}>"

    def lines(self, language: str) -> list[str]:
        return self.en if language == "en" else self.zh

    def around_slot(self, language: str) -> tuple[list[str], list[str]]:
        before, _, after = self.lines(language)[0].partition(SLOT)
        return words(before), words(after)

    def filled(self, language: Language, phrase: str) -> str:
        """phrase is in the person's own words, so "my cat" becomes "your cat"."""
        turned = turned_round(phrase)
        before, _, after = in_script(self.lines(language)[0], language).partition(SLOT)
        if not before:
            turned = turned[:1].upper() + turned[1:]
        return before + turned + after


@cache
def moves() -> dict[str, Move]:
    tables = tomllib.loads(Path(__file__).with_name("moves.toml").read_text("utf-8"))
    return {name: Move(name, **table) for name, table in tables.items()}


def find_phrase(message: Sequence[str], phrase: str) -> tuple[int, int] | None:
    """The first and last word of message that spell phrase, which has no spaces."""
    for first in reversed(range(len(message))):
        spelled = ""
        for last in range(first, len(message)):
            spelled += message[last]
            if spelled == phrase:
                return first, last
            if not phrase.startswith(spelled):
                break
    return None


def as_typed(text: str, its_words: Sequence[str], first: int, last: int) -> str:
    places = spans(text, its_words)
    start, end = places[first][0], places[last][1]
    # "IPv6" is two words, and is never cut.
    for name in _NAME.finditer(text):
        if name.start() < end and start < name.end():
            start, end = min(start, name.start()), max(end, name.end())
    return text[start:end].strip()
