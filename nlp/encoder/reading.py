from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from nlp.models.arrays import Floats

# What a network can say of a text's danger. The first three raise no alarm.
DANGER_LABELS = (
    *("none", "distress", "offensive"),
    *("self-harm", "abuse", "emergency", "violence", "hate"),
)


@dataclass(frozen=True, slots=True)
class Reading:
    """What one pass of a network makes of a text."""

    text: str
    words: list[str]
    vector: Floats  # of length one; texts that mean the same lie close
    mood: float = 0.0  # from -1, surely negative, to 1
    danger: Floats | None = None  # logits, in the order of DANGER_LABELS


class Reader(Protocol):
    """What an index needs of the network that makes its vectors."""

    fingerprint: str
    width: int

    def read(self, texts: Sequence[str]) -> list[Reading]: ...
