"""A message as the stages of the responder see it."""

import random
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

from nlp.encoder.reading import Reading
from nlp.encoder.transformers import Tags
from nlp.facts import Fact, with_told
from nlp.index.entry import Index
from nlp.reply import Danger, Origin
from nlp.text.language import Language
from nlp.text.normalize import canonical
from nlp.text.window import window


@dataclass(frozen=True, slots=True)
class ChatContext:
    """What one chat adds to a reply."""

    lessons: Index | None = None
    talk: Index | None = None  # picked up from its members
    is_rejected: Callable[[str, Origin], bool] | None = None  # marked bad for this message
    language: Language | None = None  # for messages that do not show theirs
    may_generate: bool = True  # a draft can copy the message, and is then as private as that
    answers_only: bool = False
    facts: Sequence[Fact] | None = None  # about the person; None finds them in the history


class Tone(IntEnum):
    """How careful small talk must be."""

    FREE = 0
    GENTLE = 1  # nothing cheerful, approving or joking
    GUARDED = 2  # only lines that would do no harm if the message did mean danger


@dataclass(frozen=True, slots=True)
class Risk:
    danger: Danger | None = None
    tone: Tone = Tone.FREE
    is_offensive: bool = False
    chance: float = 0.0  # that the danger is real


@dataclass(frozen=True)
class Query:
    text: str  # whole
    earlier: Sequence[str]  # the person's and the bot's turns by turns, the bot's last
    reading: Reading
    tags: Tags
    risk: Risk
    language: Language
    chat: ChatContext
    known: Sequence[Fact] = ()  # about the person, before this message
    told: Sequence[Fact] = ()  # by this message

    @property
    def facts(self) -> list[Fact]:
        return with_told(self.known, self.told)

    @property
    def replaces_a_fact(self) -> bool:
        return len(self.facts) < len(self.known) + len(self.told)

    @property
    def before(self) -> str:
        return self.earlier[-1] if self.earlier else ""

    @property
    def said_by_bot(self) -> Sequence[str]:
        """Newest first."""
        return self.earlier[::-2]

    @cached_property
    def said_lately(self) -> list[str]:
        """The bot's turns in canonical form, newest first."""
        return [canonical(window(turn)) for turn in self.said_by_bot]

    def chance(self) -> random.Random:
        """Seeded by the conversation, so that the same one gets the same reply."""
        seed = f"{len(self.earlier)} {self.said_lately[:1]} {canonical(window(self.text))}"
        return random.Random(zlib.crc32(seed.encode(errors="replace")))

    def freshest(self, texts: Sequence[str]) -> list[str]:
        """Shuffled, with those that the bot has said most recently last."""
        if len(texts) == 1:
            return list(texts)
        said = self.said_lately

        def age(text: str) -> int:
            key = canonical(window(text)) if said else ""
            return said.index(key) if key in said else len(said)

        return sorted(self.chance().sample(texts, len(texts)), key=age, reverse=True)
