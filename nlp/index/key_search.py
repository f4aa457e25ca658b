"""Search by a whole prompt or the turn before it, which is all that the starter needs.

It spares a bot without corpus files the memory of a search engine.
"""

import zlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from nlp.index.terms import is_whole_text

_FILE = "keys.npy"


class KeySearch:
    def __init__(self, folder: Path) -> None:
        self._keys, self._rows = np.load(folder / _FILE)

    def search(self, some_terms: Sequence[str], most: int) -> list[int]:
        found: list[int] = []
        for key in map(_key, some_terms):
            first, after_last = self._keys.searchsorted([key, key + 1]).tolist()
            found += self._rows[first:after_last].tolist()
        return found[:most]


class KeyWriter:
    def __init__(self, folder: Path) -> None:
        self._path, self._found = folder / _FILE, list[tuple[int, int]]()

    def add(self, row: int, its_terms: Sequence[str]) -> None:
        self._found += [(_key(term), row) for term in its_terms if is_whole_text(term)]

    def finish(self) -> None:
        np.save(self._path, np.array(sorted(self._found), np.int64).T.copy())


def _key(term: str) -> int:
    return zlib.crc32(term.encode())
