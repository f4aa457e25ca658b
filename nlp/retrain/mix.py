"""What a base model trains on: how much of each corpus file and of the starter, and how often."""

import math
import random
import zlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import cycle, islice

from nlp.corpus.sources import Source, dropped, sources
from nlp.reply import PairId
from nlp.retrain.material import sample
from nlp.seq2seq.exchange import Exchange
from nlp.seq2seq.starter import starter_exchanges
from nlp.settings import Settings
from nlp.text.vocabulary import SCORING, WRITING

_FOR_SCORING = 0.3  # the share of pairs that teach scoring, and not writing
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
    done: float  # the share of it that earlier runs, cut short, have trained on


@dataclass(frozen=True, slots=True)
class TrainingMix:
    parts: list[Part]
    starter: int  # pairs of it to train on
    passes: float  # over the new files; the numbers of pairs include them
    dropped: dict[str, str]
    from_scratch: bool

    @classmethod
    def plan(
        cls, settings: Settings, learned: Mapping[str, float], from_scratch: bool, most: float
    ) -> "TrainingMix":
        """New files whole, unless that makes more than most pairs. Learned ones are rehearsed.

        learned holds the share of each file, by fingerprint, that the base has trained on.
        """
        files = sources(settings.home)
        new = [source for source in files if learned.get(source.fingerprint, 0) < 1] or files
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
            pairs = math.ceil(max(_SMALL_FILE, wanted) * passes)
            return Part(source, pairs, source in new, learned.get(source.fingerprint, 0))

        parts = list(map(part, files))
        return cls(parts, math.ceil(starter * passes), passes, dropped(settings.home), from_scratch)

    @property
    def pairs(self) -> int:
        return self.starter + sum(part.pairs for part in self.parts)

    def exchanges(self) -> Iterator[Exchange]:
        """Streamed, and the same every time."""
        chance = random.Random(0).random

        def task() -> int:
            return SCORING if chance() < _FOR_SCORING else WRITING

        for part in self.parts:
            for before, prompt, reply in self._pairs(_trained_dialogs(part)):
                yield Exchange(prompt, reply, before if chance() < _WITH_CONTEXT else "", task())
        gone = set(self.dropped.values())
        small_talk = sample(starter_exchanges(), self.starter) if self.starter else []
        for each in islice(cycle(small_talk), self.starter):
            if each.reply not in gone:
                its_task = task() if self.from_scratch else WRITING
                yield Exchange(each.prompt, each.reply, each.before, its_task)

    def held_out(self) -> list[Exchange]:
        """Whole dialogs of the new files, which no base model ever trains on."""
        files = (part.source for part in self.parts if part.is_new)
        dialogs = (turns for file in files for turns in file.dialogs() if _is_held_out(turns, file))
        return [Exchange(prompt, reply) for _, prompt, reply in self._pairs(dialogs)]

    def _pairs(self, dialogs: Iterator[list[str]]) -> Iterator[tuple[str, str, str]]:
        gone = set(self.dropped.values())
        for turns in dialogs:
            for before, prompt, reply in zip(["", *turns], turns, turns[1:], strict=False):
                if reply not in gone or str(PairId.of_text(prompt, reply)) not in self.dropped:
                    yield before, prompt, reply


def _trained_dialogs(part: Part) -> Iterator[list[str]]:
    """Spread evenly over the file, however few or many are wanted."""
    owed = -(part.done % 1)  # so that a run which goes on takes the dialogs in between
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
