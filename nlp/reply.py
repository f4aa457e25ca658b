"""What the responder gives back."""

import re
from dataclasses import dataclass, field
from enum import StrEnum
from hashlib import blake2b
from typing import Literal

Source = Literal["taught", "recalled", "generated", "fallback"]
HIDDEN_TITLE = "…"  # stands for a question that holds a blocked word


class Origin(StrEnum):
    """Where a reply came from. The log stores the values."""

    SAFETY = "crisis"  # the fixed reply to danger
    LESSON = "taught"  # taught in this chat
    FILE = "file"  # an answer from the owner's files
    OFFER = "offer"  # answers that may or may not fit
    MEMORY = "memory"  # what this person has said about themselves
    SKILL = "skill"  # the host program's
    LLM = "llm"  # the optional language model's
    CHAT = "chat"  # talk picked up in this chat
    CORPUS = "corpus"  # a dialog from the owner's files
    SHARED = "shared"  # shared by people, in the live release
    STARTER = "starter"  # the small talk that Myna ships with
    GENERIC = "generic"  # a shipped line that any attentive listener could say
    GENERATED = "generated"  # written by the seq2seq
    FALLBACK = "fallback"

    @property
    def is_answer(self) -> bool:
        return self in (Origin.LESSON, Origin.FILE)

    @property
    def source(self) -> Source:
        """The four coarser kinds that programs see."""
        if self in (Origin.SAFETY, Origin.OFFER, Origin.FALLBACK):
            return "fallback"
        if self in (Origin.GENERATED, Origin.SKILL, Origin.LLM):
            return "generated"
        return "taught" if self is Origin.LESSON else "recalled"


class Danger(StrEnum):
    SELF_HARM = "self-harm"
    ABUSE = "abuse"
    EMERGENCY = "emergency"
    VIOLENCE = "violence"
    HATE = "hate"


@dataclass(frozen=True, slots=True)
class PairId:
    """A pair's row in the database, written p12, or a digest of a pair that is not personal."""

    value: int | str

    @classmethod
    def of_text(cls, prompt: str, reply: str) -> "PairId":
        content = f"{prompt}\0{reply}".encode(errors="replace")
        return cls(blake2b(content, digest_size=5).hexdigest())

    @classmethod
    def parse(cls, text: str) -> "PairId":
        text = text.strip().lower()
        return cls(int(text[1:]) if re.fullmatch(r"p[0-9]{1,17}", text) else text)

    @property
    def row(self) -> int | None:
        return self.value if isinstance(self.value, int) else None

    def __str__(self) -> str:
        return f"p{self.value}" if isinstance(self.value, int) else self.value


@dataclass(frozen=True, slots=True)
class Suggestion:
    question: str
    answer: str


@dataclass(frozen=True, slots=True)
class Reply:
    text: str
    origin: Origin
    confidence: float
    pairs: tuple[PairId, ...] = ()  # those whose words it holds
    matched: str = ""  # the title of the answer given
    is_verbatim: bool = False  # whether that was asked for in nearly the title's words
    suggestions: list[Suggestion] = field(default_factory=list)
    danger: Danger | None = None

    @property
    def source(self) -> Source:
        return self.origin.source
