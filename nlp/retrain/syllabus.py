"""What a base model trains on: how much of each corpus file and of the starter, and how often."""

import math
import random
import zlib
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import cycle, islice

from nlp.corpus.sources import Source, dropped, pair_id, sources
from nlp.retrain.material import sample
from nlp.seq2seq.exchange import Exchange
from nlp.seq2seq.starter import starter_exchanges
from nlp.settings import Settings
from nlp.text.vocabulary import OTHER_VOICE, OWN_VOICE

_IN_OTHER_VOICE = 0.3  # that voice scores replies, so it must hear the files too
_WITH_CONTEXT = 0.5  # a conversation's first message has none
_FEWEST_TO_SPLIT, _HELD_OUT = 500, 2_000  # pairs of one file
_SMALL_FILE = 250  # pairs; a smaller file is repeated up to this, to be heard among the rest
_REHEARSED = 1_500  # in a pass, the fewest pairs of the starter, and of files learned before
_STARTER_FROM_SCRATCH = 10_000
_ENOUGH = 1_000_000  # pairs to train on; a smaller corpus gets more passes


@dataclass(frozen=True, slots=True)
class Part:
    source: Source
    pairs: int  # to train on: fewer than the file holds if sampled, and more if repeated
    is_new: bool


@dataclass(frozen=True, slots=True)
class Syllabus:
    parts: list[Part]
    starter: int  # pairs of it to train on
    passes: float  # over the new files; the numbers of pairs include them
    dropped: dict[str, str]
    from_scratch: bool

    @classmethod
    def plan(
        cls, settings: Settings, learned: Collection[str], from_scratch: bool, most: float
    ) -> "Syllabus":
        """New files whole, unless that makes more than most pairs. Learned ones are rehearsed."""
        files = sources(settings.home)
        new = [source for source in files if source.fingerprint not in learned] or files
        new_pairs = sum(source.pairs for source in new)
        old_pairs = sum(source.pairs for source in files) - new_pairs
        rehearsed, starter = min(old_pairs, max(_REHEARSED, new_pairs)), 0
        if settings.replies.starter:
            fewest = _STARTER_FROM_SCRATCH if from_scratch else _REHEARSED
            starter = max(fewest, new_pairs // 8) if files else len(starter_exchanges())
        total = max(1, new_pairs + rehearsed + starter)
        passes = min(most / total, 8 if from_scratch else 4, max(1, round(_ENOUGH / total)))

        def part(source: Source) -> Part:
            wanted = source.pairs if source in new else source.pairs * rehearsed / old_pairs
            return Part(source, math.ceil(max(_SMALL_FILE, wanted) * passes), source in new)

        parts = list(map(part, files))
        return cls(parts, math.ceil(starter * passes), passes, dropped(settings.home), from_scratch)

    @property
    def pairs(self) -> int:
        return self.starter + sum(part.pairs for part in self.parts)

    def exchanges(self) -> Iterator[Exchange]:
        """Streamed, and the same every time."""
        chance = random.Random(0).random

        def voice() -> int:
            return OTHER_VOICE if chance() < _IN_OTHER_VOICE else OWN_VOICE

        for part in self.parts:
            for before, prompt, reply in self._pairs(_trained_dialogs(part)):
                yield Exchange(prompt, reply, before if chance() < _WITH_CONTEXT else "", voice())
        gone = set(self.dropped.values())
        small_talk = sample(starter_exchanges(), self.starter) if self.starter else []
        for each in islice(cycle(small_talk), self.starter):
            if each.reply not in gone:
                its_voice = voice() if self.from_scratch else OWN_VOICE
                yield Exchange(each.prompt, each.reply, each.before, its_voice)

    def held_out(self) -> list[Exchange]:
        """Whole dialogs of the new files, which no base model ever trains on."""
        files = (part.source for part in self.parts if part.is_new)
        dialogs = (turns for file in files for turns in file.dialogs() if _is_held_out(turns, file))
        return [Exchange(prompt, reply) for _, prompt, reply in self._pairs(dialogs)]

    def _pairs(self, dialogs: Iterator[list[str]]) -> Iterator[tuple[str, str, str]]:
        gone = set(self.dropped.values())
        for turns in dialogs:
            for before, prompt, reply in zip(["", *turns], turns, turns[1:], strict=False):
                if reply not in gone or pair_id(prompt, reply) not in self.dropped:
                    yield before, prompt, reply


def _trained_dialogs(part: Part) -> Iterator[list[str]]:
    """Spread evenly over the file, however few or many are wanted."""
    owed = 0.0
    for turns in part.source.dialogs():
        if not _is_held_out(turns, part.source):
            owed += part.pairs / part.source.pairs
            while owed > 0:
                owed -= 1
                yield turns


def _is_held_out(turns: list[str], source: Source) -> bool:
    if source.pairs < _FEWEST_TO_SPLIT:
        return False
    return zlib.crc32("\n".join(turns).encode()) % max(20, source.pairs // _HELD_OUT) == 0
