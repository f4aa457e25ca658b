"""The live release, and everything that a home folder gives the responder to draw on."""

import asyncio
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

from nlp.corpus.database import has_store, store_of
from nlp.corpus.indexes import index_source, index_starter
from nlp.corpus.sources import SourceKind, dropped, sources
from nlp.encoder.bilstm import Encoder
from nlp.index.entry import Entry, Index
from nlp.index.memory import MemoryIndex
from nlp.knowledge import Knowledge, Models
from nlp.reply import Origin
from nlp.seq2seq.model import SHIPPED_SEQ2SEQ, Seq2Seq
from nlp.settings import Settings
from storage.settings import TUNED_MODELS
from storage.staging import recover
from storage.values import Pair, Release

if TYPE_CHECKING:
    from storage.store import Store

BASE_MODELS = Path("models", "base")


@dataclass(frozen=True, slots=True)
class Published:
    """A release with its pairs. The default is what Myna ships with."""

    release: Release | None = None
    pairs: Sequence[Pair] = ()

    @classmethod
    async def live(cls, store: "Store") -> "Published":
        release = await store.releases.live()
        return cls(release, await store.pairs.of_release(release.id)) if release else cls()

    @property
    def tuned_model(self) -> str | None:
        return self.release.model if self.release else None

    @property
    def base(self) -> str:
        return self.release.base if self.release else ""

    def base_path(self, home: Path) -> Path:
        return home / BASE_MODELS / self.base if self.base else SHIPPED_SEQ2SEQ

    def model_path(self, home: Path) -> Path:
        return home / TUNED_MODELS / self.tuned_model if self.tuned_model else self.base_path(home)


def read_published(settings: Settings) -> Published:
    """For callers without a store. Before the first retrain it needs no database or key."""
    recover(settings.home)
    has_retrained = any((settings.home / each).exists() for each in (TUNED_MODELS, BASE_MODELS))
    if not (has_retrained and has_store(settings)):
        return Published()

    async def load() -> Published:
        async with store_of(settings) as store:
            return await Published.live(store)

    # In a thread of its own, since the caller may be inside an event loop.
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(asyncio.run, load()).result()


def load_knowledge(settings: Settings, published: Published, models: Models) -> Knowledge:
    home = settings.home
    indexes = {source: index_source(home, source, models) for source in sources(home)}
    answers = [index for source, index in indexes.items() if source.kind is SourceKind.ANSWERS]
    dialogs: list[Index] = [index for index in indexes.values() if index not in answers]
    if published.pairs:
        entries = list(map(talk_entry, published.pairs))
        dialogs.append(MemoryIndex(Origin.SHARED, models.encoder, entries))
    path = published.model_path(home)
    starter = cache(partial(index_starter, home, models=models))
    return Knowledge(
        models.writer if path == SHIPPED_SEQ2SEQ else _seq2seq(path, models.encoder),
        answers,
        dialogs,
        [index for source, index in indexes.items() if source.is_pair_list and index in dialogs],
        starter if settings.replies.starter else None,
        dropped(home),
        published.tuned_model,
    )


def talk_entry(pair: Pair) -> Entry:
    return Entry(pair.prompt, (pair.reply,), row=pair.id)


@lru_cache(maxsize=1)
def _seq2seq(path: Path, encoder: Encoder) -> Seq2Seq:
    """A model's folder is never rewritten, so its path is enough to know it by."""
    return Seq2Seq(path, encoder)
