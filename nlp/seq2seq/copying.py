"""Writing a reply whose free part is a phrase of the prompt, as in "Good luck with ...!".

The words around the phrase are known, so two passes of the decoder do what a beam search would
need a dozen for: one finds where the phrase starts, and the other how far it goes.
"""

import math
from collections.abc import Sequence
from typing import TypeVar

import numpy as np

from nlp.models.arrays import Floats
from nlp.seq2seq.model import LONGEST_PROMPT, Seq2Seq

Phrase = tuple[int, int]  # its first and last word in the prompt
Option = TypeVar("Option")

_STARTS, _PHRASES = 2, 3  # that are kept for each opening
_HOPELESS = 4.0  # a phrase this far behind the best in log-probability is given up
_LONGEST = 10  # tokens
_TINY = 1e-6  # keeps a logarithm finite


def copied_phrases(
    model: Seq2Seq, prompt: Sequence[str], meaning: Floats, openings: Sequence[Sequence[int]]
) -> list[dict[Phrase, float]]:
    """For each opening, the phrases that the model goes on with, and their log-probabilities."""
    state, pieces = model.read(prompt, (), meaning), model.vocabulary.pieces
    word_at = [number for number, word in enumerate(prompt) for _ in pieces(word)][-LONGEST_PROMPT:]
    source = state["source"][0, :-1].tolist()  # without its end token
    word_starts = [at for at in range(len(source)) if at == 0 or word_at[at - 1] != word_at[at]]
    word_ends = {at - 1 for at in [*word_starts, len(source)]}

    begun = []
    for number, chances in enumerate(model.copy_chances(state, openings)):
        first = np.log(chances[len(openings[number]) - 1, word_starts] + _TINY).tolist()
        starts = _likeliest(dict(zip(word_starts, first, strict=True)), _STARTS)
        begun += [(number, start, so_far) for start, so_far in starts.items()]

    rows = [[*openings[number], *source[start : start + _LONGEST]] for number, start, _ in begun]
    found: list[dict[Phrase, float]] = [{} for _ in openings]
    for (number, start, so_far), chances in zip(
        begun, model.copy_chances(state, rows), strict=True
    ):
        # After each token of the phrase, the chance of the prompt's next one.
        going_on = chances[len(openings[number]) :, start + 1 : len(source)].diagonal().tolist()
        for end, chance in enumerate([*going_on, 0.0][:_LONGEST], start):
            if end in word_ends:
                stopping = math.log(max(1 - chance, _TINY))
                found[number][word_at[start], word_at[end]] = so_far + stopping
            so_far += math.log(chance + _TINY)
    return [_likeliest(phrases, _PHRASES) for phrases in found]


def _likeliest(log_probabilities: dict[Option, float], most: int) -> dict[Option, float]:
    ranked = sorted(log_probabilities.items(), key=lambda each: -each[1])[:most]
    return {option: value for option, value in ranked if value >= ranked[0][1] - _HOPELESS}
