"""What every collection of prompts and replies offers."""

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple, Protocol

import numpy as np
import simsimd
from numpy.typing import NDArray

from nlp.models.folder import Floats, Ids
from nlp.recall.query import Query, after_term, exact_term, terms
from nlp.sentiment.encoder import shipped_encoder

_NEEDS_CONTEXT = 12  # characters; a longer prompt stands by itself
_STEPS = 254  # for each unit of a vector; hardly any element is beyond a half


class Home(StrEnum):
    """Where a pair lives."""

    TAUGHT = "taught"  # taught in this chat
    CHAT = "chat"  # picked up in this chat
    CORPUS = "corpus"  # the admin's files
    SHARED = "shared"  # shared by people, in the live release
    STARTER = "starter"


class Entry(NamedTuple):
    prompt: str
    replies: Sequence[str]
    after: Sequence[str] = ()  # turns that the prompt followed
    key: str = ""  # a starter situation, or the id of a personal pair
    only_after: bool = False

    def index_terms(self, its_words: Sequence[str]) -> list[str]:
        if self.only_after:
            return list(map(after_term, self.after))
        context = map(after_term, self.after) if len(self.prompt) <= _NEEDS_CONTEXT else ()
        return [exact_term(self.prompt), *context, *terms(its_words)]

    @property
    def answer(self) -> int:
        """The same for all phrasings that share an answer, within one process."""
        return hash((*self.replies, *(self.after if self.only_after else ())))


class Meanings(NamedTuple):
    """One row for each entry."""

    vectors: NDArray[np.int8]  # a scan is as slow as the memory that it reads
    moods: Floats
    answers: Ids

    @classmethod
    def of(cls, entries: Sequence[Entry], prompts: Sequence[Query]) -> "Meanings":
        vectors = np.array([prompt.vector for prompt in prompts], np.float32)
        return cls(
            _in_steps(vectors.reshape(-1, shipped_encoder().width)),
            np.array([prompt.mood for prompt in prompts], np.float32),
            np.array([entry.answer for entry in entries], np.int64),
        )

    def closeness(self, vector: Floats) -> Floats:
        """The cosine of each row with a unit vector."""
        products = simsimd.cdist(_in_steps(vector[None]), self.vectors, "dot", out_dtype="float32")
        cosines: Floats = np.asarray(products)[0] / _STEPS**2
        return cosines


def _in_steps(vectors: Floats) -> NDArray[np.int8]:
    return np.rint(vectors * _STEPS).clip(-127, 127).astype(np.int8)


class Shelf(Protocol):
    @property
    def home(self) -> Home: ...

    @property
    def meanings(self) -> Meanings | None:
        """None for a shelf that is too large to scan."""

    def entry(self, row: int) -> Entry: ...

    def search(self, some_terms: Sequence[str], most: int) -> list[int]:
        """The rows that have most of the terms, the rare ones above all."""
