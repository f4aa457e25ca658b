"""The groups of replies in an index whose prompts are like a message, with their evidence."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from nlp.encoder.bilstm import Encoder
from nlp.encoder.reading import Reading
from nlp.index.entry import Entry, Index, exact_rows
from nlp.index.terms import after_term
from nlp.index.tfidf import TfIdf, coverage, likeness
from nlp.index.vectors import Vectors, nearest_rows
from nlp.text.language import is_chinese
from nlp.text.normalize import canonical
from nlp.text.vocabulary import UNKNOWN

# How many rows each way of searching brings in. Without vectors, words must do it all.
_BY_MEANING, _BY_WORDS, _BY_WORDS_ALONE, _BY_CONTEXT, _TERMS = 12, 3, 16, 24, 12
_POOLED = 16  # phrasings of one group that make up its centre
_LARGEST_SITUATION = 100  # rows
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
        rows = sorted(following | exact | self._near_rows(index, message))
        entries = {
            row: entry
            for row, entry in zip(rows, map(index.entry, rows), strict=True)
            if (row in following or not entry.only_after) and _is_same_language(entry, message)
        }
        if not entries:
            return []
        asked = canonical(message.text) if following else ""
        exact |= {
            row for row in following & entries.keys() if canonical(entries[row].prompt) == asked
        }
        vectors, place = self._vectors(index, entries)
        cosines = vectors.unit_vectors(list(place.values())) @ message.vector
        cosine_of = dict(zip(entries, cosines.tolist(), strict=True))
        groups = defaultdict(list)
        for row in sorted(entries, key=lambda row: (row not in exact, -cosine_of[row])):
            groups[entries[row].group].append(row)
        found = []
        for rank, its_rows in enumerate(groups.values()):
            best, in_context = its_rows[0], not following.isdisjoint(its_rows)
            if rank < most or in_context or best in exact:
                prompts = [entries[row].prompt for row in its_rows]
                pool = _pool(vectors, place[best], are_adjacent=index.centres is not None)
                evidence, mood = self._evidence(message, prompts, vectors, pool)
                found.append(Match(entries[best], evidence, best in exact, in_context, mood))
        return found

    def _near_rows(self, index: Index, message: Reading) -> set[int]:
        if index.vectors and index.centres:
            return set(index.centres.near_rows(index.vectors, message.vector))
        weights = self._tfidf.weigh(message.text)
        rarest = sorted(weights, key=weights.__getitem__)[-_TERMS:]
        if index.vectors is None:
            return set(index.search(rarest, _BY_WORDS_ALONE))
        by_meaning = nearest_rows(index.vectors.cosines(message.vector), _BY_MEANING)
        return {*by_meaning, *index.search(rarest, _BY_WORDS)}

    def _vectors(self, index: Index, entries: dict[int, Entry]) -> tuple[Vectors, dict[int, int]]:
        """Vectors that cover the entries, and each row's place among them."""
        if index.vectors:
            return index.vectors, {row: row for row in entries}
        prompts = self._encoder.read([entry.prompt for entry in entries.values()])
        groups = [entry.group for entry in entries.values()]
        places = {row: place for place, row in enumerate(entries)}
        return Vectors.of(prompts, groups, self._encoder.width), places

    def _evidence(
        self, message: Reading, prompts: Sequence[str], vectors: Vectors, pool: list[int]
    ) -> tuple[dict[str, float], float]:
        """For one group, with its mood."""
        weights, theirs = self._tfidf.weigh(message.text), list(map(self._tfidf.weigh, prompts))
        overlap, covered = max(likeness(weights, t) for t in theirs), coverage(weights, theirs)
        pooled = vectors.unit_vectors(pool)
        total, mood = pooled.sum(axis=0), fmean(vectors.moods.take(pool).tolist())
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


def _pool(vectors: Vectors, nearest: int, are_adjacent: bool) -> list[int]:
    """The nearest row, and then the first of its group. Adjacent ones need no long search."""
    start = max(0, nearest - _LARGEST_SITUATION) if are_adjacent else 0
    searched = vectors.groups[start : nearest + _LARGEST_SITUATION if are_adjacent else None]
    same_group = (searched == vectors.groups[nearest]).nonzero()[0][:_POOLED] + start
    return list(dict.fromkeys([nearest, *same_group.tolist()]))


def _is_same_language(entry: Entry, message: Reading) -> bool:
    if entry.situation:  # the starter has an index for each language
        return True
    return {is_chinese(entry.prompt), is_chinese(message.text)} != {True, False}
