from dataclasses import dataclass
from typing import Literal

from nlp.recall.shelf import Home

Source = Literal["taught", "recalled", "generated", "fallback"]


@dataclass(frozen=True, slots=True)
class Reply:
    text: str
    source: Source
    confidence: float
    home: Home | None = None  # where a recalled pair lives
    pair: str = ""  # its id, for myna corpus drop
    crisis: bool = False
