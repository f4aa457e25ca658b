"""Exchanges cut into words, packed so that millions fit in memory."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import lru_cache
from itertools import count

import numpy as np
from numpy.typing import NDArray

from nlp.seq2seq.exchange import Exchange
from nlp.text.segment import words
from nlp.text.vocabulary import Vocabulary


class CutExchanges:
    """A line is cut and kept once, though a dialog uses it as reply, prompt and context."""

    def __init__(self, exchanges: Iterable[Exchange]) -> None:
        numbers: dict[str, int] = defaultdict(count().__next__)
        self._numbers, self._ends, rows = array("i"), array("q", [0]), array("i")

        @lru_cache(maxsize=1 << 15)
        def line(text: str) -> int:
            self._numbers.extend(map(numbers.__getitem__, words(text)))
            self._ends.append(len(self._numbers))
            return len(self._ends) - 2

        for each in exchanges:
            before, prompt, reply = each.before[-100:], each.prompt[-300:], each.reply[:300]
            rows.extend((line(before), line(prompt), line(reply), each.task))
        self._words, self.lines = list(numbers), len(self._ends) - 1
        # For each exchange, the numbers of its three lines, and its task.
        self.rows = np.frombuffer(rows, np.int32).reshape(-1, 4)

    def words(self, line: int) -> list[str]:
        numbers = self._numbers[self._ends[line] : self._ends[line + 1]]
        return [self._words[number] for number in numbers]

    def counts(self) -> Counter[str]:
        """A word counts each time that an exchange uses its line."""
        uses = np.bincount(self.rows[:, :3].ravel()).astype(np.int32)
        counts = np.zeros(len(self._words), np.int32)
        np.add.at(counts, np.frombuffer(self._numbers, np.int32), uses.repeat(np.diff(self._ends)))
        return Counter(dict(zip(self._words, counts.tolist(), strict=True)))

    def tokens(self, vocabulary: Vocabulary) -> NDArray[np.int32]:
        """How many each line comes to."""
        sizes = np.array([len(vocabulary.pieces(word)) for word in self._words], np.int16)
        totals = np.zeros(len(self._numbers) + 1, np.int32)
        np.cumsum(sizes[np.frombuffer(self._numbers, np.int32)], dtype=np.int32, out=totals[1:])
        return np.diff(totals[np.frombuffer(self._ends, np.int64)])
