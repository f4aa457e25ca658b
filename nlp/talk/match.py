"""The groups of replies in an index whose prompts are like a message, with their evidence."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from nlp.encoder.bilstm import Encoder
from nlp.encoder.reading import Reading
from nlp.index.entry import Entry, Index, Vectors, exact_rows, nearest_rows
from nlp.index.terms import after_term
from nlp.index.tfidf import TfIdf, coverage, likeness
from nlp.text.language import is_chinese
from nlp.text.normalize import canonical
from nlp.text.vocabulary import UNKNOWN

# How many rows each way of searching brings in. Without vectors, words must do it all.
_BY_MEANING, _BY_WORDS, _BY_WORDS_ALONE, _BY_CONTEXT, _TERMS = 12, 3, 16, 24, 12
_POOLED = 16  # phrasings of one group that make up its centre
# Not fitted: model-written rephrasings avoid each other's words, as people's do not.
_OVERLAP, _COVERAGE = 0.15, 0.05


@dataclass(frozen=True, slots=True)
class Match:
    entry: Entry  # the nearest phrasing
    evidence: dict[str, float]
    exact: bool
    in_context: bool  # the stored prompt followed the same turn as the message
    mood: float  # of the stored prompts


class Matcher:
    def __init__(self, encoder: Encoder, tfidf: TfIdf) -> None:
        self._encoder, self._tfidf = encoder, tfidf

    def matches(
        self, index: Index, message: Reading, before: Sequence[str] = (), most: int = 3
    ) -> list[Match]:
        """The nearest few groups, and any that match exactly or in context.

        before holds the spellings of the turn that the message follows.
        """
        following = {r for turn in before for r in index.search([after_term(turn)], _BY_CONTEXT)}
        exact = set(exact_rows(index, message.text))
        rows = following | exact | self._near_rows(index, message)
        entries = {row: index.entry(row) for row in sorted(rows)}
        asked = canonical(message.text)
        exact |= {row for row in following if canonical(entries[row].prompt) == asked}
        rows = {
            row
            for row, entry in entries.items()
            if (row in following or not entry.only_after) and _is_same_language(entry, message)
        }
        if not rows:
            return []
        vectors, place = index.vectors, {row: row for row in rows}
        if vectors is None:
            place = {row: at for at, row in enumerate(rows)}
            chosen = [entries[row] for row in place]
            prompts = self._encoder.read([entry.prompt for entry in chosen])
            vectors = Vectors.of(chosen, prompts, self._encoder.width)
        unit_vectors = vectors.unit_vectors([place[row] for row in rows])
        cosines = dict(zip(rows, np.einsum("ne,e->n", unit_vectors, message.vector), strict=True))
        groups = defaultdict(list)
        for row in sorted(rows, key=lambda row: (row not in exact, -cosines[row], row)):
            groups[entries[row].group].append(row)
        found = []
        for rank, its_rows in enumerate(groups.values()):
            best, in_context = its_rows[0], not following.isdisjoint(its_rows)
            if rank < most or in_context or best in exact:
                prompts_ = [entries[row].prompt for row in its_rows]
                evidence, mood = self._evidence(message, prompts_, vectors, place[best])
                found.append(Match(entries[best], evidence, best in exact, in_context, mood))
        return found

    def _near_rows(self, index: Index, message: Reading) -> set[int]:
        weights = self._tfidf.weigh(message.text)
        rarest = sorted(weights, key=weights.__getitem__)[-_TERMS:]
        if index.vectors is None:
            return set(index.search(rarest, _BY_WORDS_ALONE))
        by_meaning = nearest_rows(index.vectors.cosines(message.vector), _BY_MEANING)
        return {*by_meaning, *index.search(rarest, _BY_WORDS)}

    def _evidence(
        self, message: Reading, prompts: Sequence[str], vectors: Vectors, nearest: int
    ) -> tuple[dict[str, float], float]:
        """For one group, with its mood."""
        weights, theirs = self._tfidf.weigh(message.text), list(map(self._tfidf.weigh, prompts))
        overlap, covered = max(likeness(weights, t) for t in theirs), coverage(weights, theirs)
        same_group = np.flatnonzero(vectors.groups == vectors.groups[nearest])[:_POOLED]
        pool = list(dict.fromkeys([nearest, *same_group.tolist()]))
        pooled = vectors.unit_vectors(pool)
        total, mood = pooled.sum(axis=0), float(vectors.moods[pool].mean())
        centre = float(total @ message.vector) / math.sqrt(total @ total)
        # A vector says nothing about words that the encoder does not know.
        ids = self._encoder.vocabulary.encode(message.words)
        known = 1 - ids.count(UNKNOWN) / len(ids) if ids else 0
        by_words = (1 - known) * overlap
        evidence = {
            "likeness": known * centre + by_words + _OVERLAP * overlap + _COVERAGE * covered,
            "nearest": known * float(pooled[0] @ message.vector) + by_words,
            "coverage": covered,
            "mood gap": abs(message.mood - mood),
            "phrasings": math.log(len(pool)),
            "length": math.log1p(len(message.words)),
        }
        return evidence, mood


def _is_same_language(entry: Entry, message: Reading) -> bool:
    return bool(entry.situation) or {is_chinese(entry.prompt), is_chinese(message.text)} != {
        True,
        False,
    }
