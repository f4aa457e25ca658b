"""A large dialog corpus's own ways of saying the everyday lines.

What came next in a film seldom makes sense without the film. A short line that many scenes use,
and that means what the bot was about to say, is safe, and carries the corpus's manner.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from nlp.index.entry import Entry, Index, exact_rows
from nlp.knowledge import Models
from nlp.reply import Origin
from nlp.talk.candidate import Candidate
from nlp.text.cues import is_question
from nlp.text.normalize import canonical
from nlp.text.person import persons_in
from nlp.text.segment import words

_SEARCHED, _FEWEST_USES = 150, 2
_SAME_MEANING = 0.86  # cosine
_RAREST_NEW_WORD = 7.5  # a rarer word is likely to be a name from the film


class Manner:
    def __init__(self, models: Models, corpora: Sequence[Index]) -> None:
        self._models, self._corpora = models, corpora
        self._rewordings = lru_cache(maxsize=None)(self._find)  # the lines are few

    def applied(self, candidate: Candidate) -> Candidate:
        if candidate.origin is not Origin.GENERIC or not self._corpora:
            return candidate
        found = [entry for line in candidate.wordings for entry in self._rewordings(line)]
        pairs = {entry.prompt: entry.pair_id(entry.replies[0]) for entry in found}
        if not pairs:
            return candidate
        return replace(candidate, wordings=list(pairs), origin=Origin.CORPUS, pairs=pairs)

    def _find(self, line: str) -> list[Entry]:
        """Every line of a dialog but the last is the prompt of an entry."""
        found = {}
        for index in self._corpora:
            rows = index.search(list(self._models.ranker.tfidf.weigh(line)), _SEARCHED)
            entries = {canonical(entry.prompt): entry for entry in map(index.entry, rows)}
            for key, entry in entries.items():
                is_usual = len(exact_rows(index, entry.prompt)) >= _FEWEST_USES
                if is_usual and self._has_same_form(line, entry.prompt):
                    found[key] = entry
        ours, *theirs = self._models.embedder.read([line, *(e.prompt for e in found.values())])
        cosines = (each.vector @ ours.vector for each in theirs)
        return [
            e for e, cosine in zip(found.values(), cosines, strict=True) if cosine >= _SAME_MEANING
        ]

    def _has_same_form(self, line: str, other: str) -> bool:
        """A sentence vector hardly tells who is meant, or a question from a statement."""
        rarities = map(self._models.ranker.tfidf.rarity, set(words(other)) - set(words(line)))
        is_alike = is_question(line) == is_question(other) and persons_in(line) == persons_in(other)
        return is_alike and max(rarities, default=0) < _RAREST_NEW_WORD
