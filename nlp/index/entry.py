"""What an index holds, and what every kind of index offers."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np
import simsimd
from numpy.typing import NDArray

from nlp.encoder.reading import Reading
from nlp.index.terms import after_term, exact_term, terms
from nlp.models.arrays import Floats, Ids
from nlp.reply import Origin, PairId
from nlp.text.normalize import canonical
from nlp.text.window import window

_NEEDS_CONTEXT = 12  # characters; a longer prompt stands by itself
_STEPS = 254  # for each unit of a vector; hardly any element is beyond a half
_MOST_EXACT = 8


class Entry(NamedTuple):
    prompt: str
    replies: Sequence[str]
    after: Sequence[str] = ()  # turns that the prompt followed
    situation: str = ""  # of the starter
    only_after: bool = False
    title: str = ""  # of an answer, unless that is the prompt
    row: int | None = None  # of a personal pair, in the database
    is_literal: bool = False  # its reply has styles, which another script could displace

    def index_terms(self, its_words: Sequence[str]) -> list[str]:
        context = [after_term(window(turn)) for turn in self.after]
        if self.only_after:
            return context
        needed = context if len(self.prompt) <= _NEEDS_CONTEXT else []
        return [exact_term(self.prompt), *needed, *terms(its_words)]

    def pair_id(self, reply: str) -> PairId:
        if self.row is not None:
            return PairId(self.row)
        return PairId.of_text(self.situation or self.prompt, reply)

    @property
    def group(self) -> int:
        """The same for all phrasings that share their replies, within one process."""
        return hash((*self.replies, *(self.after if self.only_after else ())))


class Vectors(NamedTuple):
    """One row for each entry."""

    vectors: NDArray[np.int8]  # a scan is as slow as the memory that it reads
    moods: Floats
    groups: Ids

    @classmethod
    def of(cls, entries: Sequence[Entry], prompts: Sequence[Reading], width: int) -> "Vectors":
        vectors = np.array([prompt.vector for prompt in prompts], np.float32)
        return cls(
            _in_steps(vectors.reshape(-1, width)),
            np.array([prompt.mood for prompt in prompts], np.float32),
            np.array([entry.group for entry in entries], np.int64),
        )

    def cosines(self, vector: Floats) -> Floats:
        """Of each row with a unit vector."""
        products = simsimd.cdist(_in_steps(vector[None]), self.vectors, "dot", out_dtype="float32")
        cosines: Floats = np.asarray(products)[0] / _STEPS**2
        return cosines

    def unit_vectors(self, rows: Sequence[int]) -> Floats:
        return np.divide(self.vectors[list(rows)], _STEPS, dtype=np.float32)


def _in_steps(vectors: Floats) -> NDArray[np.int8]:
    return np.rint(vectors * _STEPS).clip(-127, 127).astype(np.int8)


class Index(Protocol):
    @property
    def origin(self) -> Origin: ...

    @property
    def vectors(self) -> Vectors | None:
        """None for an index that is too large to scan."""

    def __len__(self) -> int: ...

    def entry(self, row: int) -> Entry: ...

    def search(self, some_terms: Sequence[str], most: int) -> list[int]:
        """The rows that have most of the terms, the rare ones above all."""


def exact_rows(index: Index, text: str, most: int = _MOST_EXACT) -> list[int]:
    """The rows whose prompt is the text, but for its case, spaces and punctuation."""
    wanted, rows = canonical(text), index.search([exact_term(text)], most)
    return [row for row in rows if canonical(index.entry(row).prompt) == wanted]


def nearest_rows(cosines: Floats, most: int) -> list[int]:
    most = min(most, len(cosines))
    rows: list[int] = np.argpartition(cosines, -most)[-most:].tolist() if most else []
    return rows
