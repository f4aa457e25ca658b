"""What a message leaves to the turns before it."""

import re
from collections.abc import Sequence

from nlp.text.normalize import normalize
from nlp.text.person import turned_round

_AND_YOU = re.compile(
    r"(?:^|[ ,.!。])(?:那?你呢|你咧"
    r"|(?:and|what about|how about) (?:you|u|yourself)|wbu|hbu|you\?)[ ?!]*$"
)
_SENTENCE = re.compile(r"[^.!?。,]+[.!?。,]?")
_ABOUT_THE_BOT = re.compile(r"你|\b(?:you|your|u)\b")
_FIRST_PERSON = re.compile(r"我|\b(?:i'm|im|i|my|am)\b")


def meant_question(history: Sequence[str]) -> str | None:
    """What "你呢" or "and you?" asks: the bot's own last question, or what was said of oneself."""
    message = normalize(history[-1][-100:])
    if not (ending := _AND_YOU.search(message)):
        return None
    earlier = [normalize(turn[-100:]) for turn in history[-3:-1]]
    last = _SENTENCE.findall(earlier[-1])[-1:] if earlier else []
    if last and last[0].endswith("?") and is_about_the_bot(last[0]):
        return str(last[0])
    for said in (message[: ending.start()], *earlier[-2:-1]):
        if _FIRST_PERSON.search(said):
            return turned_round(said) + "?"
    return None


def is_about_the_bot(text: str) -> bool:
    return _ABOUT_THE_BOT.search(text.lower()) is not None
