"""What is never learned from people's talk, in any chat."""

from collections.abc import Sequence

from nlp.safety.blocklist import Blocklist
from nlp.safety.danger import DangerReader
from nlp.text.cues import has_command


def objections(texts: Sequence[str], blocklist: Blocklist, danger: DangerReader) -> list[str]:
    """For each text, why it may not be learned, or an empty string."""
    found = []
    for text, risk in zip(texts, danger.assess_texts(texts), strict=True):
        if blocklist.blocks(text):
            found.append("with a blocked word")
        elif risk.danger or risk.is_offensive:
            found.append("that read as danger or as offensive")
        else:
            found.append("with a command" if has_command(text) else "")
    return found
