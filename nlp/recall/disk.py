"""Shelves for what is not personal. Each is an index under the cache folder, built when missing."""

import hashlib
import json
from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import tantivy

from nlp import starter
from nlp.corpus.sources import Source, sources
from nlp.files import remove_folder, staged_folder
from nlp.recall.lines import Lines
from nlp.recall.query import read, window
from nlp.recall.shelf import Entry, Home, Meanings
from nlp.sentiment.encoder import shipped_encoder
from nlp.text.segment import words

_LAYOUT = 4  # raise it whenever the files or the terms change
_MOST_SCANNED = 100_000
_MOST_POSTINGS = 30_000  # of a search's terms together; the commonest are left out
_MISSING_OR_DAMAGED = (OSError, ValueError, EOFError)


class DiskShelf:
    def __init__(self, home: Home, folder: Path) -> None:
        self.home = home
        index = tantivy.Index.open(str(folder / "words"))
        index.config_reader("manual")
        self._schema, self._searcher = index.schema, index.searcher()
        self._entries = Lines(folder / "entries.jsonl", folder / "starts.npy")
        self.meanings = None
        if (folder / "vectors.npy").exists():
            self.meanings = Meanings._make(
                np.asarray(np.load(folder / f"{name}.npy", mmap_mode="r"))
                for name in Meanings._fields
            )

    def entry(self, row: int) -> Entry:
        prompt, *rest = self._line(row)
        return Entry(prompt, *(self._line(rest[0])[1:] if len(rest) == 1 else rest))

    def _line(self, row: int) -> list[Any]:
        """A whole entry, or a prompt and the row that has the rest."""
        line: list[Any] = json.loads(self._entries[row])
        return line

    def search(self, some_terms: Sequence[str], most: int) -> list[int]:
        clauses: list[tuple[tantivy.Occur, tantivy.Query]] = []
        postings = 0
        for count, term in sorted((self._searcher.doc_freq("terms", t), t) for t in some_terms):
            if clauses and (postings := postings + count) > _MOST_POSTINGS:
                break
            if count:
                query = tantivy.Query.term_query(self._schema, "terms", term, "freq")
                clauses.append((tantivy.Occur.Should, query))
        if not clauses:
            return []
        hits = self._searcher.search(tantivy.Query.boolean_query(clauses), most, count=False).hits
        rows = self._searcher.fast_field_values("row", [address for _, address in hits])
        return [int(row or 0) for row in rows]


def index_source(home: Path, source: Source, show_progress: bool = False) -> DiskShelf:
    def entries() -> Iterator[Entry]:
        for turns in source.dialogs():
            for index in range(1, len(turns)):
                yield Entry(turns[index - 1], turns[index : index + 1], turns[: index - 1][-1:])

    def tracked() -> Iterable[Entry]:
        from rich.console import Console
        from rich.progress import track

        return track(
            entries(), "Indexing", source.pairs, console=Console(stderr=True), transient=True
        )

    folder, scanned = _folder(home, source.fingerprint), source.pairs <= _MOST_SCANNED
    return _open(Home.CORPUS, folder, tracked if show_progress else entries, scanned)


def index_starter(home: Path, language: str) -> DiskShelf:
    def entries() -> Iterator[Entry]:
        for situation in starter.each_situation(language):
            yield from starter_entries(situation)

    return _open(Home.STARTER, _folder(home, starter.fingerprint(language)), entries, scanned=True)


def is_indexed(home: Path, with_starter: bool) -> bool:
    return all(folder.exists() for folder in _wanted(home, with_starter))


def index_all(home: Path, with_starter: bool) -> None:
    sweep_indexes(home)
    for source in sources(home):
        index_source(home, source)
    for language in starter.LANGUAGES if with_starter else ():
        index_starter(home, language)


def starter_entries(situation: starter.Situation) -> Iterator[Entry]:
    for prompt in situation.prompts:
        yield Entry(prompt, situation.replies, key=situation.key)
    for follow_up in situation.follow_ups:
        for prompt in follow_up.prompts:
            yield Entry(
                prompt, follow_up.replies, situation.replies, situation.key, only_after=True
            )


def sweep_indexes(home: Path) -> None:
    """Delete the indexes of removed sources and of earlier versions."""
    kept = _wanted(home, with_starter=True)
    for folder in (home / "cache" / "index").glob("[0-9a-f]*"):
        if folder.is_dir() and folder not in kept:
            remove_folder(folder)


def _wanted(home: Path, with_starter: bool) -> set[Path]:
    contents = [source.fingerprint for source in sources(home)]
    contents += map(starter.fingerprint, starter.LANGUAGES if with_starter else ())
    return {_folder(home, content) for content in contents}


def _folder(home: Path, content: str) -> Path:
    library = tantivy.__version__  # type: ignore[attr-defined]
    made_with = f"{_LAYOUT} {library} {shipped_encoder().folder.fingerprint} {content}"
    return home / "cache" / "index" / hashlib.sha256(made_with.encode()).hexdigest()[:16]


def _open(
    home: Home, folder: Path, entries: Callable[[], Iterable[Entry]], scanned: bool
) -> DiskShelf:
    with suppress(*_MISSING_OR_DAMAGED):
        return DiskShelf(home, folder)
    from filelock import FileLock

    with FileLock(folder.with_suffix(".lock")):
        with suppress(*_MISSING_OR_DAMAGED):  # another process may have built it meanwhile
            return DiskShelf(home, folder)
        with staged_folder(folder) as stage:
            _build(stage, iter(entries()), scanned)
    return DiskShelf(home, folder)


def _build(folder: Path, entries: Iterator[Entry], scanned: bool) -> None:
    schema = tantivy.SchemaBuilder()
    schema.add_text_field("terms", tokenizer_name="whitespace", index_option="freq")
    schema.add_integer_field("row", fast=True)
    (folder / "words").mkdir()
    budget = 15_000_000 if scanned else 64_000_000  # a small shelf may be built inside the bot
    writer = tantivy.Index(schema.build(), str(folder / "words")).writer(budget, 1)
    encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode
    starts, parts = array("q", [0]), []
    last_whole, its_row = Entry("", ()), 0
    with (folder / "entries.jsonl").open("wb") as file:
        while chunk := list(islice(entries, 512)):
            if scanned:
                queries = read([entry.prompt for entry in chunk])
                cut = [query.words for query in queries]
                parts.append(Meanings.of(chunk, queries))
            else:
                cut = [words(window(entry.prompt)) for entry in chunk]
            for entry, its_words in zip(chunk, cut, strict=True):
                document = tantivy.Document()
                document.add_text("terms", " ".join(entry.index_terms(its_words)))
                document.add_integer("row", row := len(starts) - 1)
                writer.add_document(document)
                if entry[1:] != last_whole[1:]:
                    last_whole, its_row = entry, row
                line = encode(entry if row == its_row else (entry.prompt, its_row))
                starts.append(starts[-1] + file.write(line.encode() + b"\n"))
    writer.commit()
    writer.wait_merging_threads()
    np.save(folder / "starts.npy", starts)
    for name, columns in zip(Meanings._fields, zip(*parts, strict=True), strict=False):
        np.save(folder / f"{name}.npy", np.concatenate(columns))
