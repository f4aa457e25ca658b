"""The shared corpus: every pair that the bot may say to anyone, and its id."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from itertools import chain, pairwise
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from nlp import starter
from nlp.corpus import sources
from nlp.errors import NlpError
from nlp.settings import Settings
from nlp.text.normalize import converter, gist
from storage.settings import DATABASE
from storage.values import Import

if TYPE_CHECKING:
    from storage.store import Store

Result = TypeVar("Result")


class Listed(NamedTuple):
    id: str
    source: str
    prompt: str
    reply: str


def with_store(settings: Settings, work: Callable[["Store"], Awaitable[Result]]) -> Result:
    from storage.store import open_store

    async def run() -> Result:
        async with open_store(settings.home, settings.storage, gist) as store:
            return await work(store)

    return asyncio.run(run())


def has_store(settings: Settings) -> bool:
    """Looking must not make a database and a key for an admin who has neither."""
    return (settings.home / DATABASE).exists()


def imports(settings: Settings) -> list[Import]:
    return with_store(settings, lambda store: store.imports.all()) if has_store(settings) else []


def remove_source(settings: Settings, name: str) -> str:
    """Remove the source of that name or path, and give its path."""
    files = {source.origin: source for source in sources.sources(settings.home)}
    origins = [*files, *(export.origin for export in imports(settings))]
    found = [origin for origin in origins if Path(origin).name == name]
    if len(found) != 1:
        paths = {str(Path(name, inside).resolve()) for inside in ("", "result.json")}
        found = [origin for origin in origins if origin in paths] or found
    if not found:
        raise NlpError(f"No source is called {name}. See their names with myna corpus list.")
    if len(found) > 1:
        raise NlpError(f"Several sources are called {name}. Give the path: {' or '.join(found)}.")
    if source := files.get(found[0]):
        from nlp.recall.disk import sweep_indexes

        sources.remove(settings.home, source)
        sweep_indexes(settings.home)
    else:
        with_store(settings, lambda store: store.imports.remove(found[0]))
    return found[0]


def export(settings: Settings) -> Iterator[Listed]:
    return _undropped(settings, chain(_of_files(settings), _of_release(settings)))


def search(settings: Settings, text: str) -> Iterator[Listed]:
    """Pairs that hold the text, whatever its case or Chinese script."""
    # Respelling the one text is far cheaper than normalising millions of lines.
    spellings = {text, *(converter(way).convert(text) for way in ("t2s", "s2t", "s2tw"))}
    needles = {spelling.casefold() for spelling in spellings}

    def matches(*turns: str) -> bool:
        return any(map("\0".join(turns).casefold().__contains__, needles))

    released = (pair for pair in _of_release(settings) if matches(pair.prompt, pair.reply))
    everything = chain(_of_files(settings, matches), released, _of_starter(settings, matches))
    return _undropped(settings, everything)


def drop(settings: Settings, id_: str) -> None:
    id_ = id_.strip().lower()
    if id_.startswith("p"):
        found = id_[1:].isdecimal() and len(id_) < 19 and has_store(settings)
        if found and with_store(settings, lambda store: store.pairs.drop(int(id_[1:]))):
            return
    else:
        for pair in chain(_of_starter(settings), _of_files(settings)):
            if pair.id == id_:
                sources.drop(settings.home, id_, pair.reply)
                return
    raise NlpError(f"No pair has the id {id_}. Find ids with myna corpus search TEXT.")


def _always(*_: str) -> bool:
    return True


def _undropped(settings: Settings, pairs: Iterator[Listed]) -> Iterator[Listed]:
    dropped = sources.dropped(settings.home)
    return (pair for pair in pairs if pair.id not in dropped)


def _of_files(settings: Settings, matches: Callable[..., bool] = _always) -> Iterator[Listed]:
    for source in sources.sources(settings.home):
        for turns in source.dialogs():
            if matches(*turns):
                for prompt, reply in pairwise(turns):
                    if matches(prompt, reply):
                        yield Listed(sources.pair_id(prompt, reply), source.name, prompt, reply)


def _of_release(settings: Settings) -> Iterator[Listed]:
    async def released(store: "Store") -> list[Listed]:
        live = await store.releases.live()
        pairs = await store.pairs.of_release(live.id) if live else []
        return [Listed(f"p{pair.id}", "chats", pair.prompt, pair.reply) for pair in pairs]

    if has_store(settings):
        yield from with_store(settings, released)


def _of_starter(settings: Settings, matches: Callable[..., bool] = _always) -> Iterator[Listed]:
    """Each reply once, under the first of its phrasings that matches."""
    for situation in starter.situations() if settings.replies.starter else []:
        parts: list[starter.Situation | starter.FollowUp] = [situation, *situation.follow_ups]
        for part in parts:
            for reply in part.replies:
                if prompt := next((p for p in part.prompts if matches(p, reply)), None):
                    yield Listed(sources.pair_id(situation.key, reply), "starter", prompt, reply)
