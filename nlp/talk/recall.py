"""Small talk that is recalled: from the starter, from people's talk, and from dialog files."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from nlp.index.entry import Index, exact_rows
from nlp.index.ranker import Evidence
from nlp.index.terms import after_term
from nlp.knowledge import Knowledge, Models
from nlp.models.arrays import sigmoid
from nlp.query import Query
from nlp.reply import Origin
from nlp.starter import ANYTHING, NAME_SLOT
from nlp.talk.candidate import Candidate
from nlp.talk.match import Match, Matcher
from nlp.text.ellipsis import is_about_the_bot, meant_question
from nlp.text.window import window

_SAD = -0.3  # the mood of prompts whose replies were meant for someone unhappy
# Log-odds of a starter match. A weaker one hardly ever wins, and a surer one is no better.
_WORTH_WEIGHING, _SUREST = -2.0, 3.0
_SITUATIONS = 2
_FOLLOWS, _NEW_SUBJECT = -1.0, 2.5  # log-odds of a match to a follow-up, and to anything else
_SURE_OF_A_FOLLOW_UP, _LONGEST_GUESS = 0.9, 6  # a confidence; words
_PEOPLES_OWN = 0.3  # what people said to a prompt this like comes before the shipped small talk
_SMALL_CORPUS = 2_000  # pairs: few enough for the admin to have chosen them
_LIKE_PROMPTS, _LIKE_REPLY, _FEWEST_ALIKE = 40, 0.85, 4


class Recall:
    def __init__(self, models: Models, knowledge: Knowledge) -> None:
        self._models, self._knowledge = models, knowledge
        self._matcher = Matcher(models.encoder, models.ranker.tfidf)
        corpora = (index for index in knowledge.dialogs if index.origin is Origin.CORPUS)
        self.large_corpora = [index for index in corpora if len(index) > _SMALL_CORPUS]

    def peoples_own(self, query: Query) -> list[tuple[float, Candidate]]:
        """Replies that people gave to this very message or one much like it, the surest first."""
        found = []
        for index in filter(None, [query.chat.talk, *self._knowledge.dialogs]):
            if index in self.large_corpora:
                matches = self._trusted_in_large(index, query)
            else:
                matches = self._matcher.matches(index, query.reading, _before(query))
            for match in matches:
                odds = self._models.ranker.odds("match", match.evidence)
                confidence = 1.0 if match.exact else sigmoid(odds)
                if confidence >= _PEOPLES_OWN and self._may_stand(index, match, query):
                    found.append((match.in_context, confidence, _candidate(index, match)))
        found.sort(key=lambda each: (each[1], each[0]), reverse=True)
        return [(confidence, candidate) for _, confidence, candidate in found]

    def _trusted_in_large(self, index: Index, query: Query) -> list[Match]:
        if index not in self._knowledge.pair_lists:
            return []
        return [match for match in self._matcher.matches(index, query.reading) if match.exact]

    def _may_stand(self, index: Index, match: Match, query: Query) -> bool:
        """A line from the middle of a dialog may make no sense outside it."""
        if index.origin is not Origin.CORPUS or index in self._knowledge.pair_lists:
            return True
        return (
            match.in_context
            or not match.entry.after
            or (match.exact and not self.is_everyday(query))
        )

    def is_everyday(self, query: Query) -> bool:
        starter = self._knowledge.starter
        return bool(starter and exact_rows(starter(query.language[:2]), query.text))

    def usual_in_corpus(self, query: Query) -> Iterator[Candidate]:
        """From a large dialog corpus, a line that many like prompts were answered with."""
        for index in self.large_corpora:
            yield from self._consensus(index, query)

    def _consensus(self, index: Index, query: Query) -> Iterator[Candidate]:
        entries = list(map(index.entry, exact_rows(index, query.text, _LIKE_PROMPTS)))
        # A corpus may hold one scene many times over.
        entries = list({tuple(entry.after): entry for entry in entries}.values())
        if len(entries) < _FEWEST_ALIKE:
            return
        replies = self._models.encoder.read([entry.replies[0] for entry in entries])
        vectors = np.stack([reply.vector for reply in replies])
        support = (np.einsum("ne,me->nm", vectors, vectors) >= _LIKE_REPLY).sum(axis=1)
        # Of lines with as much support, the shortest has least of its own scene in it.
        best = max(range(len(entries)), key=lambda at: (support[at], -len(replies[at].text)))
        if support[best] >= _FEWEST_ALIKE:
            text, evidence = replies[best].text, {"support": support[best] / len(entries)}
            pairs = {text: entries[best].pair_id(text)}
            yield Candidate([text], Origin.CORPUS, "usual", evidence, False, pairs)

    def follow_ups(self, query: Query, name: str) -> Iterator[tuple[float, Candidate]]:
        """The starter's reply to an answer to its own question, joke or riddle."""
        if not (query.before and self._knowledge.starter):
            return
        index = self._knowledge.starter(query.language[:2])
        before = window(query.before).replace(name, NAME_SLOT)
        if not index.search([after_term(before)], 1):
            return
        matches = self._matcher.matches(index, query.reading, [before])
        odds = [self._models.ranker.odds("match starter", match.evidence) for match in matches]
        scored = list(zip(odds, matches, strict=True))
        scored.sort(key=lambda each: (each[1].exact, each[0]), reverse=True)
        for its_odds, match in scored:
            if match.in_context and (match.exact or its_odds >= max(_FOLLOWS, max(odds) - 1)):
                yield _SURE_OF_A_FOLLOW_UP, _candidate(index, match)
        is_a_guess = len(query.reading.words) <= _LONGEST_GUESS and max(odds) < _NEW_SUBJECT
        for match in matches:
            if match.entry.prompt == ANYTHING and is_a_guess:
                yield _SURE_OF_A_FOLLOW_UP, _candidate(index, match)

    def from_starter(self, query: Query, of_message: Evidence) -> list[Candidate]:
        if self._knowledge.starter is None:
            return []
        index = self._knowledge.starter(query.language[:2])
        matches = [(match, False) for match in self._matcher.matches(index, query.reading)]
        if meant := meant_question([*query.earlier, query.text]):
            (question,) = self._models.encoder.read([meant])
            found = self._matcher.matches(index, question)
            matches += [(m, True) for m in found if is_about_the_bot(m.entry.prompt)]
        scored = [(self._models.ranker.odds("match starter", m.evidence), m, t) for m, t in matches]
        scored.sort(key=lambda each: (each[1].exact, each[0]), reverse=True)
        return [
            self._starter_candidate(index, query, of_message, odds, match, is_meant)
            for odds, match, is_meant in scored[:_SITUATIONS]
            if odds >= _WORTH_WEIGHING or match.exact
        ]

    def _starter_candidate(
        self,
        index: Index,
        query: Query,
        of_message: Evidence,
        odds: float,
        match: Match,
        is_meant: bool,
    ) -> Candidate:
        evidence = {
            **of_message,
            "odds": min(odds, _SUREST),
            "exact": float(match.exact),
            "turned round": float(is_meant),
            # Prompts that mean the same want the same kinds of reply.
            "same moves": self._models.ranker.same_moves(match.entry.situation, query.tags.chances),
            **{name: match.evidence[name] for name in ("nearest", "coverage", "length")},
        }
        return replace(_candidate(index, match), model="recalled", evidence=evidence)


def _before(query: Query) -> list[str]:
    return [window(query.before)] if query.before else []


def _candidate(index: Index, match: Match) -> Candidate:
    entry = match.entry
    pairs = {reply: entry.pair_id(reply) for reply in entry.replies}
    is_gentle = match.mood < _SAD
    return Candidate(list(pairs), index.origin, "match", {}, is_gentle, pairs, entry.situation)
