"""The signs that a reply belongs to a message."""

import math
import re
from collections.abc import Sequence

import numpy as np

from nlp.models.folder import Floats
from nlp.recall.query import Query
from nlp.recall.wording import Wording, likeness, likest_pair
from nlp.text.language import is_chinese
from nlp.text.normalize import gist

BAD_NEWS = -0.6  # the mood under which a message counts as that
LAUGHTER = re.compile(
    r"哈哈|嘿嘿|嘻嘻|笑死|233|[😂🤣😆]|\b(?:lol|lmao|rofl|ha(?:ha)+|hehe)\b", re.I
)
_QUESTION = re.compile(
    r"[?？吗嗎]|什么|什麼|怎么|怎麼|哪|啥|多少|是[谁誰]|^(?:what|how|why|where|who|which)\b"
    r"|^(?:when )?(?:is|are|was|do|does|did|can|will|should) (?:i|you|u|we|it|the|this|that)\b"
    r"|^when (?:is|are|was|do|does|did)\b",
    re.I,
)
_HABITS = [
    LAUGHTER,
    re.compile(r"^[A-Z]"),
    re.compile(r"[.。]$"),
    re.compile(r"[!！]"),
    re.compile(r"[~～]"),
    re.compile(r"\.\.|。。|…"),
    re.compile("[\u2600-\u27bf\U0001f300-\U0001faff]|[:;][)(D]"),
]

# Signals that an ablation removes together.
FAMILIES = {
    "words": (
        "shared words",
        "any shared word",
        "rarest shared word",
        "like words",
        "likest pair",
    ),
    "meaning": ("same topic", "follows"),
    "seq2seq": ("information",),
    "mood": ("same mood",),
    "manner": ("same habits", "both ask", "echo"),
}


def is_question(text: str) -> bool:
    return _QUESTION.search(text) is not None


def fit_signals(
    message: Query, replies: Sequence[Query], information: Floats, follows: Floats, wording: Wording
) -> list[dict[str, float]]:
    """information is the seq2seq's; follows maps a message's vector to its likely reply's."""
    # Not @, whose BLAS threads cost twenty times the work when the other cores are busy.
    weights, expected = wording.weigh(message.text), np.einsum("i,ij->j", message.vector, follows)
    habits = [habit for habit in _HABITS if habit.search(message.text)]
    asks, same = is_question(message.text), gist(message.text)
    found = []
    for reply, informed in zip(replies, information.tolist(), strict=True):
        theirs = wording.weigh(reply.text)
        shared = likeness(weights, theirs)
        found.append(
            {
                "shared words": shared,
                "any shared word": math.sqrt(shared),
                "rarest shared word": max(
                    map(wording.rarity, weights.keys() & theirs.keys() & set(message.words)),
                    default=0,
                ),
                "same topic": float(message.vector @ reply.vector),
                "follows": float(expected @ reply.vector),
                "information": informed,
                "same mood": message.mood * reply.mood,
                "same habits": sum(habit.search(reply.text) is not None for habit in habits),
                "both ask": float(asks and is_question(reply.text)),
                "echo": float(shared > 0.8 and gist(reply.text) == same),
            }
        )
    if not is_chinese(message.text):  # on real Chinese chat these do harm
        senses = wording.senses(message.words)
        for signals, reply in zip(found, replies, strict=True):
            other = wording.senses(reply.words)
            signals["like words"] = float(senses.together @ other.together)
            signals["likest pair"] = likest_pair(senses, other)
    return found
