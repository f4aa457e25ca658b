from dataclasses import dataclass, field

from nlp.reply import Origin, PairId


@dataclass(frozen=True, slots=True)
class Candidate:
    """Something that could be said, with the evidence that the chooser weighs."""

    wordings: list[str]  # any one of them will do
    origin: Origin
    model: str  # the ranker's model for this kind of evidence
    evidence: dict[str, float]
    is_gentle: bool  # whether it is meant for someone who is hurting, or hostile
    pairs: dict[str, PairId] = field(default_factory=dict)  # by wording
    name: str = ""  # its move and phrase, or its situation
