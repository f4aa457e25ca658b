"""The lines of a file, by number."""

import mmap
import threading
import weakref
from pathlib import Path

import numpy as np

_MOST_MAPPED = 16_000_000  # bytes; mapping is faster, but every page that it touches stays resident


class Lines:
    def __init__(self, path: Path, starts: Path) -> None:
        """starts holds each line's offset, and the file's size last."""
        self._starts = np.asarray(np.load(starts, mmap_mode="r"))
        if self._starts[-1] != path.stat().st_size:
            raise ValueError(f"{path} is cut short")
        file = path.open("rb", buffering=0)
        weakref.finalize(self, file.close)
        is_small = self._starts[-1] <= _MOST_MAPPED
        self._file = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) if is_small else file
        self._turn = threading.Lock()

    def __getitem__(self, number: int) -> bytes:
        start, end = self._starts[number : number + 2].tolist()
        with self._turn:
            self._file.seek(start)
            return self._file.read(end - start)
