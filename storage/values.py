"""The plain values that storage takes and gives."""

from dataclasses import dataclass
from enum import IntEnum, StrEnum


class Level(IntEnum):
    """How far someone's words may travel."""

    NEVER = -1  # forwarded: not the sender's to give
    OFF = 0
    HERE = 1
    SHARE = 2


class Kind(StrEnum):
    TAUGHT = "taught"
    GOOD = "good"  # a reply of the bot that someone approved
    EXCHANGE = "exchange"  # one person answering another
    ANSWER = "answer"  # a person answering the bot
    IMPORTED = "imported"


@dataclass(frozen=True, slots=True)
class ChatSettings:
    language: str = ""  # empty follows each person
    open_teaching: bool = False
    join_in: float = 0.0  # the share of unaddressed messages that the bot may answer
    introduced: bool = False


@dataclass(frozen=True, slots=True)
class Standing:
    """What must be known about a person in a chat before answering them."""

    level: Level
    asked: bool  # whether they have been shown the consent question
    language: str  # the one they last wrote in, or empty
    settings: ChatSettings
    revision: int  # changes when what the bot may say changes


@dataclass(frozen=True, slots=True)
class Origin:
    """Where a reply of the bot came from."""

    source: str
    confidence: float
    reference: str = ""  # the pair's id, as an admin sees it
    pair: int | None = None  # a personal pair, whose authors and scope the reply inherits
    tuned_model: str | None = None  # the tuned model that wrote it
    drawn_from: tuple[int, ...] = ()  # turns that a generated reply may have copied


@dataclass(frozen=True, slots=True)
class Turn:
    id: int
    text: str
    at: float
    level: Level
    person: int | None  # keyed id: who said it, or to whom the bot said it
    answers: int | None
    origin: Origin | None  # None for a person's turn


@dataclass(frozen=True, slots=True)
class Pair:
    id: int
    prompt: str
    reply: str
    kind: Kind
    level: Level
    by: int | None  # keyed id of the person who brought it in


@dataclass(frozen=True, slots=True)
class Release:
    id: int
    at: float
    base: str  # folder of the model that was tuned; empty for the shipped one
    model: str | None  # folder under TUNED_MODELS; None once an erasure has retired it


@dataclass(frozen=True, slots=True)
class ImportedPair:
    """An exchange from a chat export. Its chat and people are named as live chat names them."""

    chat: str
    prompt: str
    reply: str
    prompt_by: str
    reply_by: str
    at: float
    level: Level = Level.HERE


@dataclass(frozen=True, slots=True)
class Import:
    origin: str  # the path that the export was read from
    pairs: int
    shared: int
