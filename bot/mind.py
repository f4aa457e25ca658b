"""The models behind the conversation: kept up to date, and run off the event loop."""

import asyncio
import logging
from collections import OrderedDict
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import TypeVar

from nlp.corpus.sources import corpus_stamp
from nlp.errors import NlpError
from nlp.recall.memory import MemoryShelf
from nlp.recall.shelf import Home
from nlp.reply.choice import Setting
from nlp.reply.knowledge import Knowledge, Published, personal_entries
from nlp.reply.responder import Responder
from nlp.reply.values import Reply
from nlp.sentiment.analyzer import Sentiment, SentimentAnalyzer, own_model
from nlp.settings import Settings
from storage.store import Store
from storage.values import Kind, Pair

_CHATS_KEPT, _PAIRS_KEPT = 2_000, 40_000
_log = logging.getLogger("myna")
T = TypeVar("T")


class _ChatMemory:
    """What one chat has taught the bot or let it pick up."""

    def __init__(self) -> None:
        self.revision = -1
        self.shelves: dict[Home, MemoryShelf] = {}
        self.ids: set[int] = set()

    def add(self, pair: Pair) -> None:
        if pair.id not in self.ids:
            self._shelf(_home_of(pair)).add(personal_entries([pair]))
            self.ids.add(pair.id)

    def hold(self, pairs: Sequence[Pair]) -> None:
        for home in {*self.shelves, *map(_home_of, pairs)}:
            self._shelf(home).hold(personal_entries([p for p in pairs if _home_of(p) is home]))
        self.ids = {pair.id for pair in pairs}

    def _shelf(self, home: Home) -> MemoryShelf:
        return self.shelves.setdefault(home, MemoryShelf(home))


def _home_of(pair: Pair) -> Home:
    return Home.TAUGHT if pair.kind is Kind.TAUGHT else Home.CHAT


class Mind:
    responder: Responder

    def __init__(self, settings: Settings, store: Store) -> None:
        self._settings, self._store = settings, store
        # One thread: the models hold the GIL for most of their time, and shelves need no locks.
        self._thread = ThreadPoolExecutor(1, "myna-models")
        self._loaded: tuple[int, int] | None = None
        self._serving: tuple[Published, int] | None = None
        self._loading = asyncio.Lock()
        self._chats: OrderedDict[str, _ChatMemory] = OrderedDict()
        self._analyzer = lru_cache(maxsize=1)(self._load_analyzer)

    async def run(self, work: Callable[[], T]) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._thread, work)

    async def refresh(self, revision: int) -> None:
        """Take up a new release or corpus, or let go of what has been erased."""
        wanted = (revision, corpus_stamp(self._settings.home))
        async with self._loading:
            if self._loaded is None or revision > self._loaded[0] or wanted[1] != self._loaded[1]:
                published = await Published.live(self._store)
                # Most revisions change one chat's lessons and nothing else.
                if (published, wanted[1]) != self._serving:
                    self.responder = await self.run(lambda: self._load(published))
                self._loaded, self._serving = wanted, (published, wanted[1])

    async def reply(
        self, chat: str, revision: int, history: Sequence[str], setting: Setting
    ) -> tuple[Reply, str | None]:
        """The reply, and the tuned model in service when it was made."""
        await self.refresh(revision)
        memory, responder = await self._memory(chat, revision), self.responder
        reply = await self.run(
            lambda: responder.reply(history, replace(setting, shelves=[*memory.shelves.values()]))
        )
        return reply, responder.knowledge.tuned_model

    async def remember(self, chat: str, pair: Pair) -> None:
        if memory := self._chats.get(chat):
            await self.run(lambda: memory.add(pair))

    def forget_chat(self, chat: str) -> None:
        self._chats.pop(chat, None)

    async def sentiment(self, text: str) -> Sentiment:
        home = self._settings.home
        return await self.run(lambda: self._analyzer(own_model(home)).analyze([text])[0])

    def close(self) -> None:
        self._thread.shutdown()

    def _load(self, published: Published) -> Responder:
        try:
            knowledge = Knowledge(self._settings, published)
        except NlpError as error:
            if self._loaded is None:
                raise
            # The model in memory may hold erased words, so it cannot be the stand-in.
            _log.error("%s Until then the shipped model answers.", error)
            knowledge = Knowledge(self._settings, Published(None, published.pairs))
        return Responder(self._settings.replies, knowledge)

    def _load_analyzer(self, _model: Path | None) -> SentimentAnalyzer:
        return SentimentAnalyzer.load(self._settings.home)

    async def _memory(self, chat: str, revision: int) -> _ChatMemory:
        memory = self._chats.get(chat) or _ChatMemory()
        if memory.revision == revision:
            self._chats.move_to_end(chat)
            return memory
        self.forget_chat(chat)
        if (pairs := await self._store.pairs.of_chat(chat)) or memory.ids:
            await self.run(lambda: memory.hold(pairs))
            held = sum(len(each.ids) for each in self._chats.values()) + len(pairs)
            while self._chats and held > _PAIRS_KEPT:
                held -= len(self._chats.popitem(last=False)[1].ids)
        memory.revision, self._chats[chat] = revision, memory
        if len(self._chats) > _CHATS_KEPT:
            self._chats.popitem(last=False)
        return memory
