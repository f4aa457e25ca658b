"""Adding a source to the corpus."""

import asyncio
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

from nlp.corpus import sources
from nlp.corpus.database import store_of
from nlp.corpus.indexes import index_source, sweep_indexes
from nlp.corpus.input_path import InputPath
from nlp.corpus.personal import Export
from nlp.knowledge import load_models
from nlp.progress import Progress
from nlp.settings import Settings
from storage.values import Level

_EXAMPLES = 3
_DIALOGS_AN_UPDATE = 200


@dataclass(frozen=True, slots=True)
class AddedFile:
    source: sources.Source
    is_new: bool  # False if the corpus held this content already
    has_replaced: bool
    formats: list[str]
    left_out: Counter[str]
    examples: list[tuple[str, str]]


@dataclass(frozen=True, slots=True)
class AddedExport:
    added: int
    removed: int  # pairs that an earlier import of the same path had added
    own_chat: int
    shared: int
    left_out: Counter[str]
    examples: list[tuple[str, str]]


async def add_files(
    settings: Settings, given: InputPath, kind: sources.SourceKind | None = None
) -> AddedFile:
    return await asyncio.to_thread(_add_files, settings, given, kind)


def _add_files(settings: Settings, given: InputPath, kind: sources.SourceKind | None) -> AddedFile:
    home, path, models = settings.home, given.path.resolve(), load_models()
    has_replaced = any(source.origin == str(path) for source in sources.sources(home))

    def index(source: sources.Source) -> None:
        index_source(home, source, models)

    source, is_new = sources.add(home, path, _with_progress(given), index, kind)
    sweep_indexes(home, models)
    examples = list(islice(source.each_pair(), _EXAMPLES))
    return AddedFile(source, is_new, has_replaced, list(given.formats), given.left_out, examples)


def _with_progress(given: InputPath) -> Iterator[Iterable[str]]:
    size = max(1, given.size())
    with Progress("Reading") as progress:
        for count, dialog in enumerate(given.dialogs()):
            if count % _DIALOGS_AN_UPDATE == 0:
                progress.update(given.bytes_read() / size)
            yield dialog


async def add_export(
    settings: Settings, export: Export, agreed: Collection[str], share: bool
) -> AddedExport:
    """agreed holds the people whose words may be learned."""
    found = await asyncio.to_thread(export.pairs, agreed, share)
    async with store_of(settings) as store:
        result = await store.imports.replace(str(export.file.path.resolve()), found)
    shared = sum(pair.level == Level.SHARE for pair in result.held)
    return AddedExport(
        result.added,
        result.removed,
        len(result.held) - shared,
        shared,
        export.file.left_out + result.left_out,
        [(pair.prompt, pair.reply) for pair in result.held[:_EXAMPLES] if result.added],
    )
