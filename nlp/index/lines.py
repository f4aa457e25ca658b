"""The lines of a file, by number."""

from pathlib import Path

import numpy as np

from nlp.models.disk_rows import OpenFile


class Lines:
    def __init__(self, path: Path, starts: Path) -> None:
        """starts holds each line's offset, and the file's size last."""
        self._starts = np.asarray(np.load(starts, mmap_mode="r"))
        if self._starts[-1] != path.stat().st_size:
            raise ValueError(f"{path} is cut short")
        self._file = OpenFile(path)

    def __len__(self) -> int:
        return len(self._starts) - 1

    def __getitem__(self, number: int) -> bytes:
        start, end = self._starts[number : number + 2].tolist()
        return self._file.read([start], end - start)
