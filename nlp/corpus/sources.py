"""The admin's corpus files, kept outside the database so that a long import locks nothing.

<home>/corpus/<n>/ holds source.json and dialogs.jsonl.gz. Every reply starts by importing
this module, so it must stay light.
"""

import gzip
import json
import shutil
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from hashlib import blake2b
from itertools import islice
from os import utime
from pathlib import Path

from nlp.errors import NlpError
from nlp.files import numbered_folders, remove_folder, staged_folder

FORMAT_VERSION = 1
TURNS_A_LINE = 50


@dataclass(frozen=True, slots=True)
class Source:
    name: str
    folder: Path
    fingerprint: str
    pairs: int
    origin: str = ""

    def dialogs(self) -> Iterator[list[str]]:
        """Each two adjacent turns of a dialog are a pair."""
        with gzip.open(self.folder / "dialogs.jsonl.gz", "rt", encoding="utf-8") as lines:
            yield from map(json.loads, lines)


def pair_id(prompt: str, reply: str) -> str:
    return blake2b(f"{prompt}\0{reply}".encode(errors="replace"), digest_size=5).hexdigest()


def sources(home: Path) -> list[Source]:
    """In the order added."""
    found = []
    for folder in numbered_folders(home / "corpus"):
        try:
            about = json.loads((folder / "source.json").read_bytes())
        except FileNotFoundError:  # being removed or replaced just now
            continue
        if about.pop("format") != FORMAT_VERSION:
            raise NlpError(f"{folder} was written by a newer Myna: upgrade Myna.")
        found.append(Source(folder=folder, **about))
    return found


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


def drop(home: Path, id: str, reply: str) -> None:
    with _changing(home) as corpus:
        draft = corpus / ".dropped.json"
        draft.write_text(json.dumps(dropped(home) | {id: reply}, ensure_ascii=False), "utf-8")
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
                fingerprint, pairs = _write(stage / "dialogs.jsonl.gz", dialogs)
                if twin := next((s for s in known if s.fingerprint == fingerprint), None):
                    raise _Known
                about = {"format": FORMAT_VERSION, "name": origin.name, "origin": str(origin)}
                about |= {"pairs": pairs, "fingerprint": fingerprint}
                (stage / "source.json").write_text(json.dumps(about, indent=1), "utf-8")
                prepare(Source(origin.name, stage, fingerprint, pairs, str(origin)))
        except _Known:
            assert twin
            if old and old != twin:
                remove_folder(old.folder)
            return twin, False
        return Source(origin.name, folder, fingerprint, pairs, str(origin)), True


def _write(path: Path, dialogs: Iterable[Iterable[str]]) -> tuple[str, int]:
    digest, pairs = blake2b(digest_size=16), 0
    encode = json.JSONEncoder(ensure_ascii=False).encode
    with gzip.open(path, "wb", compresslevel=1) as file:
        for turns in map(iter, dialogs):
            piece = list(islice(turns, TURNS_A_LINE))
            while len(piece) > 1:
                line = f"{encode(piece)}\n".encode()
                digest.update(line)
                file.write(line)
                pairs += len(piece) - 1
                # Pieces overlap by one turn, so that no pair is lost at a cut.
                piece = [piece[-1], *islice(turns, TURNS_A_LINE - 1)]
    return digest.hexdigest(), pairs


def corpus_lock(home: Path) -> AbstractContextManager[object]:
    from filelock import FileLock

    return FileLock(home / "corpus.lock")


@contextmanager
def _changing(home: Path) -> Iterator[Path]:
    corpus = home / "corpus"
    corpus.mkdir(parents=True, exist_ok=True)
    with corpus_lock(home):
        for abandoned in corpus.glob(".staging-*"):
            shutil.rmtree(abandoned)
        yield corpus
        # The kernel's own stamps are too coarse to tell two quick changes apart.
        utime(corpus, ns=(time.time_ns(),) * 2)
