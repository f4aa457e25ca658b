"""A shelf for people's words, which may not be written to an index."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from nlp.recall.query import read, window
from nlp.recall.shelf import Entry, Home, Meanings
from nlp.text.segment import words

_COMMON = 200  # a term in more rows than this says little and costs much
_GAP = Entry("", (), only_after=True)  # stands in a removed row, and follows nothing


class MemoryShelf:
    def __init__(self, home: Home, entries: Sequence[Entry] = ()) -> None:
        self.home = home
        self._entries: list[Entry] = []
        self._rows: defaultdict[str, list[int]] = defaultdict(list)
        self._room = Meanings.of([], [])  # grows in steps, so that adding one entry is cheap
        self.add(entries)

    def __len__(self) -> int:
        return len(self._entries)

    @property
    def meanings(self) -> Meanings:
        return Meanings._make(column[: len(self)] for column in self._room)

    def entry(self, row: int) -> Entry:
        return self._entries[row]

    def add(self, entries: Sequence[Entry]) -> None:
        if (needed := len(self) + len(entries)) > len(self._room.moods):
            size = needed + needed // 4
            self._room = Meanings._make(np.resize(c, (size, *c.shape[1:])) for c in self._room)
        prompts = read([entry.prompt for entry in entries])
        room, new = self._room, slice(len(self), needed)
        room.vectors[new], room.moods[new], room.answers[new] = Meanings.of(entries, prompts)
        for entry, prompt in zip(entries, prompts, strict=True):
            for term in entry.index_terms(prompt.words):
                self._rows[term].append(len(self))
            self._entries.append(entry)

    def hold(self, entries: Sequence[Entry]) -> None:
        """Hold just these. Reading prompts is the slow part, so those that stay keep their rows."""
        wanted, held = set(entries), set(self._entries)
        for row, entry in enumerate(self._entries):
            if entry not in wanted and entry is not _GAP:
                self._remove(row)
        self.add([entry for entry in entries if entry not in held])

    def _remove(self, row: int) -> None:
        entry, self._entries[row] = self._entries[row], _GAP
        for column in self._room:
            column[row] = 0
        for term in entry.index_terms(words(window(entry.prompt))):
            self._rows[term].remove(row)
            if not self._rows[term]:
                del self._rows[term]

    def search(self, some_terms: Sequence[str], most: int) -> list[int]:
        scores: Counter[int] = Counter()
        for term in some_terms:
            rows = self._rows.get(term, [])
            if len(rows) <= _COMMON or len(some_terms) == 1:
                for row in reversed(rows[-_COMMON:]):
                    scores[row] += _COMMON // len(rows[-_COMMON:])
        return [row for row, _ in scores.most_common(most)]
