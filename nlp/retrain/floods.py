"""Spots spam by its shape: nearly the same reply, given to many prompts that are not alike."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from nlp.encoder.bilstm import Encoder
from nlp.text.normalize import canonical
from nlp.text.segment import has_han
from storage.values import Pair

_MANY = 10  # pairs
_FROM_EACH = 4  # pairs a person; everyone says "thank you" once or twice
_ALIKE = 0.6  # length of the prompts' mean vector; phrasings of one question are above it
_MOSTLY = 0.6
_LONG = 7  # pieces; many people do not say the same long sentence by chance


def flooding(pairs: Sequence[Pair], encoder: Encoder) -> set[int]:
    """The ids of flooded pairs, and of all pairs of someone who mostly floods."""
    pieces = [_pieces(pair.reply) for pair in pairs]
    counts = Counter(piece for its_pieces in pieces for piece in its_pieces)
    holders = defaultdict(list)
    for row, its_pieces in enumerate(pieces):
        for piece in its_pieces:
            if counts[piece] >= _MANY:
                holders[piece].append(row)
    suspects = {
        piece: rows[:50]
        for piece, rows in holders.items()
        if len(rows) >= _FROM_EACH * len({pairs[row].by for row in rows})
        or min(len(pieces[row]) for row in rows) >= _LONG
    }
    needed = sorted({row for rows in suspects.values() for row in rows})
    vectors = dict(
        zip(
            needed, (q.vector for q in encoder.read([pairs[r].prompt for r in needed])), strict=True
        )
    )
    hot = {
        piece
        for piece, rows in suspects.items()
        if np.linalg.norm(np.mean([vectors[row] for row in rows], axis=0)) < _ALIKE
    }
    flooded = [
        pair
        for pair, own in zip(pairs, pieces, strict=True)
        if own and len(own & hot) >= _MOSTLY * len(own)
    ]
    totals = Counter(pair.by for pair in pairs)
    flooders = {
        by
        for by, n in Counter(p.by for p in flooded).items()
        if n >= _MOSTLY * totals[by] and n >= _MANY
    }
    return {pair.id for pair in flooded} | {pair.id for pair in pairs if pair.by in flooders}


def _pieces(text: str) -> set[str]:
    """Overlapping runs about two words long, without the counters that spam is varied with."""
    letters = re.sub(r"[\W\d_]+", "", canonical(text))
    size = 4 if has_han(letters) else 14
    starts = range(max(1, len(letters) - size + 1))
    return {letters[start : start + size] for start in starts if letters}
