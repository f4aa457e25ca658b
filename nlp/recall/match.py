"""The answers on a shelf whose prompts are like a message, with the evidence for each."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from nlp.recall.query import Query, after_term, exact_term, read, window
from nlp.recall.shelf import Entry, Home, Meanings, Shelf
from nlp.recall.wording import Wording, coverage, likeness
from nlp.sentiment.encoder import shipped_encoder
from nlp.text.language import is_chinese
from nlp.text.normalize import gist
from nlp.text.vocabulary import UNKNOWN

_BY_MEANING, _BY_WORDS, _BY_WORDS_ALONE, _BY_TERM, _EXACT = 12, 3, 16, 24, 5
_ANSWERS = 4  # the nearest ones are weighed, and those with a favoured row
_POOLED = 16  # phrasings of one answer that make up its centre
# Not fitted: model-written rephrasings avoid each other's words, as people's do not.
_OVERLAP, _COVERAGE = 0.15, 0.05


@dataclass(frozen=True, slots=True)
class Match:
    entry: Entry  # the nearest phrasing
    home: Home
    evidence: dict[str, float]
    exact: bool
    in_context: bool  # the stored prompt followed the same turn as the message


def matches(shelf: Shelf, query: Query, before: Sequence[str], wording: Wording) -> list[Match]:
    """before holds the spellings of the turn that the message follows."""
    weights, same = wording.weigh(query.text), gist(query.text)
    following = {row for turn in before for row in shelf.search([after_term(turn)], _BY_TERM)}
    rarest = sorted(weights, key=weights.__getitem__)[-12:]
    by_words = shelf.search(rarest, _BY_WORDS if shelf.meanings else _BY_WORDS_ALONE)
    favoured = following.union(shelf.search([exact_term(query.text)], _EXACT), by_words[:_BY_WORDS])
    rows = favoured.union(by_words)
    if meanings := shelf.meanings:
        closeness = meanings.closeness(query.vector)
        nearest = np.argpartition(closeness, -min(_BY_MEANING, len(closeness)))[-_BY_MEANING:]
        rows.update(nearest.tolist())
    chinese = is_chinese(query.text)
    entries = {
        row: entry
        for row in sorted(rows)
        if (not (entry := shelf.entry(row)).only_after or row in following)
        and (
            shelf.home is Home.STARTER
            or chinese is None
            or is_chinese(entry.prompt) in (chinese, None)
        )
    }
    if not entries:
        return []
    if not meanings:
        following, favoured = (
            {index for index, row in enumerate(entries) if row in some}
            for some in (following, favoured)
        )
        entries = dict(enumerate(entries.values()))
        meanings = Meanings.of(list(entries.values()), read([e.prompt for e in entries.values()]))
        closeness = meanings.closeness(query.vector)
    by_answer = defaultdict(list)
    for row in sorted(entries, key=closeness.__getitem__, reverse=True):
        by_answer[meanings.answers[row]].append(row)

    known, found = _known_share(query), []
    for place, (answer, its_rows) in enumerate(by_answer.items()):
        if place >= _ANSWERS and favoured.isdisjoint(its_rows):
            continue
        prompts = [wording.weigh(entries[row].prompt) for row in its_rows]
        overlap = max(likeness(weights, prompt) for prompt in prompts)
        may_be_exact = its_rows if overlap > 0.3 else ()
        exact = [row for row in may_be_exact if gist(window(entries[row].prompt)) == same]
        best = (exact or its_rows)[0]
        pool = list({best, *np.flatnonzero(meanings.answers == answer)[:_POOLED].tolist()})
        total = meanings.vectors[pool].sum(axis=0, dtype=np.float32)
        centre = float(total @ query.vector) / math.sqrt(total @ total)
        # A vector says nothing about words that the encoder does not know.
        centre = known * centre + (1 - known) * overlap
        covered = coverage(weights, prompts)
        evidence = {
            "likeness": centre + _OVERLAP * overlap + _COVERAGE * covered,
            "nearest": known * float(closeness[best]) + (1 - known) * overlap,
            "coverage": covered,
            "mood gap": abs(query.mood - float(meanings.moods[pool].sum()) / len(pool)),
            "phrasings": math.log(len(pool)),
            "length": math.log1p(len(query.words)),
        }
        in_context = not following.isdisjoint(its_rows)
        found.append(Match(entries[best], shelf.home, evidence, bool(exact), in_context))
    return found


def _known_share(query: Query) -> float:
    ids = shipped_encoder().vocabulary.encode(query.words)
    return 1 - ids.count(UNKNOWN) / len(ids) if ids else 0
