"""What an admin does with the corpus. Each function gives values, for any interface to present."""

import asyncio
from collections.abc import Callable, Iterator
from itertools import chain, pairwise
from pathlib import Path
from typing import NamedTuple

from nlp import starter
from nlp.corpus import sources
from nlp.corpus.database import has_store, store_of
from nlp.errors import NlpError
from nlp.reply import PairId
from nlp.settings import Settings
from nlp.talk.grammar import moves
from nlp.text.normalize import converter
from storage.staging import recover


class ListedSource(NamedTuple):
    origin: str  # the path that it was read from
    pairs: int
    kind: sources.SourceKind | None  # None for a chat export, which is personal
    shared: int = 0  # pairs of a chat export that may leave their chat


class ListedPair(NamedTuple):
    id: PairId
    source: str
    prompt: str
    reply: str


async def list_sources(settings: Settings) -> list[ListedSource]:
    recover(settings.home)
    found = [ListedSource(s.origin, s.pairs, s.kind) for s in sources.sources(settings.home)]
    if has_store(settings):
        async with store_of(settings) as store:
            exports = await store.imports.all()
        found += [ListedSource(each.origin, each.pairs, None, each.shared) for each in exports]
    return found


async def remove_source(settings: Settings, name: str) -> str:
    """Remove the source of that name or path, and give its path."""
    origins = [source.origin for source in await list_sources(settings)]
    found = [origin for origin in origins if Path(origin).name == name]
    if len(found) != 1:
        paths = {str(Path(name, inside).resolve()) for inside in ("", "result.json")}
        found = [origin for origin in origins if origin in paths] or found
    if not found:
        raise NlpError(f"No source is called {name}. See their names with myna corpus list.")
    if len(found) > 1:
        raise NlpError(f"Several sources are called {name}. Give the path: {' or '.join(found)}.")
    files = {source.origin: source for source in sources.sources(settings.home)}
    if source := files.get(found[0]):
        await asyncio.to_thread(_remove_file, settings.home, source)
    else:
        async with store_of(settings) as store:
            await store.imports.remove(found[0])
    return found[0]


def _remove_file(home: Path, source: sources.Source) -> None:
    from nlp.corpus.indexes import sweep_indexes
    from nlp.knowledge import load_models

    sources.remove(home, source)
    sweep_indexes(home, load_models())


async def export(settings: Settings) -> Iterator[ListedPair]:
    """Every pair that the bot may say to anyone, but for the starter's."""
    released = await _of_release(settings)
    return _undropped(settings, chain(_of_files(settings), released))


async def search(settings: Settings, text: str) -> Iterator[ListedPair]:
    """Pairs that hold the text, whatever its case or Chinese script."""
    # Respelling the one text is far cheaper than normalising millions of lines.
    spellings = {text, *(converter(way).convert(text) for way in ("t2s", "s2t", "s2tw"))}
    needles = {spelling.casefold() for spelling in spellings}

    def matches(*turns: str) -> bool:
        return any(map("\0".join(turns).casefold().__contains__, needles))

    released = [pair for pair in await _of_release(settings) if matches(pair.prompt, pair.reply)]
    everything = chain(_of_files(settings, matches), released, _of_starter(settings, matches))
    return _undropped(settings, everything)


async def drop(settings: Settings, id_: PairId) -> None:
    if id_.row is None:
        pairs = (p for p in chain(_of_starter(settings), _of_files(settings)) if p.id == id_)
        if pair := await asyncio.to_thread(next, pairs, None):
            sources.drop(settings.home, id_, pair.reply)
            return
    elif has_store(settings):
        async with store_of(settings) as store:
            if await store.pairs.drop(id_.row):
                return
    raise NlpError(f"No pair has the id {id_}. Find ids with myna corpus search TEXT.")


def _always(*_: str) -> bool:
    return True


def _undropped(settings: Settings, pairs: Iterator[ListedPair]) -> Iterator[ListedPair]:
    dropped = sources.dropped(settings.home)
    return (pair for pair in pairs if str(pair.id) not in dropped)


def _of_files(settings: Settings, matches: Callable[..., bool] = _always) -> Iterator[ListedPair]:
    for source in sources.sources(settings.home):
        for turns in source.dialogs():
            if matches(*turns):
                for prompt, reply in pairwise(turns):
                    if matches(prompt, reply):
                        yield ListedPair(PairId.of_text(prompt, reply), source.name, prompt, reply)


async def _of_release(settings: Settings) -> list[ListedPair]:
    if not has_store(settings):
        return []
    async with store_of(settings) as store:
        live = await store.releases.live()
        pairs = await store.pairs.of_release(live.id) if live else []
    return [ListedPair(PairId(pair.id), "chats", pair.prompt, pair.reply) for pair in pairs]


def _of_starter(settings: Settings, matches: Callable[..., bool] = _always) -> Iterator[ListedPair]:
    """Each reply once, under the first of its phrasings that matches."""
    if not settings.replies.starter:
        return
    for situation in starter.situations():
        parts: list[starter.Situation | starter.FollowUp] = [situation, *situation.follow_ups]
        for part in parts:
            for reply in part.replies:
                if prompt := next((p for p in part.prompts if matches(p, reply)), None):
                    yield ListedPair(PairId.of_text(situation.key, reply), "starter", prompt, reply)
    for move in moves().values():
        for line in [] if move.has_slot else move.zh + move.en:
            if matches(line):
                yield ListedPair(move.pair_ids[line], "starter", move.when, line)
