"""Everything that a home folder gives the responder to draw on."""

import asyncio
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from nlp.corpus.sources import dropped, sources
from nlp.models.folder import SHIPPED
from nlp.recall.disk import index_source, index_starter
from nlp.recall.memory import MemoryShelf
from nlp.recall.shelf import Entry, Home, Shelf
from nlp.seq2seq.model import KIND, Seq2Seq
from nlp.settings import Settings
from nlp.text.normalize import gist
from storage.settings import DATABASE, TUNED_MODELS
from storage.values import Pair, Release

if TYPE_CHECKING:
    from storage.store import Store

BASE_MODELS = Path("models", "base")
SHIPPED_SEQ2SEQ = SHIPPED / KIND


@dataclass(frozen=True, slots=True)
class Published:
    """A release with its pairs. The default is what Myna ships with."""

    release: Release | None = None
    pairs: Sequence[Pair] = ()

    @classmethod
    async def live(cls, store: "Store") -> "Published":
        release = await store.releases.live()
        return cls(release, await store.pairs.of_release(release.id)) if release else cls()

    @classmethod
    def read(cls, settings: Settings) -> "Published":
        """For callers without a store. Before the first retrain it needs no database or key."""
        if not all((settings.home / part).exists() for part in (DATABASE, TUNED_MODELS)):
            return cls()
        from storage.store import open_store

        async def load() -> Published:
            async with open_store(settings.home, settings.storage, gist) as store:
                return await cls.live(store)

        # In a thread of its own, since the caller may be inside an event loop.
        with ThreadPoolExecutor(1) as thread:
            return thread.submit(asyncio.run, load()).result()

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


class Knowledge:
    def __init__(self, settings: Settings, published: Published) -> None:
        self._home, self._with_starter = settings.home, settings.replies.starter
        self.tuned_model = published.tuned_model
        self.seq2seq = load_seq2seq(published.model_path(self._home))
        self.is_shipped = self.seq2seq.folder.path == SHIPPED_SEQ2SEQ
        self.dropped = dropped(self._home)
        self._shelves: list[Shelf] = [index_source(self._home, s) for s in sources(self._home)]
        if published.pairs:
            self._shelves.append(MemoryShelf(Home.SHARED, personal_entries(published.pairs)))
        self._starters: dict[str, Shelf] = {}

    def shelves(self, language: str) -> list[Shelf]:
        if not self._with_starter:
            return self._shelves
        if language not in self._starters:
            self._starters[language] = index_starter(self._home, language)
        return [*self._shelves, self._starters[language]]


@lru_cache(maxsize=1)
def load_seq2seq(path: Path) -> Seq2Seq:
    """A model's folder is never rewritten, so its path is enough to know it by."""
    return Seq2Seq(path)


def personal_entries(pairs: Sequence[Pair]) -> list[Entry]:
    return [Entry(pair.prompt, (pair.reply,), key=f"p{pair.id}") for pair in pairs]
