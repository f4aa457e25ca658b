"""How right a set of labels is."""

from collections import Counter
from collections.abc import Hashable, Sequence


def macro_f1(truths: Sequence[Hashable], guesses: Sequence[Hashable]) -> float:
    right = Counter(truth for truth, guess in zip(truths, guesses, strict=True) if truth == guess)
    wanted, given = Counter(truths), Counter(guesses)
    return sum(2 * right[label] / (wanted[label] + given[label]) for label in wanted) / len(wanted)
