"""Scores the answers nearest to a question, by kernel ridge regression over their phrasings.

The fit makes what the taught questions share stop counting, and what tells them apart count. It
costs the cube of the phrasings, so it is made afresh for each question, on a short list.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import repeat

import numpy as np

from nlp.answers.ngrams import ngram_cosines, products
from nlp.encoder.reading import Reading
from nlp.index.entry import Entry, Index
from nlp.index.tfidf import TfIdf
from nlp.index.vectors import nearest_rows
from nlp.models.arrays import Floats
from nlp.reply import Origin
from nlp.text.normalize import canonical

_BY_MEANING, _BY_WORDS, _TERMS = 56, 8, 8  # the short list's sizes
_ANSWERS = 4
_RELATED = 0.55  # a cosine; above it, the score alone says more than the cosine does
_UNRELATED = 0.15  # with no cosine above this and no shared rare word, nothing is worth fitting
# These three change little over a wide range, on the written question sets.
_NGRAM_SHARE, _KERNEL_WIDTH, _RIDGE = 0.2, 2.0, 0.1
_canonical = lru_cache(maxsize=1024)(canonical)  # the same phrasings come up again and again


@dataclass(frozen=True, slots=True)
class Match:
    origin: Origin
    phrasings: list[Entry]  # of one answer, the nearest first
    evidence: dict[str, float]
    spelling: float  # the cosine of the likest phrasing's


def find_matches(
    indexes: Sequence[Index], question: Reading, tfidf: TfIdf, always: bool = False
) -> list[Match]:
    """The likeliest answers, best first. Of two with the same question, the earlier index wins."""
    weights = tfidf.weigh(question.text)
    rarest = sorted(weights, key=weights.__getitem__)[-_TERMS:]
    origins, entries, vectors = _short_list(indexes, question.vector, rarest, always)
    if not entries:
        return []
    vectors = np.concatenate([vectors, question.vector[None]])
    cosines = products(vectors)
    spellings = ngram_cosines([*(entry.prompt for entry in entries), question.text])
    similarity = (1 - _NGRAM_SHARE) * cosines + _NGRAM_SHARE * spellings
    kernel = np.exp(_KERNEL_WIDTH * (similarity - 1))
    # Each phrasing's share in the question. An answer's score is the sum over its phrasings.
    shares = np.linalg.solve(kernel[:-1, :-1] + _RIDGE * np.eye(len(entries)), kernel[-1, :-1])

    by_answer = defaultdict(list)
    for row in np.argsort(-similarity[-1, :-1]).tolist():
        by_answer[entries[row].group].append(row)
    ranked = sorted(
        ((float(shares[rows].sum()), rows) for rows in by_answer.values()), reverse=True
    )
    found = []
    for place, (score, rows) in enumerate(ranked[:_ANSWERS]):
        others = [other for at, (other, _) in enumerate(ranked[:2]) if at != place]
        evidence = {
            "score": score,
            "best other score": max([0.0, *others]),
            "distance": max(0.0, _RELATED - float(cosines[-1, rows].max())),
            # A few phrasings show too little of what tells questions apart.
            "few taught": 1 / len(entries),
        }
        phrasings, spelling = [entries[row] for row in rows], float(spellings[-1, rows].max())
        found.append(Match(origins[rows[0]], phrasings, evidence, spelling))
    return found


def _short_list(
    indexes: Sequence[Index], vector: Floats, rare_terms: Sequence[str], always: bool
) -> tuple[list[Origin], list[Entry], Floats]:
    near: list[tuple[float, int, int]] = []
    chosen: set[tuple[int, int]] = set()
    for number, index in enumerate(indexes):
        assert index.vectors is not None
        cosines = index.vectors.cosines(vector)
        rows = nearest_rows(cosines, _BY_MEANING)
        near += zip(cosines[rows].tolist(), repeat(number), rows, strict=False)
        chosen.update((number, row) for row in index.search(rare_terms, _BY_WORDS // len(indexes)))
    near.sort(reverse=True)
    if always or chosen or (near and near[0][0] > _UNRELATED):
        chosen.update((number, row) for _, number, row in near[:_BY_MEANING])
    origins, entries, vectors, seen = [], [], [], set()
    for number, index in enumerate(indexes):
        assert index.vectors is not None
        rows = []
        for row in sorted(row for its_number, row in chosen if its_number == number):
            entry = index.entry(row)
            if entry.replies and (key := _canonical(entry.prompt)) not in seen:
                seen.add(key)
                rows.append(row)
                entries.append(entry)
        origins += [index.origin] * len(rows)
        vectors.append(index.vectors.unit_vectors(rows))
    return origins, entries, np.concatenate(vectors)
