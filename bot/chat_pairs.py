"""One chat's lessons and talk, indexed in memory."""

import asyncio
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace

from bot.model_threads import in_batches
from nlp.corpus.published import talk_entry
from nlp.index.entry import Entry
from nlp.index.memory import MemoryIndex
from nlp.knowledge import Models
from nlp.reply import Origin
from nlp.text.cues import has_command, has_link_or_handle
from storage.values import Pair, Revision

UNREAD = -1  # in place of a chat's revision
# Bytes of prompts that take about two milliseconds to index. A lesson's are read by a transformer.
_BYTES_A_BATCH, _LESSON_FACTOR, _BYTES_A_PAIR = 1500, 12, 40


class ChatPairs:
    """Not safe to share between threads: only the thread for replies uses it."""

    def __init__(self, models: Models, revision: Revision) -> None:
        self.revision, self.last_used, self.changing = revision, 0.0, asyncio.Lock()
        self.lessons = MemoryIndex(Origin.LESSON, models.embedder)
        self.talk = MemoryIndex(Origin.CHAT, models.encoder)
        self.by_id: dict[int, Pair] = {}
        self._entries: dict[int, Entry] = {}
        self._phrasings: dict[int, list[int]] = {}  # by lesson; the first is its title

    def title_of(self, lesson: int) -> Pair:
        return self.by_id[self._phrasings[lesson][0]]

    def add(self, pairs: Sequence[Pair]) -> None:
        """Oldest first."""
        talk, phrasings = [], []
        for pair in (pair for pair in pairs if pair.id not in self.by_id):
            if lesson := pair.lesson:
                if lesson in self._phrasings:
                    pair = self._sharing_its_answer(pair, self.title_of(lesson))
                self._phrasings.setdefault(lesson, []).append(pair.id)
                phrasings.append(pair)
            elif is_plain_talk(pair.reply):
                talk.append(pair)
            self.by_id[pair.id] = pair
        self.talk.add(list(map(self._new_entry, talk)))
        self.lessons.add(list(map(self._new_entry, phrasings)))

    def removals(self, ids: Collection[int]) -> Iterator[None]:
        """One a step. A lesson's title goes last, or each phrasing would replace it in turn."""
        talk = {id_ for id_ in ids if id_ in self.by_id and not self.by_id[id_].lesson}
        yield from map(self._remove, [*sorted(talk), *sorted(set(ids) - talk, reverse=True)])

    def _remove(self, id_: int) -> None:
        if not (pair := self.by_id.pop(id_, None)):
            return
        if entry := self._entries.pop(id_, None):
            (self.lessons if pair.lesson else self.talk).remove(entry)
        if pair.lesson:
            others = self._phrasings[pair.lesson]
            was_title = others[0] == id_
            others.remove(id_)
            if not others:
                del self._phrasings[pair.lesson]
            for other in others if was_title else ():
                self.lessons.relabel(self._entries[other], self._new_entry(self.by_id[other]))

    def _new_entry(self, pair: Pair) -> Entry:
        entry = talk_entry(pair)
        if pair.lesson:
            title = self.title_of(pair.lesson).prompt
            entry = entry._replace(title=title, is_literal=bool(pair.formatting))
        self._entries[pair.id] = entry
        return entry

    @staticmethod
    def _sharing_its_answer(pair: Pair, title: Pair) -> Pair:
        """So that a long answer is in memory once, however many phrasings it has."""
        return replace(pair, reply=title.reply) if pair.reply == title.reply else pair


def indexing_batches(pairs: Iterable[Pair]) -> Iterator[list[Pair]]:
    def cost(pair: Pair) -> int:
        size = len(pair.prompt.encode(errors="replace"))
        return _BYTES_A_PAIR + size * (_LESSON_FACTOR if pair.lesson else 1)

    return in_batches(pairs, cost, _BYTES_A_BATCH)


def is_plain_talk(reply: str) -> bool:
    """What members said is repeated only if it can lead nobody anywhere, and set off no bot."""
    return not (has_link_or_handle(reply) or has_command(reply))
