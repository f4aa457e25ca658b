"""An index for people's words, which may not be written to the disk."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nlp.encoder.reading import Reader
from nlp.index.entry import Entry
from nlp.index.vectors import Vectors
from nlp.reply import Origin

_COMMON = 200  # a term in more rows than this says little and costs much
_GAP = Entry("", (), only_after=True)  # stands in a removed row, and follows nothing


class MemoryIndex:
    centres = None

    def __init__(self, origin: Origin, reader: Reader, entries: Sequence[Entry] = ()) -> None:
        self.origin, self._reader = origin, reader
        self._entries: list[Entry] = []
        self._row_of: dict[Entry, int] = {}
        self._gaps: list[int] = []
        self._postings: dict[str, list[int]] = {}  # the rows that have each term, oldest first
        # The columns of Vectors. They grow in steps, so that adding is cheap.
        self._room = [np.asarray(column) for column in Vectors.of([], [], reader.width)]
        self.add(entries)

    def __len__(self) -> int:
        return len(self._row_of)

    def __contains__(self, entry: Entry) -> bool:
        return entry in self._row_of

    @property
    def entries(self) -> list[Entry]:
        return list(self._row_of)

    @property
    def vectors(self) -> Vectors:
        return Vectors._make(column[: len(self._entries)] for column in self._room)

    def entry(self, row: int) -> Entry:
        return self._entries[row]

    def add(self, entries: Sequence[Entry]) -> None:
        if not (entries := [entry for entry in dict.fromkeys(entries) if entry not in self]):
            return
        prompts = self._reader.read([entry.prompt for entry in entries])
        rows = [self._free_row() for _ in entries]
        if (needed := len(self._entries)) > len(self._room[0]):
            self._room = [_grown(column, needed + needed // 4) for column in self._room]
        new = Vectors.of(prompts, [entry.group for entry in entries], self._reader.width)
        for column, values in zip(self._room, new, strict=True):
            column[rows] = values
        for row, entry in zip(rows, entries, strict=True):
            self._entries[row], self._row_of[entry] = entry, row
            for term in set(entry.index_terms()):
                self._postings.setdefault(term, []).append(row)

    def remove(self, entry: Entry) -> None:
        if (row := self._row_of.pop(entry, None)) is None:
            return
        for term in set(entry.index_terms()):
            self._postings[term].remove(row)
            if not self._postings[term]:
                del self._postings[term]
        for column in self._room:
            column[row] = 0
        self._entries[row] = _GAP
        self._gaps.append(row)

    def relabel(self, old: Entry, new: Entry) -> None:
        """For an entry with the same prompt and replies, which need not be read again."""
        row = self._row_of[new] = self._row_of.pop(old)
        self._entries[row] = new

    def search(self, some_terms: Sequence[str], most: int) -> list[int]:
        scores: Counter[int] = Counter()
        for term in some_terms:
            rows = self._postings.get(term, [])
            if len(rows) <= _COMMON or len(some_terms) == 1:
                for row in reversed(rows[-_COMMON:]):
                    scores[row] += _COMMON // min(len(rows), _COMMON)
        return [row for row, _ in scores.most_common(most)]

    def _free_row(self) -> int:
        if self._gaps:
            return self._gaps.pop()
        self._entries.append(_GAP)
        return len(self._entries) - 1


def _grown(column: NDArray[Any], rows: int) -> NDArray[Any]:
    grown = np.zeros((rows, *column.shape[1:]), column.dtype)
    grown[: len(column)] = column
    return grown
