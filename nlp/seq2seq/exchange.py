from dataclasses import dataclass

from nlp.text.vocabulary import WRITING


@dataclass(frozen=True, slots=True)
class Exchange:
    """A pair as the seq2seq learns it."""

    prompt: str
    reply: str
    before: str = ""
    task: int = WRITING
