"""An index on disk, for what is not personal. It is built when it is missing or damaged."""

import json
from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from importlib.metadata import version
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import tantivy
from filelock import FileLock

from nlp.encoder.reading import Reader
from nlp.files import staged_folder
from nlp.index.entry import Entry, Vectors
from nlp.index.lines import Lines
from nlp.reply import Origin
from nlp.text.segment import words
from nlp.text.window import window

LAYOUT = f"5 {version('tantivy')}"  # raise it whenever the files or the terms change
_MOST_POSTINGS = 30_000  # of a search's terms together; the commonest are left out
_MISSING_OR_DAMAGED = (OSError, ValueError, EOFError)


class DiskIndex:
    def __init__(self, origin: Origin, folder: Path) -> None:
        self.origin = origin
        index = tantivy.Index.open(str(folder / "words"))
        index.config_reader("manual")
        self._schema, self._searcher = index.schema, index.searcher()
        self._entries = Lines(folder / "entries.jsonl", folder / "starts.npy")
        self.vectors = None
        if (folder / "vectors.npy").exists():
            self.vectors = Vectors._make(
                np.asarray(np.load(folder / f"{name}.npy", mmap_mode="r"))
                for name in Vectors._fields
            )

    def __len__(self) -> int:
        return self._searcher.num_docs

    def entry(self, row: int) -> Entry:
        prompt, *rest = self._line(row)
        return Entry(prompt, *(self._line(rest[0])[1:] if isinstance(rest[0], int) else rest))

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


def open_index(
    origin: Origin, folder: Path, entries: Callable[[], Iterable[Entry]], reader: Reader | None
) -> DiskIndex:
    """Without a reader, the index has no vectors."""
    with suppress(*_MISSING_OR_DAMAGED):
        return DiskIndex(origin, folder)
    with FileLock(folder.with_suffix(".lock")):
        with suppress(*_MISSING_OR_DAMAGED):  # another process may have built it meanwhile
            return DiskIndex(origin, folder)
        with staged_folder(folder) as stage:
            _build(stage, iter(entries()), reader)
    return DiskIndex(origin, folder)


def _build(folder: Path, entries: Iterator[Entry], reader: Reader | None) -> None:
    schema = tantivy.SchemaBuilder()
    schema.add_text_field("terms", tokenizer_name="whitespace", index_option="freq")
    schema.add_integer_field("row", fast=True)
    (folder / "words").mkdir()
    budget = 15_000_000 if reader else 64_000_000  # a small one may be built inside the bot
    writer = tantivy.Index(schema.build(), str(folder / "words")).writer(budget, 1)
    encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode
    starts, parts = array("q", [0]), []
    last_whole, its_row = Entry("", ()), 0
    with (folder / "entries.jsonl").open("wb") as file:
        while chunk := list(islice(entries, 512)):
            if reader:
                readings = reader.read([entry.prompt for entry in chunk])
                cut = [reading.words for reading in readings]
                parts.append(Vectors.of(chunk, readings, reader.width))
            else:
                cut = [words(window(entry.prompt)) for entry in chunk]
            for entry, its_words in zip(chunk, cut, strict=True):
                document = tantivy.Document()
                document.add_text("terms", " ".join(entry.index_terms(its_words)))
                document.add_integer("row", row := len(starts) - 1)
                writer.add_document(document)
                if entry[1:] != last_whole[1:]:
                    last_whole, its_row = entry, row
                line = encode(_trimmed(entry) if row == its_row else (entry.prompt, its_row))
                starts.append(starts[-1] + file.write(line.encode() + b"\n"))
    writer.commit()
    writer.wait_merging_threads()
    np.save(folder / "starts.npy", starts)
    for name, columns in zip(Vectors._fields, zip(*parts, strict=True), strict=False):
        np.save(folder / f"{name}.npy", np.concatenate(columns))


def _trimmed(entry: Entry) -> list[Any]:
    """Without the last fields that have their defaults, which millions of lines would repeat."""
    fields = list(entry)
    while not fields[-1]:
        fields.pop()
    return fields
