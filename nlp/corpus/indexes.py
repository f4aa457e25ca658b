"""The indexes of the corpus files and the starter, under the home folder's cache."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from nlp import starter
from nlp.answers.titles import titled
from nlp.corpus.sources import Source, SourceKind, sources
from nlp.encoder.reading import Reader
from nlp.files import remove_folder
from nlp.index.disk import LAYOUT, DiskIndex, open_index
from nlp.index.entry import Entry
from nlp.knowledge import Models
from nlp.progress import track
from nlp.reply import Origin

_MOST_SCANNED = 100_000  # pairs; a larger dialog corpus is searched by words alone


def index_source(home: Path, source: Source, models: Models) -> DiskIndex:
    is_answers = source.kind is SourceKind.ANSWERS

    def entries() -> Iterator[Entry]:
        found = _answers(source) if is_answers else _dialog_lines(source)
        return track("Indexing", found, source.pairs)

    is_scanned = is_answers or source.pairs <= _MOST_SCANNED
    return open_index(
        Origin.FILE if is_answers else Origin.CORPUS,
        _folder_of(home, source, models),
        entries,
        _reader(source, models) if is_scanned else None,
    )


def index_starter(home: Path, language: str, models: Models) -> DiskIndex:
    def entries() -> Iterator[Entry]:
        for situation in starter.each_situation(language):
            yield from situation.entries()

    folder = _folder(home, starter.fingerprint(language), models.encoder)
    return open_index(Origin.STARTER, folder, entries, models.encoder)


def is_indexed(home: Path, with_starter: bool, models: Models) -> bool:
    return all(folder.exists() for folder in _wanted(home, with_starter, models))


def index_all(home: Path, with_starter: bool, models: Models) -> None:
    sweep_indexes(home, models)
    for source in sources(home):
        index_source(home, source, models)
    for language in starter.LANGUAGES if with_starter else ():
        index_starter(home, language, models)


def sweep_indexes(home: Path, models: Models) -> None:
    """Delete the indexes of removed sources and of earlier versions."""
    kept = _wanted(home, True, models)
    for folder in (home / "cache" / "index").glob("[0-9a-f]*"):
        if folder.is_dir() and folder not in kept:
            remove_folder(folder)


def _dialog_lines(source: Source) -> Iterator[Entry]:
    for turns in source.dialogs():
        for place in range(1, len(turns)):
            yield Entry(turns[place - 1], turns[place : place + 1], turns[: place - 1][-1:])


def _answers(source: Source) -> Iterator[Entry]:
    bodies: defaultdict[str, dict[str, None]] = defaultdict(dict)
    for question, body in source.each_pair():
        bodies[question][body] = None
    return titled(Entry(question, tuple(its_bodies)) for question, its_bodies in bodies.items())


def _wanted(home: Path, with_starter: bool, models: Models) -> set[Path]:
    languages = starter.LANGUAGES if with_starter else ()
    folders = {_folder(home, starter.fingerprint(each), models.encoder) for each in languages}
    return folders | {_folder_of(home, source, models) for source in sources(home)}


def _reader(source: Source, models: Models) -> Reader:
    return models.embedder if source.kind is SourceKind.ANSWERS else models.encoder


def _folder_of(home: Path, source: Source, models: Models) -> Path:
    return _folder(home, source.fingerprint, _reader(source, models))


def _folder(home: Path, content: str, reader: Reader) -> Path:
    made_with = f"{LAYOUT} {reader.fingerprint} {content}"
    return home / "cache" / "index" / hashlib.sha256(made_with.encode()).hexdigest()[:16]
