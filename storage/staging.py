"""Scratch folders for backups and restores, and clearing up after one that was killed.

A restore takes effect at the moment its database replaces the old one. That database names the
scratch folder, so whoever finds the folder later knows whether to finish the job or discard it.
"""

import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from storage.settings import DATABASE, TUNED_MODELS

FOLDERS = ("corpus", "models")  # what a backup holds beside the database and the ledger
_PREFIX, _LOCK = ".staging-", "staging.lock"
_DRAFT_NOTE = "draft"  # holds the path of a half-written backup, which may be on another disk


@contextmanager
def scratch_folder(home: Path) -> Iterator[Path]:
    home.mkdir(parents=True, exist_ok=True)
    with FileLock(home / _LOCK):
        _clear_up(home)
        try:
            yield Path(tempfile.mkdtemp(prefix=_PREFIX, dir=home))
        finally:
            _clear_up(home)


def recover(home: Path) -> None:
    """Finish or discard what a killed backup or restore left. One that still runs is left alone."""
    if any(home.glob(f"{_PREFIX}*")):
        with suppress(Timeout), FileLock(home / _LOCK, timeout=0):
            _clear_up(home)


def draft_beside(target: Path, scratch: Path) -> Path:
    """Where to write a file that is to become target. It goes when scratch does."""
    draft = target.absolute().with_name(f"{scratch.name}.partial")
    (scratch / _DRAFT_NOTE).write_text(str(draft), "utf-8")
    return draft


def mark_restored_from(scratch: Path, connection: sqlite3.Connection) -> None:
    for name in FOLDERS:
        (scratch / name).mkdir(exist_ok=True)
    connection.execute("DELETE FROM counters WHERE name LIKE ?", [f"{_PREFIX}%"])
    connection.execute("INSERT INTO counters VALUES (?, 0)", [scratch.name])
    # A running bot forgets what it holds in memory when this number changes.
    connection.execute("INSERT OR REPLACE INTO counters VALUES ('restore', random())")


def _clear_up(home: Path) -> None:
    for scratch in home.glob(f"{_PREFIX}*/"):
        if _has_taken_effect(home, scratch):
            _move_folders_in(home, scratch)
        with suppress(OSError, ValueError):
            draft = Path((scratch / _DRAFT_NOTE).read_text("utf-8"))
            draft.with_name(f"{scratch.name}.partial").unlink()
        shutil.rmtree(scratch)


def _has_taken_effect(home: Path, scratch: Path) -> bool:
    if not (home / DATABASE).exists():
        return False
    with closing(sqlite3.connect(home / DATABASE, 60)) as connection:
        try:
            query = "SELECT 1 FROM counters WHERE name = ?"
            return connection.execute(query, [scratch.name]).fetchone() is not None
        except sqlite3.DatabaseError as error:
            if error.sqlite_errorcode & 0xFF == sqlite3.SQLITE_BUSY:
                raise
            return False  # an empty or damaged database is not the restored one


def _move_folders_in(home: Path, scratch: Path) -> None:
    """Safe to repeat from any point."""
    with closing(sqlite3.connect(home / DATABASE, 60)) as connection, connection:
        connection.execute("BEGIN IMMEDIATE")  # no erasure can come between these steps
        served = {model for (model,) in connection.execute("SELECT model FROM releases")}
        for model in (scratch / TUNED_MODELS).glob("*"):
            if model.name not in served:
                shutil.rmtree(model)
        for name in FOLDERS:
            if (scratch / name).exists():
                with suppress(FileNotFoundError):
                    (home / name).rename(scratch / f"old {name}")
                (scratch / name).rename(home / name)
        connection.execute("UPDATE counters SET value = value + 1 WHERE name = 'revision'")
