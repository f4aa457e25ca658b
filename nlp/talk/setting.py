"""Evidence from the message itself. The chooser learns from it where each move goes wrong."""

import heapq
import math

from nlp.encoder.transformers import Tags
from nlp.query import Query
from nlp.text.cues import is_question

_RIVAL_MOVES, _USUAL_WORDS = 5, 8
_RIVAL_SCALE = 2  # chances are small numbers, which the fit would otherwise hold back too much


def setting_of(query: Query, tags: Tags) -> dict[str, float]:
    likeliest = heapq.nlargest(_RIVAL_MOVES, tags.moves, key=tags.moves.__getitem__)
    return {f"wants {name}": _RIVAL_SCALE * tags.moves[name] for name in likeliest} | {
        query.language[:2]: 1.0,
        "mood": query.reading.mood,
        "asks": float(is_question(query.text)),
        "was asked": float(is_question(query.before)),
        "follows a turn": float(bool(query.before)),
        "words": math.log(max(1, len(query.reading.words)) / _USUAL_WORDS),
    }
