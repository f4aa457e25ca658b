"""An index on disk, for what is not personal. It is built when it is missing or damaged."""

import json
from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from importlib.metadata import version
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from filelock import FileLock
from numpy.typing import NDArray
from pydantic_core import from_json

from nlp.encoder.reading import Reader
from nlp.files import staged_folder
from nlp.index.centres import Centres
from nlp.index.entry import Entry
from nlp.index.key_search import KeySearch, KeyWriter
from nlp.index.lines import Lines
from nlp.index.vectors import Vectors
from nlp.models.disk_rows import DiskRows
from nlp.reply import Origin
from nlp.text.segment import words
from nlp.text.window import window

if TYPE_CHECKING:
    from nlp.index.word_search import WordSearch

LAYOUT = f"7 {version('tantivy')}"  # raise it whenever the files or the terms change
_MISSING_OR_DAMAGED = (OSError, ValueError, EOFError)


class DiskIndex:
    def __init__(self, origin: Origin, folder: Path) -> None:
        self.origin = origin
        self._search = _search_in(folder, origin)
        self._entries = Lines(folder / "entries.jsonl", folder / "starts.npy")
        vectors, centres = _arrays(folder, Vectors._fields), _arrays(folder, Centres._fields)
        self.vectors = Vectors._make(vectors) if vectors else None
        if self.vectors and centres:  # which spare it every scan
            rows, width = vectors[0].shape
            offset = (path := folder / "vectors.npy").stat().st_size - rows * width
            self.vectors = self.vectors._replace(vectors=DiskRows(path, offset, width))
        self.centres = Centres._make(centres) if centres else None

    def __len__(self) -> int:
        return len(self._entries)

    def entry(self, row: int) -> Entry:
        prompt, *rest = self._line(row)
        return Entry(prompt, *(self._line(rest[0])[1:] if isinstance(rest[0], int) else rest))

    def _line(self, row: int) -> list[Any]:
        """A whole entry, or a prompt and the row that has the rest."""
        line: list[Any] = from_json(self._entries[row], cache_strings=False)
        return line

    def search(self, some_terms: Sequence[str], most: int) -> list[int]:
        return self._search.search(some_terms, most)


def _search_in(folder: Path, origin: Origin) -> "KeySearch | WordSearch":
    if origin is Origin.STARTER:
        return KeySearch(folder)
    from nlp.index.word_search import WordSearch

    return WordSearch(folder)


def _arrays(folder: Path, names: Sequence[str]) -> list[NDArray[Any]]:
    """All of them, or none if the index was built without."""
    if not (folder / f"{names[0]}.npy").exists():
        return []
    return [np.asarray(np.load(folder / f"{name}.npy", mmap_mode="r")) for name in names]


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
            _build(stage, origin, iter(entries()), reader)
    return DiskIndex(origin, folder)


def _build(folder: Path, origin: Origin, entries: Iterator[Entry], reader: Reader | None) -> None:
    from nlp.index.word_search import WordWriter

    writer = KeyWriter(folder) if origin is Origin.STARTER else WordWriter(folder)
    encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode
    starts, parts, situations = array("q", [0]), [], []
    last_whole, its_row = Entry("", ()), 0
    with (folder / "entries.jsonl").open("wb") as file:
        while chunk := list(islice(entries, 512)):
            if reader:
                readings = reader.read([entry.prompt for entry in chunk])
                cut = [reading.words for reading in readings]
                parts.append(Vectors.of(readings, [e.group for e in chunk], reader.width))
                situations += ["" if entry.only_after else entry.situation for entry in chunk]
            else:
                cut = [words(window(entry.prompt)) for entry in chunk]
            for entry, its_words in zip(chunk, cut, strict=True):
                writer.add(row := len(starts) - 1, entry.index_terms(its_words))
                if entry[1:] != last_whole[1:]:
                    last_whole, its_row = entry, row
                line = encode(_trimmed(entry) if row == its_row else (entry.prompt, its_row))
                starts.append(starts[-1] + file.write(line.encode() + b"\n"))
    writer.finish()
    np.save(folder / "starts.npy", starts)
    if parts:
        vectors = Vectors._make(map(np.concatenate, zip(*parts, strict=True)))
        centres = Centres.of(vectors, situations)._asdict() if any(situations) else {}
        for name, values in (vectors._asdict() | centres).items():
            np.save(folder / f"{name}.npy", values)


def _trimmed(entry: Entry) -> list[Any]:
    """Without the last fields that have their defaults, which millions of lines would repeat."""
    fields = list(entry)
    while not fields[-1]:
        fields.pop()
    return fields
