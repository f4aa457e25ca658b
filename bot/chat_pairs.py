"""One chat's lessons and talk, indexed in memory."""

from collections import defaultdict
from collections.abc import Collection, Sequence

from nlp.corpus.published import talk_entry
from nlp.index.entry import Entry
from nlp.index.memory import MemoryIndex
from nlp.knowledge import Models
from nlp.reply import Origin
from nlp.text.cues import has_command, has_link_or_handle
from storage.values import Pair, Revision


class ChatPairs:
    """Not safe to share between threads: the model service uses it in its one thread."""

    def __init__(self, models: Models) -> None:
        self.revision: Revision | None = None
        self.lessons = MemoryIndex(Origin.LESSON, models.embedder)
        self.talk = MemoryIndex(Origin.CHAT, models.encoder)
        self.by_id: dict[int, Pair] = {}
        self._entries: dict[int, Entry] = {}
        self._phrasings: defaultdict[int, set[int]] = defaultdict(set)  # by lesson

    def title_of(self, lesson: int) -> Pair:
        return self.by_id[min(self._phrasings[lesson])]

    def differences(self, pairs: Sequence[Pair]) -> tuple[list[Pair], list[int]]:
        """What to add and to remove, to hold just these. Reading prompts is the slow part."""
        wanted = set(pairs)
        removed = [id_ for id_, pair in self.by_id.items() if pair not in wanted]
        return [pair for pair in pairs if self.by_id.get(pair.id) != pair], removed

    def update(self, added: Sequence[Pair], removed: Collection[int] = ()) -> None:
        gone = [self.by_id.pop(id_) for id_ in removed if id_ in self.by_id]
        for pair in gone:
            self._unindex(pair)
            if pair.lesson:
                self._phrasings[pair.lesson].discard(pair.id)
        for pair in added:
            self.by_id[pair.id] = pair
            if pair.lesson:
                self._phrasings[pair.lesson].add(pair.id)
        talk = [pair for pair in added if not pair.lesson and is_plain_talk(pair.reply)]
        self._entries |= {pair.id: talk_entry(pair) for pair in talk}
        self.talk.add([self._entries[pair.id] for pair in talk])
        self._index_lessons({pair.lesson for pair in [*gone, *added] if pair.lesson})

    def _index_lessons(self, lessons: Collection[int]) -> None:
        """Whole, since a lesson's title may have changed."""
        entries = []
        for lesson in lessons:
            for pair in map(self.by_id.__getitem__, self._phrasings[lesson]):
                title = self.title_of(lesson).prompt
                entry = talk_entry(pair)._replace(title=title, is_literal=bool(pair.formatting))
                if self._entries.get(pair.id) != entry:
                    self._unindex(pair)
                    self._entries[pair.id] = entry
                    entries.append(entry)
            if not self._phrasings[lesson]:
                del self._phrasings[lesson]
        self.lessons.add(entries)

    def _unindex(self, pair: Pair) -> None:
        if entry := self._entries.pop(pair.id, None):
            (self.lessons if pair.lesson else self.talk).remove([entry])


def is_plain_talk(reply: str) -> bool:
    """What members said is repeated only if it can lead nobody anywhere, and set off no bot."""
    return not (has_link_or_handle(reply) or has_command(reply))
