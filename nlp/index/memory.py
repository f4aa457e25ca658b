"""An index for people's words, which may not be written to the disk."""

import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import islice

import numpy as np

from nlp.encoder.reading import Reader
from nlp.index.entry import Entry, Vectors
from nlp.reply import Origin

_COMMON = 200  # a term in more rows than this says little and costs much
_GAP = Entry("", (), only_after=True)  # stands in a removed row, and follows nothing


class MemoryIndex:
    def __init__(self, origin: Origin, reader: Reader, entries: Sequence[Entry] = ()) -> None:
        self.origin, self._reader = origin, reader
        self._entries: list[Entry] = []
        self._terms: list[Sequence[str]] = []
        self._row_of: dict[Entry, int] = {}
        self._gaps: list[int] = []
        self._postings: defaultdict[str, dict[int, None]] = defaultdict(dict)
        self._room = Vectors.of([], [], reader.width)  # grows in steps, so that adding is cheap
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
        if (needed := len(self._entries)) > len(self._room.moods):
            size = needed + needed // 4
            self._room = Vectors._make(np.resize(c, (size, *c.shape[1:])) for c in self._room)
        new = Vectors.of(entries, prompts, self._reader.width)
        self._room.vectors[rows], self._room.moods[rows], self._room.groups[rows] = new
        for row, entry, prompt in zip(rows, entries, prompts, strict=True):
            self._entries[row], self._row_of[entry] = entry, row
            self._terms[row] = tuple(map(sys.intern, set(entry.index_terms(prompt.words))))
            for term in self._terms[row]:
                self._postings[term][row] = None

    def remove(self, entries: Iterable[Entry]) -> None:
        for entry in entries:
            if (row := self._row_of.pop(entry, None)) is None:
                continue
            for term in self._terms[row]:
                del self._postings[term][row]
                if not self._postings[term]:
                    del self._postings[term]
            for column in self._room:
                column[row] = 0
            self._entries[row], self._terms[row] = _GAP, ()
            self._gaps.append(row)

    def search(self, some_terms: Sequence[str], most: int) -> list[int]:
        scores: Counter[int] = Counter()
        for term in some_terms:
            rows = self._postings.get(term, {})
            if len(rows) <= _COMMON or len(some_terms) == 1:
                for row in islice(reversed(rows), _COMMON):
                    scores[row] += _COMMON // min(len(rows), _COMMON)
        return [row for row, _ in scores.most_common(most)]

    def _free_row(self) -> int:
        if self._gaps:
            return self._gaps.pop()
        self._entries.append(_GAP)
        self._terms.append(())
        return len(self._entries) - 1
