"""The admin's corpus files, kept outside the database so that a long import locks nothing.

<home>/corpus/<n>/ holds source.json and dialogs.jsonl.gz. Every reply starts by importing
this module, so it must stay light.
"""

import gzip
import json
import shutil
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import asdict, dataclass, replace
from enum import StrEnum
from hashlib import blake2b
from itertools import islice, pairwise
from os import getpid, utime
from pathlib import Path

from filelock import FileLock

from nlp.errors import NlpError
from nlp.files import numbered_folders, remove_folder, staged_folder
from nlp.reply import PairId
from storage.staging import recover

FORMAT_VERSION = 2
TURNS_A_LINE = 50
MOST_ANSWERS = 100_000  # a larger file of pairs is a dump of chat, not a list that someone checked


class SourceKind(StrEnum):
    ANSWERS = "answers"  # questions and their answers, which the bot gives or offers
    DIALOG = "dialog"  # material for small talk


@dataclass(frozen=True, slots=True)
class Source:
    name: str
    folder: Path
    fingerprint: str
    pairs: int
    origin: str
    kind: SourceKind
    is_pair_list: bool  # no dialog in it has more than two turns

    def dialogs(self) -> Iterator[list[str]]:
        """Each two adjacent turns of a dialog are a pair."""
        with gzip.open(self.folder / "dialogs.jsonl.gz", "rt", encoding="utf-8") as lines:
            yield from map(json.loads, lines)

    def each_pair(self) -> Iterator[tuple[str, str]]:
        return (pair for turns in self.dialogs() for pair in pairwise(turns))


def _kind(pairs: int, is_pair_list: bool) -> SourceKind:
    return SourceKind.ANSWERS if is_pair_list and pairs <= MOST_ANSWERS else SourceKind.DIALOG


def sources(home: Path) -> list[Source]:
    """In the order added."""
    found = []
    for folder in numbered_folders(home / "corpus"):
        try:
            about = json.loads((folder / "source.json").read_bytes())
        except FileNotFoundError:  # being removed or replaced just now
            continue
        if (format_version := about.pop("format")) > FORMAT_VERSION:
            raise NlpError(f"{folder} was written by a newer Myna: upgrade Myna.")
        if format_version == 1:
            found.append(
                _upgraded(
                    Source(folder=folder, kind=SourceKind.DIALOG, is_pair_list=False, **about)
                )
            )
        else:
            found.append(Source(folder=folder, **about | {"kind": SourceKind(about["kind"])}))
    return found


def _upgraded(old: Source) -> Source:
    is_pair_list = all(len(turns) == 2 for turns in old.dialogs())
    source = replace(old, kind=_kind(old.pairs, is_pair_list), is_pair_list=is_pair_list)
    with suppress(OSError):  # a folder that cannot be written to is sorted at each start
        _describe(source)
    return source


def _describe(source: Source) -> None:
    about = {"format": FORMAT_VERSION, **asdict(source)}
    del about["folder"]
    draft = source.folder / f".source-{getpid()}.json"
    draft.write_text(json.dumps(about, indent=1), "utf-8")
    draft.replace(source.folder / "source.json")


def dropped(home: Path) -> dict[str, str]:
    """The reply of each pair that the admin dropped for good, by pair id."""
    path = home / "corpus" / "dropped.json"
    return dict(json.loads(path.read_bytes())) if path.exists() else {}


def corpus_stamp(home: Path) -> int:
    """Changes whenever the corpus does."""
    try:
        return (home / "corpus").stat().st_mtime_ns
    except FileNotFoundError:
        return 0


def drop(home: Path, id: PairId, reply: str) -> None:
    with _changing(home) as corpus:
        draft = corpus / ".dropped.json"
        draft.write_text(json.dumps(dropped(home) | {str(id): reply}, ensure_ascii=False), "utf-8")
        draft.replace(corpus / "dropped.json")


def remove(home: Path, source: Source) -> None:
    with _changing(home):
        remove_folder(source.folder)


class _Known(Exception):
    """Leaves the staging block without publishing it."""


def add(
    home: Path,
    origin: Path,
    dialogs: Iterable[Iterable[str]],
    prepare: Callable[[Source], object] = lambda _: None,
    kind: SourceKind | None = None,
) -> tuple[Source, bool]:
    """Store the dialogs in place of what came from origin before, or nothing if they raise.

    prepare runs before a running bot can see the source, so that the bot need not wait for it.
    Returns the source that holds them, and whether it is new.
    """
    with _changing(home) as corpus:
        known = sources(home)
        old = next((source for source in known if source.origin == str(origin)), None)
        number = int(known[-1].folder.name) + 1 if known else 1
        folder = old.folder if old else corpus / str(number)
        try:
            with staged_folder(folder) as stage:
                fingerprint, pairs, is_pair_list = _write(stage / "dialogs.jsonl.gz", dialogs)
                twin = next((s for s in known if s.fingerprint == fingerprint), None)
                if twin and kind in (None, twin.kind):
                    raise _Known
                kind = kind or _kind(pairs, is_pair_list)
                source = Source(
                    origin.name, stage, fingerprint, pairs, str(origin), kind, is_pair_list
                )
                _describe(source)
                prepare(source)
        except _Known:
            assert twin
            if old and old != twin:
                remove_folder(old.folder)
            return twin, False
        if twin and twin != old:  # the same content from another path, now of the other kind
            remove_folder(twin.folder)
        return replace(source, folder=folder), True


def _write(path: Path, dialogs: Iterable[Iterable[str]]) -> tuple[str, int, bool]:
    """Gives the content's fingerprint, its number of pairs, and whether they are all separate."""
    digest, pairs, lines = blake2b(digest_size=16), 0, 0
    encode = json.JSONEncoder(ensure_ascii=False).encode
    with gzip.open(path, "wb", compresslevel=1) as file:
        for turns in map(iter, dialogs):
            piece = list(islice(turns, TURNS_A_LINE))
            while len(piece) > 1:
                line = f"{encode(piece)}\n".encode()
                digest.update(line)
                file.write(line)
                pairs, lines = pairs + len(piece) - 1, lines + 1
                # Pieces overlap by one turn, so that no pair is lost at a cut.
                piece = [piece[-1], *islice(turns, TURNS_A_LINE - 1)]
    return digest.hexdigest(), pairs, pairs == lines


def corpus_lock(home: Path) -> AbstractContextManager[object]:
    return FileLock(home / "corpus.lock")


@contextmanager
def _changing(home: Path) -> Iterator[Path]:
    corpus = home / "corpus"
    recover(home)  # or finishing a killed restore would later undo this change
    corpus.mkdir(parents=True, exist_ok=True)
    with corpus_lock(home):
        for abandoned in corpus.glob(".staging-*"):
            shutil.rmtree(abandoned)
        yield corpus
        # The kernel's own stamps are too coarse to tell two quick changes apart.
        utime(corpus, ns=(time.time_ns(),) * 2)
