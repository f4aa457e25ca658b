"""Likeness by words, in which rare words count most."""

import math
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from nlp.encoder.bilstm import Encoder
from nlp.index.terms import terms
from nlp.models.arrays import Floats
from nlp.text.segment import words
from nlp.text.window import window

Weights = dict[str, float]  # by term; of length one


class Senses(NamedTuple):
    """What a text's words mean, each taken alone."""

    each: Floats  # (N, E), of length one
    rarity: Floats  # (N,)
    together: Floats  # (E,), of length one, with the rare words counting most


class TfIdf:
    def __init__(self, rarity: Floats, encoder: Encoder) -> None:
        """rarity is the inverse document frequency of each of the encoder's tokens."""
        self._ids, self._embed = encoder.vocabulary.ids, encoder.folder.embed
        self._rarity, self._rarest = rarity, float(rarity.max())
        self.weigh = lru_cache(maxsize=512)(self._weigh)

    def rarity(self, word: str) -> float:
        index = self._ids.get(word)
        return self._rarest if index is None else self._rarity.item(index)

    def senses(self, its_words: Sequence[str]) -> Senses:
        known = {self._ids[word] for word in its_words if word in self._ids}
        ids = np.array([*known] or [self._ids["."]])
        each, rarity = self._embed(ids), self._rarity[ids]
        each /= np.sqrt(np.einsum("ne,ne->n", each, each))[:, None]
        together = np.einsum("n,ne->e", rarity**2, each)
        return Senses(each, rarity, together / math.sqrt(together @ together))

    def _weigh(self, text: str) -> Weights:
        weights = {term: self.rarity(word) for term, word in terms(words(window(text))).items()}
        length = math.hypot(*weights.values()) or 1
        return {term: weight / length for term, weight in weights.items()}


def likeness(one: Weights, other: Weights) -> float:
    return sum(one[term] * other[term] for term in one.keys() & other.keys())


def coverage(one: Weights, others: Iterable[Weights]) -> float:
    """The share of one that any of the others has."""
    return sum(one[term] ** 2 for term in one.keys() & set().union(*others))


def likest_pair(one: Senses, other: Senses) -> float:
    """How alike, and how rare, the best pair of a word from each text is."""
    cosines = np.einsum("ne,me->nm", one.each, other.each).clip(min=0)
    return float((cosines**2 * np.sqrt(one.rarity[:, None] * other.rarity)).max())
