"""A table of bytes on disk, of which a message needs only a few rows.

It is read and not mapped: mapped pages stay in the process's memory once they have been touched.
"""

import threading
import weakref
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from nlp.models.arrays import Ids

_NEARBY = 64  # rows within this span are read in one go


class OpenFile:
    def __init__(self, path: Path) -> None:
        self._file, self._turn = path.open("rb", buffering=0), threading.Lock()
        weakref.finalize(self, self._file.close)

    def read(self, starts: Sequence[int], size: int) -> bytes:
        """So many bytes from each place."""
        parts = []
        with self._turn:
            for start in starts:
                self._file.seek(start)
                parts.append(self._file.read(size))
        return b"".join(parts)


class DiskRows:
    def __init__(self, path: Path, offset: int, width: int, kept: int = 0) -> None:
        """The first rows, as many as kept, stay in memory."""
        self._file, self._offset, self._width = OpenFile(path), offset, width
        self._kept = self._run(0, kept)

    def take(self, indices: Sequence[int] | Ids, axis: int = 0) -> NDArray[np.int8]:
        """As an array's."""
        rows = np.asarray(indices)
        if not len(self._kept):
            return self._read(rows.ravel().tolist()).reshape(*rows.shape, self._width)
        found = self._kept.take(rows, axis, mode="clip")
        if (is_on_disk := rows >= len(self._kept)).any():
            found[is_on_disk] = self._read(rows[is_on_disk].tolist())
        return found

    def _read(self, rows: list[int]) -> NDArray[np.int8]:
        first, last = min(rows), max(rows)
        if last - first < _NEARBY:
            return self._run(first, last - first + 1)[[row - first for row in rows]]
        starts = [self._offset + row * self._width for row in rows]
        return np.frombuffer(self._file.read(starts, self._width), np.int8).reshape(-1, self._width)

    def _run(self, first: int, count: int) -> NDArray[np.int8]:
        content = self._file.read([self._offset + first * self._width], count * self._width)
        return np.frombuffer(content, np.int8).reshape(count, self._width)
