"""The arrays that go into the networks and come out of them."""

import math
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Ids = NDArray[np.int64]


def padded(rows: Sequence[Sequence[int]]) -> tuple[Ids, Ids]:
    """Ids (B, T), filled up with zeros, and the rows' lengths (B,)."""
    lengths = list(map(len, rows))
    ids = np.zeros((len(rows), max(lengths)), np.int64)
    for target, row in zip(ids, rows, strict=True):
        target[: len(row)] = row
    return ids, np.array(lengths, np.int64)


def by_length(rows: Sequence[Sequence[int]], tokens: int) -> Iterator[list[int]]:
    """The rows' numbers, in batches of like length with at most so many tokens."""
    batch: list[int] = []
    lengths = list(map(len, rows))
    for index in sorted(range(len(rows)), key=lengths.__getitem__):
        if batch and (len(batch) + 1) * (lengths[index] or 1) > tokens:
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch


def softmax(logits: Floats) -> Floats:
    odds = np.exp(logits - logits.max(axis=-1, keepdims=True))
    chances: Floats = odds / odds.sum(axis=-1, keepdims=True)
    return chances


def sigmoid(log_odds: float) -> float:
    return (1 + math.tanh(log_odds / 2)) / 2
