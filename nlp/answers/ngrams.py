"""Likeness by spelling, which sees through typos and notices a rare name or number."""

import re
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import simsimd

from nlp.models.arrays import Floats, Ids
from nlp.text.normalize import normalize
from nlp.text.segment import HAN

_RUNS = re.compile(f"([{HAN}]+)|([^\\W{HAN}]+)")
_CHINESE_SIZES, _SPACED_SIZES = (1, 2), (3, 4)
_LONGEST = 1200  # characters read; a lesson's question has at most 1,000


def ngram_cosines(texts: Sequence[str]) -> Floats:
    """(N, N) cosines of TF-IDF over character n-grams, with rarity taken from these texts."""
    each = [_ngrams(text[:_LONGEST]) for text in texts]
    rows = np.repeat(np.arange(len(texts)), [len(ngrams) for ngrams in each])
    _, columns, counts = np.unique(np.concatenate(each), return_inverse=True, return_counts=True)
    weights = 1 + np.log((1 + len(texts)) / (1 + counts[columns]))
    weights /= np.sqrt(np.bincount(rows, weights**2))[rows]
    # An n-gram that only one text has adds to no product, and most are such.
    is_shared, shared_column = counts[columns] > 1, np.cumsum(counts > 1) - 1
    matrix = np.zeros((len(texts), np.count_nonzero(counts > 1) + 1), np.float32)
    matrix[rows[is_shared], shared_column[columns[is_shared]]] = weights[is_shared]
    cosines = products(matrix)
    np.fill_diagonal(cosines, 1)
    return cosines


def products(rows: Floats) -> Floats:
    """Of every row with every other. Not @, whose threads cost more than the work on a busy CPU."""
    return np.array(simsimd.cdist(rows, rows, "dot", out_dtype="float32"))


@lru_cache(maxsize=2048)
def _ngrams(text: str) -> Ids:
    found: set[str] = set()
    for chinese, spaced in _RUNS.findall(normalize(text)):
        run, sizes = (chinese, _CHINESE_SIZES) if chinese else (f" {spaced} ", _SPACED_SIZES)
        found.update(run[at : at + size] for size in sizes for at in range(len(run) - size + 1))
    return np.fromiter(map(hash, found), np.int64, len(found))
