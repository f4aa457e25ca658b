"""Likeness by words, in which rare words count most."""

import math
from collections.abc import Iterable
from functools import lru_cache

from nlp.models.folder import Floats
from nlp.recall.query import terms, window
from nlp.sentiment.encoder import shipped_encoder
from nlp.text.segment import words

Weights = dict[str, float]  # by term; of length one


class Wording:
    def __init__(self, rarity: Floats) -> None:
        """rarity is the inverse document frequency of each of the shipped encoder's tokens."""
        self._ids = shipped_encoder().vocabulary.ids
        self._rarity, self._rarest = rarity, float(rarity.max())
        self.weigh = lru_cache(maxsize=2048)(self._weigh)

    def rarity(self, word: str) -> float:
        index = self._ids.get(word)
        return self._rarest if index is None else float(self._rarity[index])

    def _weigh(self, text: str) -> Weights:
        weights = {term: self.rarity(word) for term, word in terms(words(window(text))).items()}
        length = math.hypot(*weights.values()) or 1
        return {term: weight / length for term, weight in weights.items()}


def likeness(one: Weights, other: Weights) -> float:
    return sum(one[term] * other[term] for term in one.keys() & other.keys())


def coverage(one: Weights, others: Iterable[Weights]) -> float:
    """The share of one that any of the others has."""
    return sum(one[term] ** 2 for term in one.keys() & set().union(*others))
