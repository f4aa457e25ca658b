"""The chooser: gathers recalled and written replies, and takes the one likeliest to be good."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from nlp.knowledge import Knowledge, Models
from nlp.memory.stage import asks_what_is_known
from nlp.models.arrays import sigmoid
from nlp.query import Query, Tone
from nlp.reply import Origin, Reply
from nlp.safety.gate import Gate
from nlp.settings import ReplySettings
from nlp.starter import NAME_SLOT
from nlp.talk.candidate import Candidate
from nlp.talk.evidence import message_evidence
from nlp.talk.fallback import fallbacks
from nlp.talk.manner import Manner
from nlp.talk.recall import Recall
from nlp.talk.writing import free_drafts, generic_lines, specific_drafts
from nlp.text.cues import LAUGHTER, is_question
from nlp.text.language import in_script
from nlp.text.normalize import canonical
from nlp.text.window import window

_BAD_NEWS, _CHEERFUL = -0.6, 0.5  # moods, on the scale of -1 to 1
_SPECIFIC = 1.2  # what being specific is worth beside making sense, which is worth 1
_REPEAT = 0.6  # what is left of the worth of a reply that the bot gave a moment ago
_SHIPPED = (Origin.STARTER, Origin.GENERIC, Origin.GENERATED, Origin.FALLBACK)


class _Weighed(NamedTuple):
    candidate: Candidate
    confidence: float  # the chance that it makes sense
    worth: float  # that, with a bonus for the chance that it is specific too


class Talk:
    def __init__(
        self, settings: ReplySettings, models: Models, knowledge: Knowledge, gate: Gate
    ) -> None:
        self._settings, self._models, self._knowledge = settings, models, knowledge
        self._gate, self._recall = gate, Recall(models, knowledge)
        self._manner = Manner(models, self._recall.large_corpora)

    def reply(self, query: Query) -> Reply | None:
        if not query.reading.words:
            return None
        if self._settings.mode != "generate":
            for confidence, candidate in self._first_choices(query):
                if reply := self._worded(query, candidate, confidence):
                    return reply
        return self._best(query, map(self._weighed, self.candidates(query)))

    def knows_word_for_word(self, query: Query) -> bool:
        is_everyday = not is_question(query.text) and self._recall.is_everyday(query)
        return is_everyday or any(sure == 1 for sure, _ in self._recall.peoples_own(query))

    def _first_choices(self, query: Query) -> Iterator[tuple[float, Candidate]]:
        """What people said to this message, and the next step of what the bot has begun."""
        yield from self._recall.peoples_own(query)
        yield from self._recall.follow_ups(query, self._name(query))

    def fallback(self, query: Query) -> Reply:
        lines = query.freshest([in_script(line, query.language) for line in fallbacks(query)])
        usable = (line for line in lines if self._gate.passes(line, Origin.FALLBACK, query.chat))
        return Reply(next(usable, "…"), Origin.FALLBACK, 0.0)

    def candidates(self, query: Query) -> Iterator[Candidate]:
        mode, may_write = self._settings.mode, query.chat.may_generate
        if mode == "generate" and may_write:
            yield from free_drafts(self._knowledge.seq2seq, query)
        if mode != "generate":
            yield from self._recall.usual_in_corpus(query)
        # The tagger would only be guessing at a script that it does not know.
        is_readable = self._models.encoder.vocabulary.can_read(query.reading.words)
        if not (self._settings.starter and is_readable):
            return
        of_message = message_evidence(query)
        if mode != "generate":
            yield from self._recall.from_starter(query, of_message)
            for line in generic_lines(query, of_message):
                yield self._manner.applied(line) if query.risk.tone is Tone.FREE else line
        if mode != "recall" and may_write:
            yield from specific_drafts(self._models.writer, query, of_message)

    def _weighed(self, candidate: Candidate) -> _Weighed:
        ranker, model = self._models.ranker, f"{candidate.model} is specific"
        confidence = sigmoid(ranker.odds(candidate.model, candidate.evidence))
        specific = sigmoid(ranker.odds(model, candidate.evidence)) if model in ranker.weights else 0
        return _Weighed(candidate, confidence, confidence * (1 + _SPECIFIC * specific))

    def _best(self, query: Query, weighed: Iterable[_Weighed]) -> Reply | None:
        said = query.said_lately
        best, most = None, 0.0
        for each in sorted(weighed, key=lambda each: -each.worth):
            if each.worth <= most:
                break
            if reply := self._worded(query, each.candidate, each.confidence):
                is_repeat = said and canonical(window(reply.text)) in said
                if (worth := each.worth * (_REPEAT if is_repeat else 1)) > most:
                    best, most = reply, worth
        return best

    def _worded(self, query: Query, candidate: Candidate, confidence: float) -> Reply | None:
        """In its freshest wording that may be said, if it is sure enough."""
        if confidence < self._settings.min_confidence:
            return None
        spoken = {self._spoken(query, candidate, each): each for each in candidate.wordings}
        for text in query.freshest(list(spoken)):
            pair = candidate.pairs.get(spoken[text])
            passes = self._gate.passes(text, candidate.origin, query.chat, pair)
            if passes and self._suits(query, candidate, text):
                return Reply(text, candidate.origin, confidence, (pair,) if pair else ())
        return None

    def _suits(self, query: Query, candidate: Candidate, text: str) -> bool:
        if candidate.origin in _SHIPPED and asks_what_is_known(text, query.facts, query.told):
            return False
        is_careful = query.risk.tone is not Tone.FREE
        if (is_careful or query.reading.mood < _BAD_NEWS) and LAUGHTER.search(text):
            return False
        if is_careful and candidate.model not in ("generic", "written"):
            return candidate.is_gentle and self._models.encoder.read([text])[0].mood < _CHEERFUL
        return candidate.origin not in _SHIPPED or canonical(text) != canonical(query.reading.text)

    def _spoken(self, query: Query, candidate: Candidate, wording: str) -> str:
        if candidate.origin in _SHIPPED:
            wording = wording.replace(NAME_SLOT, self._name(query))
        return in_script(wording, query.language)

    def _name(self, query: Query) -> str:
        return self._settings.name_in(query.language)
