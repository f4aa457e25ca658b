"""Evidence from the message itself. The chooser learns from it where each move goes wrong."""

import math
from itertools import islice

from nlp.query import Query
from nlp.text.cues import is_question

_RIVAL_MOVES, _USUAL_WORDS = 5, 8
_RIVAL_SCALE = 2  # chances are small numbers, which the fit would otherwise hold back too much


def message_evidence(query: Query) -> dict[str, float]:
    likeliest = islice(query.tags.moves.items(), _RIVAL_MOVES)
    return {f"wants {name}": _RIVAL_SCALE * chance for name, chance in likeliest} | {
        query.language[:2]: 1.0,
        "mood": query.reading.mood,
        "asks": float(is_question(query.text)),
        "was asked": float(is_question(query.before)),
        "follows a turn": float(bool(query.before)),
        "words": math.log(max(1, len(query.reading.words)) / _USUAL_WORDS),
    }
