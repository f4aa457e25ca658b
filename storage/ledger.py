"""The record of erasures. It is a file of its own, so that it outlives a restored database."""

import hashlib
import json
import os
import secrets
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

from storage.errors import StorageError

_ID_BYTES = 7  # fits SQLite's signed integers


@dataclass(frozen=True, slots=True)
class Erasure:
    person: int
    chat: int | None  # None erases the person everywhere
    kept: int  # the level of consent that remains
    at: float
    id: int = field(default_factory=lambda: secrets.randbits(8 * _ID_BYTES))


@dataclass(frozen=True, slots=True)
class Move:
    """A group got a new id. Erasures go on naming it by its first one."""

    alias: int
    chat: int


@dataclass(frozen=True, slots=True)
class Ledger:
    erasures: list[Erasure]
    moves: list[Move]

    @property
    def entries(self) -> list[Erasure | Move]:
        return [*self.moves, *self.erasures]


def read_ledger(path: Path) -> Ledger:
    ledger = Ledger([], [])
    for line in path.read_bytes().splitlines() if path.exists() else []:
        # A line cut short by a crash is an erasure that was never confirmed.
        with suppress(ValueError):
            fields = json.loads(line)
            if "alias" in fields:
                ledger.moves.append(Move(**fields))
            else:
                ledger.erasures.append(Erasure(**{"id": _id_of(line)} | fields))
    return ledger


def _id_of(line: bytes) -> int:
    """For the entries of version 0.1, which have none."""
    return int.from_bytes(hashlib.sha256(line).digest()[:_ID_BYTES])


def append_to_ledger(path: Path, entries: Iterable[Erasure | Move]) -> None:
    try:
        with path.open("a", encoding="ascii") as file:
            file.writelines("\n" + json.dumps(asdict(entry)) for entry in entries)
            file.flush()
            os.fsync(file.fileno())
    except OSError as error:
        raise StorageError(f"Cannot write {path}: {error.strerror}. Check the disk.") from error
