"""The sentence vectors of an index's prompts, in one byte an element."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import simsimd
from numpy.typing import NDArray

from nlp.encoder.reading import Reading
from nlp.models.arrays import Floats, Ids
from nlp.models.disk_rows import DiskRows

_STEPS = 254  # for each unit of a vector; hardly any element is beyond a half


class Vectors(NamedTuple):
    """One row for each entry."""

    vectors: NDArray[np.int8] | DiskRows  # on the disk only if it is never scanned
    moods: Floats
    groups: Ids

    @classmethod
    def of(cls, prompts: Sequence[Reading], groups: Sequence[int], width: int) -> "Vectors":
        vectors = np.array([prompt.vector for prompt in prompts], np.float32)
        return cls(
            in_steps(vectors.reshape(-1, width)),
            np.array([prompt.mood for prompt in prompts], np.float32),
            np.array(groups, np.int64),
        )

    def cosines(self, vector: Floats) -> Floats:
        assert isinstance(self.vectors, np.ndarray)
        return cosines(self.vectors, vector)

    def unit_vectors(self, rows: Sequence[int]) -> Floats:
        return np.divide(
            self.vectors.take(np.array(rows, np.int64), axis=0), _STEPS, dtype=np.float32
        )


def cosines(rows: NDArray[np.int8], vector: Floats) -> Floats:
    """Of each row with a unit vector."""
    products = simsimd.cdist(in_steps(vector[None]), rows, "dot", out_dtype="float32")
    found: Floats = np.asarray(products)[0] / _STEPS**2
    return found


def in_steps(vectors: Floats) -> NDArray[np.int8]:
    return np.rint(vectors * _STEPS).clip(-127, 127).astype(np.int8)


def nearest_rows(its_cosines: Floats, most: int) -> list[int]:
    if len(its_cosines) <= most:
        return list(range(len(its_cosines)))
    rows: list[int] = its_cosines.argpartition(-most)[-most:].tolist()
    return rows
