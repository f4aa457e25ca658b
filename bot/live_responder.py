"""The responder in service, kept up to date with the corpus and the live release.

What was withdrawn goes at once. What is new is loaded while the other chats go on.
"""

import asyncio
import logging
from dataclasses import replace
from functools import partial

from bot.chat_pairs import indexing_batches
from bot.model_threads import ModelThreads
from bot.skills import log_failure
from nlp.corpus.published import Published, load_knowledge, talk_entry
from nlp.corpus.sources import corpus_stamp, dropped
from nlp.errors import NlpError
from nlp.index.entry import Entry
from nlp.index.memory import MemoryIndex
from nlp.knowledge import Knowledge, Models
from nlp.reply import Origin
from nlp.responder import Responder
from nlp.settings import Settings
from storage.store import Store
from storage.values import Pair, Release, Revision

_PATIENCE = 1.0  # seconds that the message which notices a change waits for what is new
_MOST_REMOVED = 200  # pairs; with more gone, the shared index is begun afresh
_SECONDS_TO_RETRY = 10
_log = logging.getLogger("myna")


class LiveResponder:
    responder: Responder

    def __init__(
        self, settings: Settings, store: Store, models: Models, threads: ModelThreads
    ) -> None:
        self._settings, self._store, self._models, self._threads = settings, store, models, threads
        self._revision, self._stamp = Revision(-1, 0), 0
        self._knowledge = Knowledge(models.writer)  # without the shared pairs
        self._clear_shared()
        self._noticing = asyncio.Lock()
        self._loading: asyncio.Task[None] | None = None

    async def start(self, revision: Revision) -> None:
        self._revision, self._stamp = revision, corpus_stamp(self._settings.home)
        release = await self._store.releases.live()
        self._serve(await self._threads.run(partial(self._load_knowledge, release)))
        await self._add_shared(await self._shared_ids(release))

    async def refresh(self, revision: Revision) -> None:
        async with self._noticing:
            stamp, known = corpus_stamp(self._settings.home), self._revision
            is_restored = revision.restore != known.restore
            if not (is_restored or revision.release > known.release or stamp != self._stamp):
                return
            self.close()
            release = await self._store.releases.live()
            ids = await self._shared_ids(release)
            await self._withdraw(release, set() if is_restored else ids)
            self._revision, self._stamp = revision, stamp
            self._loading = loading = asyncio.create_task(self._load(release, ids))
        await asyncio.wait([loading], timeout=_PATIENCE)

    def close(self) -> None:
        if self._loading:
            self._loading.cancel()

    async def _shared_ids(self, release: Release | None) -> set[int]:
        return set(await self._store.pairs.ids_of_release(release.id)) if release else set()

    async def _withdraw(self, release: Release | None, kept: set[int]) -> None:
        gone = await self._threads.run(lambda: self._shared_entries.keys() - kept)
        if len(gone) > _MOST_REMOVED:
            self._clear_shared()
        else:
            index, entries = self._shared, self._shared_entries
            await self._threads.collect(map(index.remove, map(entries.pop, gone)))
        knowledge = replace(self._knowledge, dropped=dropped(self._settings.home))
        if knowledge.tuned_model != (release.model if release else None):
            knowledge = replace(knowledge, seq2seq=self._models.writer, tuned_model=None)
        self._serve(knowledge)

    async def _load(self, release: Release | None, ids: set[int]) -> None:
        try:
            try:
                knowledge = await self._threads.run_aside(partial(self._load_knowledge, release))
            except NlpError as error:
                _log.error("%s Until then the shipped model answers.", error)
                knowledge = await self._threads.run_aside(partial(self._load_knowledge, None))
            self._serve(knowledge)
            await self._add_shared(ids)
        except Exception as error:
            log_failure("Loading the corpus and the release stopped with", error)
            # Any of the files in service may be the one that was removed.
            self._serve(replace(self._knowledge, answers=(), dialogs=(), pair_lists=()))
            await asyncio.sleep(_SECONDS_TO_RETRY)
            self._stamp = -1  # so that the next message tries again

    def _load_knowledge(self, release: Release | None) -> Knowledge:
        # In the other modes the shipped seq2seq does all the writing.
        needs_its_model = self._settings.replies.mode == "generate"
        published = Published(release if needs_its_model else None)
        return load_knowledge(self._settings, published, self._models)

    async def _add_shared(self, ids: set[int]) -> None:
        index, entries = self._shared, self._shared_entries

        def add(pairs: list[Pair]) -> None:
            entries.update((pair.id, talk_entry(pair)) for pair in pairs)
            index.add([entries[pair.id] for pair in pairs])

        async for page in self._store.pairs.pages(sorted(ids - entries.keys())):
            await self._threads.collect(map(add, indexing_batches(page)))

    def _clear_shared(self) -> None:
        self._shared = MemoryIndex(Origin.SHARED, self._models.encoder)
        self._shared_entries: dict[int, Entry] = {}

    def _serve(self, knowledge: Knowledge) -> None:
        self._knowledge = knowledge
        with_shared = replace(knowledge, dialogs=[*knowledge.dialogs, self._shared])
        self.responder = Responder(self._settings.replies, self._models, with_shared)
