"""The record of erasures. It is a file of its own, so that it outlives a restored database."""

import json
import os
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from storage.errors import StorageError


@dataclass(frozen=True, slots=True)
class Erasure:
    person: int
    chat: int | None  # None erases the person everywhere
    kept: int  # the level of consent that remains
    at: float


def read_ledger(path: Path) -> list[Erasure]:
    entries = []
    for line in path.read_bytes().splitlines() if path.exists() else []:
        # A line cut short by a crash is an erasure that was never confirmed.
        with suppress(ValueError):
            entries.append(Erasure(**json.loads(line)))
    return entries


def append_to_ledger(path: Path, entries: list[Erasure]) -> None:
    try:
        with path.open("a", encoding="ascii") as file:
            file.writelines("\n" + json.dumps(asdict(entry)) for entry in entries)
            file.flush()
            os.fsync(file.fileno())
    except OSError as error:
        raise StorageError(f"Cannot write {path}: {error.strerror}. Check the disk.") from error
