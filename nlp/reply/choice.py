"""The making of one reply: gather candidates, weigh them, take the best or fall back."""

import math
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from nlp.recall.query import read, window
from nlp.recall.shelf import Home, Shelf
from nlp.reply.candidates import Candidate, drafts, recalled
from nlp.reply.gate import Gate
from nlp.reply.knowledge import Knowledge
from nlp.reply.ranker import Evidence, Ranker, probability
from nlp.reply.signals import BAD_NEWS, LAUGHTER
from nlp.reply.stock import fallbacks
from nlp.reply.values import Reply, Source
from nlp.settings import ReplySettings
from nlp.starter import NAME_SLOT
from nlp.text.language import Language, in_script
from nlp.text.normalize import gist
from nlp.text.segment import words

_ANSWERS_WEIGHED = 3
# Log-odds behind the best match that a better fit can make up for, and with a draft's backing too.
_FIT_REACH, _FULL_REACH = 0.3, 0.8
_REPEAT = 1.0  # log-odds lost by a reply that was given a moment ago


@dataclass(frozen=True, slots=True)
class Setting:
    """What one chat adds to a reply."""

    shelves: Sequence[Shelf] = ()
    is_rejected: Callable[[str], bool] | None = None
    language: Language | None = None  # for messages that do not show theirs
    may_generate: bool = True  # a draft can copy the message, and is then as private as that


class Choice:
    def __init__(
        self,
        turns: Sequence[str],
        language: Language,
        setting: Setting,
        settings: ReplySettings,
        knowledge: Knowledge,
        ranker: Ranker,
        gate: Gate,
    ) -> None:
        self.language, self._turns, self._setting, self._settings = (
            language,
            turns,
            setting,
            settings,
        )
        self._knowledge, self._ranker, self._gate = knowledge, ranker, gate
        (self._message,) = read(turns[-1:])
        self._before = turns[-2] if len(turns) > 1 else ""
        self._name = settings.name_in(language)
        # The bot's last turns, each with how long ago it was said.
        self._said = {gist(turn): age for age, turn in reversed(list(enumerate(turns[-2::-2])))}
        # Seeded by the conversation, so that the same one gets the same reply.
        self._chance = random.Random(gist("".join(turns)).encode(errors="replace"))

    def best(self) -> Reply:
        weighed = [self._weigh(*each) for each in self.evidence()] if self._message.words else []
        sure = [each for each in weighed if each.confidence >= self._settings.min_confidence]
        if not sure:
            confidence = max((each.confidence for each in weighed), default=0.0)
            return Reply(self._fallback(), "fallback", confidence)
        best = max(sure, key=lambda each: each.rank)
        if best.match is None:
            return Reply(self._spoken(best), "generated", best.confidence)
        source: Source = "taught" if best.match.home is Home.TAUGHT else "recalled"
        return Reply(self._spoken(best), source, best.confidence, best.match.home, best.pair)

    def evidence(self, further: float = 0) -> list[tuple[Candidate, Evidence]]:
        """Each candidate, with what the seq2seq and the fit of its reply say of it.

        further brings in matches that are too far behind to win, for fitting the weights.
        """
        mode, message, seq2seq = self._settings.mode, self._message, self._knowledge.seq2seq
        if mode == "recall":
            return [(candidate, {}) for candidate in self._recall(0)]
        state = seq2seq.read(message.words, words(self._before), message.vector)
        written = drafts(seq2seq, state, self.language != "en", self._chance, mode == "generate")
        reach = further + (_FULL_REACH if written else _FIT_REACH)
        found = [] if mode == "generate" else self._recall(reach)
        said = {gist(draft.text): draft for draft in written}
        twins = [
            said.keys() & map(gist, match.entry.replies)
            for match in (c.match for c in found)
            if match
        ]
        # A draft that is also a recalled reply only speaks for it: the original can be traced.
        backing = set().union(*twins)
        written = [d for text, d in said.items() if text not in backing and self._may_write(d)]
        if not written and len(found) < 2:  # nothing to choose between
            return [(candidate, {"fit": 0, "agrees": bool(backing)}) for candidate in found]
        candidates = found + written
        replies = read([window(candidate.text) for candidate in candidates])
        signals = self._ranker.signals(seq2seq, state, message, replies)
        fits = [self._ranker.fit(message, each) for each in signals]
        evidence: list[Evidence] = [
            {"fit": fit - fits[0], "agrees": bool(twin)}
            for fit, twin in zip(fits, twins, strict=False)
        ]
        evidence += [
            {"fit": fit, "fluency": draft.fluency, "unbacked": mode == "hybrid"}
            for fit, draft in zip(fits[len(found) :], written, strict=True)
        ]
        return list(zip(candidates, evidence, strict=True))

    def _may_write(self, draft: Candidate) -> bool:
        # All that the shipped model has to say is the starter's small talk.
        is_small_talk = self._settings.mode == "hybrid" and self._knowledge.is_shipped
        wanted = self._setting.may_generate and (self._settings.starter or not is_small_talk)
        return wanted and self._allowed(draft)

    def _recall(self, reach: float) -> list[Candidate]:
        """One reply from each of the best few answers."""
        shelves = [*self._setting.shelves, *self._knowledge.shelves(self.language[:2])]
        before = {self._before, self._before.replace(self._name, NAME_SLOT)} if self._before else ()
        found: list[Candidate] = []
        least, reach = -math.inf, reach + _REPEAT * bool(self._said)
        for replies in recalled(shelves, self._message, self._turns, list(before), self._ranker):
            if len(found) == _ANSWERS_WEIGHED or replies[0].rank < least:
                break
            self._chance.shuffle(replies)
            if self._said:
                replies.sort(key=lambda reply: -self._age(self._spoken(reply)))
            found += next(([reply] for reply in replies if self._allowed(reply)), [])
            if found and found[-1].confidence >= self._settings.min_confidence:
                least = max(least, found[-1].rank - reach)
        return found

    def _allowed(self, candidate: Candidate) -> bool:
        is_rejected, match = self._setting.is_rejected, candidate.match
        if not self._gate.passes(candidate) or (
            is_rejected and is_rejected(self._spoken(candidate))
        ):
            return False
        if match and match.exact:
            return True
        laughs_at_bad_news = self._message.mood < BAD_NEWS and LAUGHTER.search(candidate.text)
        return not laughs_at_bad_news and gist(candidate.text) != gist(self._message.text)

    def _weigh(self, candidate: Candidate, evidence: Evidence) -> Candidate:
        if candidate.match:
            rank = candidate.rank + self._ranker.odds("choice", evidence)
            # Someone who asks a question again wants its answer again.
            if candidate.match.home in (Home.TAUGHT, Home.CORPUS) and candidate.confidence > 0.5:
                return replace(candidate, rank=rank)
        else:
            rank = self._ranker.odds("draft", evidence)
            candidate = replace(candidate, confidence=probability(rank))
        repeats = gist(window(self._spoken(candidate))) in self._said
        return replace(candidate, rank=rank - _REPEAT * repeats)

    def _age(self, text: str) -> int:
        return self._said.get(gist(window(text)), len(self._turns))

    def _spoken(self, candidate: Candidate) -> str:
        text, match = candidate.text, candidate.match
        if match is None or match.home is Home.STARTER:
            text = text.replace(NAME_SLOT, self._name)
        elif window(match.entry.prompt) == self._message.text:
            return text
        return in_script(text, self.language)

    def _fallback(self) -> str:
        stock = fallbacks(self._message, self._before, self.language[:2])
        texts = [in_script(text, self.language) for text in stock]
        self._chance.shuffle(texts)
        is_rejected = self._setting.is_rejected or (lambda _: False)
        usable = [
            text for text in texts if not (self._gate.blocklist.blocks(text) or is_rejected(text))
        ]
        return max(usable, key=self._age, default="…")
