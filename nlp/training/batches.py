"""Batches of examples of about one length, so that little work goes into padding."""

import numpy as np
from numpy.typing import ArrayLike

from nlp.models.arrays import Ids


class Batches:
    """An endless, seeded series of batches, in which a resumed run can find its place."""

    def __init__(
        self, lengths: ArrayLike, tokens: int, most_rows: int = 256, ties: ArrayLike | None = None
    ) -> None:
        """ties is a second length, such as the prompt's, to order examples of one length by."""
        self._lengths, self._ties = np.asarray(lengths), ties
        ordered = np.sort(self._lengths)
        self._cuts = [0]
        while (start := self._cuts[-1]) < len(ordered):
            longest = ordered[min(start + tokens // max(1, int(ordered[start])), len(ordered) - 1)]
            rows = min(most_rows, max(1, tokens // max(1, int(longest))))
            self._cuts.append(min(start + rows, len(ordered)))
        self._shuffle(0)

    def __len__(self) -> int:
        """Batches in one pass."""
        return len(self._cuts) - 1

    def rows(self, step: int) -> Ids:
        epoch, position = divmod(step, len(self))
        if epoch != self._epoch:
            self._shuffle(epoch)
        batch = self._batch_order[position]
        return self._order[self._cuts[batch] : self._cuts[batch + 1]]

    def _shuffle(self, epoch: int) -> None:
        random = np.random.default_rng(epoch)
        self._epoch = epoch
        keys = self._lengths * random.uniform(0.9, 1.1, len(self._lengths))
        if self._ties is not None:
            ties = np.add(self._ties, random.uniform(0, 1.5, len(keys)))
            keys = keys.round() + ties / (ties.max(initial=0) + 1)
        self._order = np.argsort(keys)
        self._batch_order = random.permutation(len(self))
