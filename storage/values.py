"""The plain values that storage takes and gives."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum, StrEnum


class Level(IntEnum):
    """How far someone's words may travel."""

    NEVER = -1  # forwarded: not the sender's to give
    OFF = 0
    HERE = 1
    SHARE = 2


class Kind(StrEnum):
    TAUGHT = "taught"  # one phrasing of a lesson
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
    answers_only: bool = False  # no small talk, and a sure answer is given unasked too


@dataclass(frozen=True, slots=True)
class Revision:
    """Counters that tell when what the bot may say has changed."""

    release: int
    in_chat: int
    restore: int = 0  # after a restore the other two may be lower, and ids may mean other pairs


@dataclass(frozen=True, slots=True)
class Membership:
    """What must be known about a person in a chat before answering them."""

    level: Level
    asked: bool  # whether they have been shown the consent question
    language: str  # the one they last wrote in, or empty
    is_blocked: bool
    settings: ChatSettings
    revision: Revision
    llm: str = ""  # the language model's host that they agreed to, "no", or empty if never asked


@dataclass(frozen=True, slots=True)
class Actor:
    """Someone who changes what a chat has learned."""

    id: str
    is_admin: bool = False  # of that chat
    is_owner: bool = False  # of the bot


@dataclass(frozen=True, slots=True)
class Ingredients:
    """The personal words that a reply is made of. It inherits their authors and their scope."""

    pairs: Sequence[int] = ()
    turns: Sequence[int] = ()  # that a generated reply may have copied
    tuned_model: str | None = None
    is_private: bool = False  # for one person alone, so that nothing can be learned from it


@dataclass(frozen=True, slots=True)
class Said:
    """A message as it arrives."""

    chat: str
    person: str | None
    message: str  # its id on its platform
    text: str
    thread: str = ""
    quote: str = ""  # the id of the message that it replies to
    addressed: bool = True
    forwarded: bool = False
    is_logged: bool = True


@dataclass(frozen=True, slots=True)
class Turn:
    """One message of the log. The last five fields are for the bot's."""

    id: int
    text: str
    at: float
    level: Level
    person: int | None  # keyed id: who said it, or to whom the bot said it
    answers: int | None
    origin: str | None = None  # a value of nlp.reply.Origin
    confidence: float = 0.0
    reference: str = ""  # the pair's id, as an admin sees it
    lesson: int | None = None
    matched: str = ""  # the title of the answer given


@dataclass(frozen=True, slots=True)
class Pair:
    id: int
    prompt: str
    reply: str
    kind: Kind
    level: Level
    by: int | None  # keyed id of the person who brought it in
    chat: int = 0  # keyed id
    lesson: int | None = None
    formatting: str = ""  # of the reply, in the bot's own encoding


@dataclass(frozen=True, slots=True)
class Change:
    """What one step did to a chat's pairs, so that a copy in memory need not be read again."""

    revision_before: int
    revision: int
    added: Sequence[Pair] = ()
    removed: Sequence[int] = ()


@dataclass(frozen=True, slots=True)
class Lesson:
    id: int
    questions: Sequence[str]  # the first is its title
    answer: str
    formatting: str = ""


@dataclass(frozen=True, slots=True)
class LessonDraft:
    """New phrasings, a new answer, or both."""

    questions: Sequence[str | int]  # the teacher's own text, or a logged turn
    answer: str | None  # None keeps the lesson's
    formatting: str | None = ""  # None keeps the lesson's, if its answer stays the same
    lesson: int | None = None  # None takes the lesson that has one of the questions, if any


@dataclass(frozen=True, slots=True)
class Report:
    """Members' complaints about an answer: a lesson, or else a pair of the owner's files."""

    title: str
    people: int
    lesson: int | None
    reference: str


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
