"""The indexes of the chats that have been active lately, kept in step with the database."""

import time
from collections import OrderedDict
from dataclasses import replace

from bot.chat_pairs import UNREAD, ChatPairs, indexing_batches
from bot.model_threads import ModelThreads
from nlp.knowledge import Models
from storage.store import Store
from storage.values import Change, Revision

_MOST_CHATS, _MOST_PAIRS = 500, 40_000
# A chat this large takes long to load, so it stays for as long as it is in use.
_LARGE, _IN_USE_SECONDS = 200, 3600


class ChatCache:
    def __init__(self, store: Store, models: Models, threads: ModelThreads) -> None:
        self._store, self._models, self._threads = store, models, threads
        self._chats: OrderedDict[str, ChatPairs] = OrderedDict()  # the longest quiet first

    async def get(self, chat: str, revision: Revision) -> ChatPairs:
        held = self._chats.get(chat)
        if held is None or held.revision.restore != revision.restore:
            held = self._chats[chat] = ChatPairs(self._models, replace(revision, in_chat=UNREAD))
            self._make_room()
        held.last_used = time.monotonic()
        self._chats.move_to_end(chat)
        async with held.changing:
            # The message that asks may itself have taught a pair since its revision was read.
            if held.revision.in_chat < revision.in_chat:
                await self._catch_up(chat, held)
                held.revision = revision
        return held

    async def apply(self, chat: str, change: Change) -> None:
        """Spares asking the database again, unless something else has changed the chat too."""
        if not (held := self._chats.get(chat)):
            return
        async with held.changing:
            if held.revision.in_chat == change.revision_before:
                await self._threads.collect(held.removals(change.removed))
                await self._threads.collect(map(held.add, indexing_batches(change.added)))
                held.revision = replace(held.revision, in_chat=change.revision)

    def doubt(self, chat: str) -> None:
        """Its pairs are compared with the database at its next message."""
        if held := self._chats.get(chat):
            held.revision = replace(held.revision, in_chat=UNREAD)

    async def _catch_up(self, chat: str, held: ChatPairs) -> None:
        """A stored pair never changes its words, so its id tells whether it is held."""
        ids = set(await self._store.pairs.ids_of_chat(chat))
        if gone := held.by_id.keys() - ids:
            await self._threads.collect(held.removals(gone))
        if new := ids - held.by_id.keys():
            async for page in self._store.pairs.pages(sorted(new)):
                await self._threads.collect(map(held.add, indexing_batches(page)))
            self._make_room()

    def _make_room(self) -> None:
        pairs, now = sum(len(held.by_id) for held in self._chats.values()), time.monotonic()
        for chat, held in list(self._chats.items())[:-1]:
            size, has_too_many_chats = len(held.by_id), len(self._chats) > _MOST_CHATS
            if not (has_too_many_chats or pairs > _MOST_PAIRS):
                return
            is_idle = now - held.last_used > _IN_USE_SECONDS
            if is_idle or (has_too_many_chats and size < _LARGE):
                del self._chats[chat]
                pairs -= size
