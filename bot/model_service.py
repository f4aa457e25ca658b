"""The models behind the conversation: kept up to date, and run off the event loop."""

import asyncio
import logging
from collections import OrderedDict
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache, partial
from pathlib import Path
from typing import TypeVar

from bot.chat_pairs import ChatPairs
from nlp.corpus.published import Published, load_knowledge
from nlp.corpus.sources import corpus_stamp
from nlp.errors import NlpError
from nlp.knowledge import load_models
from nlp.responder import Responder
from nlp.sentiment.analyzer import Sentiment, SentimentAnalyzer, own_model
from nlp.settings import Settings
from storage.store import Store
from storage.values import Change, Pair, Revision

_CHATS_KEPT, _PAIRS_KEPT = 2_000, 40_000
_PAIRS_AT_ONCE = 32  # indexed in one go, so that other chats' replies come in between
_log = logging.getLogger("myna")
T = TypeVar("T")


class ModelService:
    responder: Responder

    def __init__(self, settings: Settings, store: Store) -> None:
        self._settings, self._store, self.models = settings, store, load_models()
        # One thread: the models hold the GIL for much of their time, and indexes need no locks.
        self._thread = ThreadPoolExecutor(1, "myna-models")
        self._loaded: tuple[int, int] | None = None  # the revision and the corpus's stamp
        self._serving: tuple[Published, int] | None = None
        self._loading = asyncio.Lock()
        self._chats: OrderedDict[str, ChatPairs] = OrderedDict()
        self._analyzer = lru_cache(maxsize=1)(self._load_analyzer)

    async def run(self, work: Callable[[], T]) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._thread, work)

    async def refresh(self, revision: int) -> None:
        """Take up a new release or corpus, or let go of what has been erased."""
        stamp = corpus_stamp(self._settings.home)
        async with self._loading:
            if self._loaded is None or revision > self._loaded[0] or stamp != self._loaded[1]:
                published = await Published.live(self._store)
                if (published, stamp) != self._serving:
                    self.responder = await self.run(lambda: self._load(published))
                self._loaded, self._serving = (revision, stamp), (published, stamp)

    async def pairs_of(self, chat: str, revision: Revision) -> ChatPairs:
        """Also brings the responder up to date."""
        await self.refresh(revision.everywhere)
        held = self._chats.get(chat) or ChatPairs(self.models)
        known = held.revision
        # The message that asks may itself have taught a pair since its revision was read.
        if not (
            known and known.everywhere == revision.everywhere and known.in_chat >= revision.in_chat
        ):
            self.forget_chat(chat)
            if (pairs := await self._store.pairs.of_chat(chat)) or held.by_id:
                await self._update(held, *await self.run(partial(held.differences, pairs)))
                self._make_room(len(pairs))
            held.revision, self._chats[chat] = revision, held
        self._chats.move_to_end(chat)
        if len(self._chats) > _CHATS_KEPT:
            self._chats.popitem(last=False)
        return held

    async def apply(self, chat: str, change: Change) -> None:
        """Spares reading the chat again, unless something else has changed it too."""
        held = self._chats.get(chat)
        if held and (before := held.revision) and before.in_chat == change.revision_before:
            held.revision = None
            await self._update(held, change.added, change.removed)
            held.revision = Revision(before.everywhere, change.revision)

    def forget_chat(self, chat: str) -> None:
        self._chats.pop(chat, None)

    async def sentiments(self, texts: Sequence[str]) -> list[Sentiment]:
        home = self._settings.home
        return await self.run(lambda: self._analyzer(own_model(home)).analyze(texts))

    def close(self) -> None:
        self._thread.shutdown()

    async def _update(self, held: ChatPairs, added: Sequence[Pair], removed: Sequence[int]) -> None:
        await self.run(partial(held.update, added[:_PAIRS_AT_ONCE], removed))
        for start in range(_PAIRS_AT_ONCE, len(added), _PAIRS_AT_ONCE):
            await self.run(partial(held.update, added[start : start + _PAIRS_AT_ONCE]))

    def _make_room(self, needed: int) -> None:
        """The chats that have been quiet longest go first. A small one never evicts a large one."""
        others = sum(len(each.by_id) for each in self._chats.values())
        largest = max((len(each.by_id) for each in self._chats.values()), default=0)
        while self._chats and others + needed > _PAIRS_KEPT + max(largest, needed):
            others -= len(self._chats.popitem(last=False)[1].by_id)

    def _load(self, published: Published) -> Responder:
        try:
            knowledge = load_knowledge(self._settings, published, self.models)
        except NlpError as error:
            if self._loaded is None:
                raise
            # The model in memory may hold erased words, so it cannot be the stand-in.
            _log.error("%s Until then the shipped model answers.", error)
            knowledge = load_knowledge(
                self._settings, Published(None, published.pairs), self.models
            )
        return Responder(self._settings.replies, self.models, knowledge)

    def _load_analyzer(self, _model: Path | None) -> SentimentAnalyzer:
        return SentimentAnalyzer.load(self._settings.home)
