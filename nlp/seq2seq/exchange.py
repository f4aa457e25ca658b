from dataclasses import dataclass

from nlp.text.vocabulary import OWN_VOICE


@dataclass(frozen=True, slots=True)
class Exchange:
    """A pair as the seq2seq learns it."""

    prompt: str
    reply: str
    before: str = ""
    voice: int = OWN_VOICE
