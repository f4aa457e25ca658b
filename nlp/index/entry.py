"""What an index holds, and what every kind of index offers."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from nlp.index.centres import Centres
from nlp.index.terms import after_term, exact_term, terms
from nlp.index.vectors import Vectors
from nlp.reply import Origin, PairId
from nlp.text.normalize import canonical
from nlp.text.segment import words
from nlp.text.window import window

_NEEDS_CONTEXT = 12  # characters; a longer prompt stands by itself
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

    def index_terms(self, its_words: Sequence[str] | None = None) -> list[str]:
        """its_words are the prompt's, if the caller has them already."""
        context = [after_term(window(turn)) for turn in self.after]
        if self.only_after:
            return context
        needed = context if len(self.prompt) <= _NEEDS_CONTEXT else []
        return [exact_term(self.prompt), *needed, *terms(its_words or words(self.prompt))]

    def pair_id(self, reply: str) -> PairId:
        if self.row is not None:
            return PairId(self.row)
        return PairId.of_text(self.situation or self.prompt, reply)

    @property
    def group(self) -> int:
        """The same for all phrasings that share their replies, within one process."""
        return hash((*self.replies, *(self.after if self.only_after else ())))


class Index(Protocol):
    @property
    def origin(self) -> Origin: ...

    @property
    def vectors(self) -> Vectors | None:
        """None for an index that is too large to scan."""

    @property
    def centres(self) -> Centres | None:
        """Only the starter's has them."""

    def __len__(self) -> int: ...

    def entry(self, row: int) -> Entry: ...

    def search(self, some_terms: Sequence[str], most: int) -> list[int]:
        """The rows that have most of the terms, the rare ones above all."""


def exact_rows(index: Index, text: str, most: int = _MOST_EXACT) -> list[int]:
    """The rows whose prompt is the text, but for its case, spaces and punctuation."""
    wanted, rows = canonical(text), index.search([exact_term(text)], most)
    return [row for row in rows if canonical(index.entry(row).prompt) == wanted]
