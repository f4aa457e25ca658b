"""The mean vector of each of the starter's situations, so that a search need not scan every row."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nlp.index.vectors import Vectors, cosines, in_steps, nearest_rows
from nlp.models.arrays import Floats, Ids

# On 4,000 graded messages, a situation beyond these three limits gave under 1% of the replies.
_MOST_SITUATIONS, _LEAST_COSINE, _BEHIND_THE_BEST = 4, 0.55, 0.08
_PHRASINGS = 3  # the nearest of each


class Centres(NamedTuple):
    centres: NDArray[np.int8]
    bounds: Ids  # (N, 2): a situation's first row, and the one after its last

    @classmethod
    def of(cls, vectors: Vectors, situations: Sequence[str]) -> "Centres":
        """situations names each row's, or is empty for a row that is to be left out."""
        runs = groupby(range(len(situations)), situations.__getitem__)
        groups = [list(rows) for name, rows in runs if name]
        sums = np.array([vectors.unit_vectors(rows).sum(axis=0) for rows in groups])
        centres = in_steps(sums / np.linalg.norm(sums, axis=1, keepdims=True))
        return cls(centres, np.array([(rows[0], rows[-1] + 1) for rows in groups]))

    def near_rows(self, vectors: Vectors, vector: Floats) -> list[int]:
        of_centres = cosines(self.centres, vector)
        least = max(_LEAST_COSINE, float(of_centres.max()) - _BEHIND_THE_BEST)
        near = np.flatnonzero(of_centres >= least)
        found = []
        for start, end in self.bounds[
            near[nearest_rows(of_centres[near], _MOST_SITUATIONS)]
        ].tolist():
            of_rows = vectors.unit_vectors(range(start, end)) @ vector
            found += [start + row for row in nearest_rows(of_rows, _PHRASINGS)]
        return found
