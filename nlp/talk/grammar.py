"""The moves of small talk, and putting a phrase from the message into one."""

import re
import tomllib
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from nlp.reply import PairId
from nlp.text.language import Language, in_script
from nlp.text.person import turned_round
from nlp.text.segment import words

SLOT = "X"
LONGEST_PHRASE = 8  # words
_NAME = re.compile("[A-Za-z0-9]+")


@dataclass(frozen=True)
class Move:
    name: str
    when: str
    en: list[str]
    zh: list[str]
    gentle: bool = False  # fit for someone who is hurting, or hostile
    gives_up: bool = False  # says only that the bot has no reply

    @cached_property
    def has_slot(self) -> bool:
        return SLOT in self.en[0]

    @property
    def token(self) -> str:
        """What asks the seq2seq for this move."""
        return f"<{self.name}>"

    def lines(self, language: str) -> list[str]:
        return self.en if language == "en" else self.zh

    @cached_property
    def pair_ids(self) -> dict[str, PairId]:
        """By line, so that an admin can drop one."""
        return {line: PairId.of_text(self.name, line) for line in self.en + self.zh}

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


def as_typed(text: str, start: int, end: int) -> str:
    """That part of the text, widened so that a name such as "IPv6" is never cut."""
    for name in _NAME.finditer(text):
        if name.start() < end and start < name.end():
            start, end = min(start, name.start()), max(end, name.end())
    return text[start:end].strip()
