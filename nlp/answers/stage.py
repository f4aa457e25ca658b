"""Gives a taught answer when it is sure, offers when it is not, and otherwise passes."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from nlp.answers.matching import Match, find_matches
from nlp.answers.near_miss import is_near_miss
from nlp.answers.ngrams import ngram_cosines
from nlp.answers.offers import NO_ANSWER, chosen_title, worded
from nlp.answers.spelling import mended
from nlp.index.entry import Entry, Index, exact_rows
from nlp.knowledge import Models
from nlp.models.arrays import sigmoid
from nlp.query import Query
from nlp.reply import HIDDEN_TITLE, Origin, PairId, Reply, Suggestion
from nlp.safety.gate import Gate
from nlp.safety.private import asks_for_a_secret
from nlp.settings import DEFAULT_MIN_CONFIDENCE, ReplySettings
from nlp.text.cues import is_question, sentences
from nlp.text.ellipsis import meant_question
from nlp.text.language import in_script

# Confidence is the chance of being right. docs/models.md gives what these levels lead to.
SURE, _WORTH_OFFERING, _WORTH_LISTING = 0.76, 0.36, 0.02
_ON_A_TAUGHT_SUBJECT = 0.25  # a question this near gets no small talk
_NEAR_MISS = 0.74  # what is left of a near miss's confidence, which keeps it short of sure
_PART = 0.92  # the same for a part of the message, which may depend on the rest
_VERBATIM, _SPELT_ALIKE = 0.7, 0.5  # cosines of two spellings
_MOST_OFFERED, _MOST_PARTS = 3, 3
_CLAUSE_END = re.compile(
    r"[，；;]|, (?=\w)|\s(?:and|also)\s(?=(?:how|what|when|where|why|who|can|do|is)\b)", re.I
)


@dataclass(frozen=True, slots=True)
class _Found:
    origin: Origin
    entry: Entry
    body: str
    confidence: float
    asked: str  # the message, or the part of it that this answers
    is_near_miss: bool = False  # it looks like the question, and differs in what matters

    @property
    def title(self) -> str:
        return self.entry.title or self.entry.prompt

    @property
    def pair(self) -> PairId:
        return self.entry.pair_id(self.body)


class Answers:
    def __init__(
        self, settings: ReplySettings, models: Models, files: Sequence[Index], gate: Gate
    ) -> None:
        self._settings, self._models, self._files, self._gate = settings, models, files, gate
        # A lower replies.min_confidence lowers this level in proportion, down to always answering.
        least = settings.min_confidence
        self._sure = max(least, SURE * min(1.0, least / DEFAULT_MIN_CONFIDENCE))

    def reply(self, query: Query) -> Reply | None:
        found = self._find(query)
        best = found[0].confidence if found else 0.0
        if best >= max(self._sure, _WORTH_OFFERING):
            return self._outright(query, found)
        if best >= _WORTH_OFFERING or (self._sure and any(each.is_near_miss for each in found)):
            return self._offer(query, found)
        if query.chat.answers_only or (best >= _ON_A_TAUGHT_SUBJECT and is_question(query.text)):
            if found and best >= self._sure:
                return self._outright(query, found)
            if best >= _ON_A_TAUGHT_SUBJECT:
                return self._offer(query, found)
            return _no_answer(query, best)
        return None

    def sure_reply(self, query: Query) -> Reply | None:
        """Whatever replies.min_confidence allows."""
        found = self._find(query)
        is_sure = found and found[0].confidence >= max(self._sure, SURE)
        return self._outright(query, found) if is_sure else None

    def last_resort(self, query: Query) -> Reply | None:
        """For a replies.min_confidence near 0, once small talk has had nothing to say."""
        found = self._find(query, always=True) if self._sure < _WORTH_OFFERING else []
        is_enough = found and found[0].confidence >= self._sure
        return self._outright(query, found) if is_enough else None

    def _find(self, query: Query, always: bool = False) -> list[_Found]:
        """The likeliest answers that pass the gate, best first."""
        indexes = [index for index in (query.chat.lessons, *self._files) if index]
        if not indexes or self._settings.mode == "generate" or not query.reading.words:
            return []
        text = _what_is_asked(query)
        for index in indexes:
            for entry in map(index.entry, exact_rows(index, text)):
                if body := self._body(query, index.origin, entry):
                    return [_Found(index.origin, entry, body, 1.0, text)]
        parts, found = [text, *_parts(text)], []
        spelled = [mended(part, self._models.encoder.vocabulary, indexes) for part in parts]
        for part, question in zip(parts, self._models.embedder.read(spelled), strict=True):
            for match in find_matches(indexes, question, self._models.ranker.tfidf, always):
                if body := self._body(query, match.origin, match.phrasings[0]):
                    confidence, is_near = self._judged(match, question.text, text)
                    confidence *= 1.0 if part == text else _PART
                    entry = match.phrasings[0]
                    found.append(_Found(match.origin, entry, body, confidence, part, is_near))
        return sorted(found, key=lambda each: -each.confidence)

    def _judged(self, match: Match, question: str, message: str) -> tuple[float, bool]:
        """Its confidence, and whether it is a near miss."""
        ranker = self._models.ranker
        confidence = sigmoid(ranker.odds("answer", match.evidence))
        if confidence < _WORTH_OFFERING and match.spelling < _SPELT_ALIKE:
            return confidence, False
        phrasings = [entry.prompt for entry in match.phrasings]
        is_near = is_near_miss(question, message, phrasings, ranker.tfidf)
        return confidence * (_NEAR_MISS if is_near else 1), is_near

    def _body(self, query: Query, origin: Origin, entry: Entry) -> str | None:
        bodies = query.freshest(entry.replies) if len(entry.replies) > 1 else entry.replies
        passes = self._gate.passes
        return next((b for b in bodies if passes(b, origin, query.chat, entry.pair_id(b))), None)

    def _outright(self, query: Query, found: Sequence[_Found]) -> Reply:
        sure = (each for each in found if each.confidence >= max(self._sure, SURE))
        # Two questions at once: the best answer of each part, in the order asked.
        by_part = {each.asked: each for each in reversed(list(sure)) if each.asked != query.text}
        given = _distinct(sorted(by_part.values(), key=lambda each: query.text.find(each.asked)))
        given = given if len(given) > 1 else [found[0]]
        titles = " / ".join(each.title for each in given)
        return Reply(
            "\n\n".join(_spoken(query, each) for each in given),
            given[0].origin,
            min(each.confidence for each in given),
            tuple(each.pair for each in given),
            HIDDEN_TITLE if self._gate.blocklist.blocks(titles) else titles,
            all(ngram_cosines([each.asked, each.title])[0, 1] >= _VERBATIM for each in given),
        )

    def _offer(self, query: Query, found: Sequence[_Found]) -> Reply:
        listed = [
            each
            for each in _distinct(found)
            if each.confidence >= _WORTH_LISTING or each.is_near_miss
        ]
        # A title is shown too, so it must pass like a reply.
        listed = [each for each in listed if not self._gate.blocklist.blocks(each.title)]
        offered = listed[:_MOST_OFFERED]
        suggestions = [Suggestion(each.title, _spoken(query, each)) for each in offered]
        if not suggestions:
            return _no_answer(query, found[0].confidence)
        pairs = tuple(each.pair for each in offered)
        text = worded(suggestions, query.language)
        return Reply(text, Origin.OFFER, found[0].confidence, pairs, suggestions=suggestions)


def _no_answer(query: Query, confidence: float) -> Reply:
    text = in_script(NO_ANSWER[query.language[:2]], query.language)
    return Reply(text, Origin.FALLBACK, confidence)


def _what_is_asked(query: Query) -> str:
    """A number after an offer, or "and you?", stands for a question in the turns before."""
    meant = meant_question([*query.earlier, query.text])
    return chosen_title(query.text, query.before) or meant or query.text


def _parts(text: str) -> list[str]:
    """The questions within a message that has a preamble, or asks two things."""
    parts = sentences(text[-2000:])
    if len(parts) == 1:
        parts = [part.strip() for part in _CLAUSE_END.split(parts[0])]
    return list(filter(is_question, parts))[-_MOST_PARTS:] if len(parts) > 1 else []


def _distinct(found: Sequence[_Found]) -> list[_Found]:
    first: dict[int, _Found] = {}
    for each in found:
        first.setdefault(each.entry.group, each)
    return list(first.values())


def _spoken(query: Query, found: _Found) -> str:
    if found.entry.is_literal or found.entry.prompt == query.text or asks_for_a_secret(found.title):
        return found.body
    return in_script(found.body, query.language)
