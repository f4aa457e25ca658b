"""The chooser: gathers recalled and written replies, and takes the one likeliest to be good."""

from collections.abc import Iterable, Iterator

from nlp.knowledge import Knowledge, Models
from nlp.memory.stage import asks_what_is_known
from nlp.models.arrays import sigmoid
from nlp.query import Query, Tone
from nlp.reply import Origin, Reply
from nlp.safety.gate import Gate
from nlp.settings import ReplySettings
from nlp.starter import NAME_SLOT
from nlp.talk.candidate import Candidate
from nlp.talk.fallback import fallbacks
from nlp.talk.manner import Manner
from nlp.talk.recall import Recall
from nlp.talk.writing import free_drafts, generic_lines, specific_drafts
from nlp.text.cues import LAUGHTER, is_question
from nlp.text.language import in_script
from nlp.text.normalize import canonical
from nlp.text.segment import words
from nlp.text.window import window

_BAD_NEWS, _CHEERFUL = -0.6, 0.5  # moods, on the scale of -1 to 1
_SPECIFIC = 1.2  # what being specific is worth beside making sense, which is worth 1
_REPEAT = 0.6  # what is left of the worth of a reply that the bot gave a moment ago
_SHIPPED = (Origin.STARTER, Origin.GENERIC, Origin.GENERATED, Origin.FALLBACK)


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
            own = self._usable(query, self._first_choices(query))
            if first := next(own, None):
                return first[0]
        weighed = [(self.confidence(each), each) for each in self.candidates(query)]
        weighed.sort(key=lambda each: -self._worth(*each))
        said = set(map(canonical, query.said_by_bot))
        best, most = None, 0.0
        for reply, candidate in self._usable(query, weighed):
            is_repeat = canonical(reply.text) in said
            worth = self._worth(reply.confidence, candidate) * (_REPEAT if is_repeat else 1)
            if worth > most:
                best, most = reply, worth
            if not is_repeat:
                break
        return best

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
        if not self._settings.starter or not self._models.encoder.vocabulary.can_read(
            query.reading.words
        ):
            return
        tags = self._models.tagger.tag(query.reading.words, words(window(query.before)))
        only_gentle = query.risk.tone is not Tone.FREE
        if mode != "generate":
            yield from self._recall.from_starter(query, tags)
            for line in generic_lines(query, tags, only_gentle):
                yield line if only_gentle else self._manner.applied(line)
        if mode != "recall" and may_write:
            yield from specific_drafts(self._models.writer, query, tags, only_gentle)

    def confidence(self, candidate: Candidate) -> float:
        """The chance that it makes sense."""
        return sigmoid(self._models.ranker.odds(candidate.model, candidate.evidence))

    def _worth(self, confidence: float, candidate: Candidate) -> float:
        model = f"{candidate.model} is specific"
        ranker = self._models.ranker
        specific = sigmoid(ranker.odds(model, candidate.evidence)) if model in ranker.weights else 0
        return confidence * (1 + _SPECIFIC * specific)

    def _usable(
        self, query: Query, weighed: Iterable[tuple[float, Candidate]]
    ) -> Iterator[tuple[Reply, Candidate]]:
        """Each candidate that is sure enough, in its freshest wording that may be said."""
        for confidence, candidate in weighed:
            if confidence < self._settings.min_confidence:
                continue
            spoken = {self._spoken(query, candidate, each): each for each in candidate.wordings}
            for text in query.freshest(list(spoken)):
                pair = candidate.pairs.get(spoken[text])
                passes = self._gate.passes(text, candidate.origin, query.chat, pair)
                if passes and self._suits(query, candidate, text):
                    yield (
                        Reply(text, candidate.origin, confidence, (pair,) if pair else ()),
                        candidate,
                    )
                    break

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
