"""Backups: a zip of the encrypted database, the ledger, corpus and models. Never the key."""

import json
import shutil
import sqlite3
import tempfile
import zipfile
import zlib
from collections.abc import Callable
from contextlib import closing, suppress
from itertools import pairwise
from pathlib import Path

from storage.database import inspect
from storage.errors import StorageError
from storage.keys import load_cipher
from storage.ledger import append_to_ledger, read_ledger
from storage.settings import DATABASE, LEDGER, StorageSettings
from storage.store import open_store

_FOLDERS = ("corpus", "models")
_DROPPED = Path("corpus", "dropped.json")
_MARK = b"Myna backup 1"


def back_up(home: Path, target: Path) -> None:
    """The caller keeps retrains and imports out meanwhile. Chat can go on."""
    if target.exists():
        raise StorageError(f"{target} exists already. Choose another name.")
    with tempfile.TemporaryDirectory(prefix=".staging-", dir=target.parent) as scratch:
        snapshot, draft = Path(scratch, DATABASE), Path(scratch, "backup.zip")
        _copy_database(home / DATABASE, snapshot)
        with zipfile.ZipFile(draft, "w", strict_timestamps=False) as archive:
            archive.comment = _MARK
            archive.write(snapshot, DATABASE)
            # The ledger goes last, so it covers any erasure that deleted a model meanwhile.
            for path in [
                *(p for name in _FOLDERS for p in (home / name).rglob("*")),
                home / LEDGER,
            ]:
                if not any(part.startswith(".") for part in path.relative_to(home).parts):
                    with suppress(FileNotFoundError):
                        archive.write(path, path.relative_to(home))
        draft.chmod(0o600)
        draft.replace(target)


async def restore(
    home: Path, backup: Path, settings: StorageSettings, gist: Callable[[str], str]
) -> None:
    """Replace the home folder's data, with everyone who was erased since staying erased."""
    home.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".staging-", dir=home) as scratch:
        stage = Path(scratch)
        _unpack(backup, stage)
        load_cipher(settings, home, inspect(stage / DATABASE)[1])
        known = set(read_ledger(home / LEDGER))
        append_to_ledger(home / LEDGER, [e for e in read_ledger(stage / LEDGER) if e not in known])
        shutil.copy(home / LEDGER, stage / LEDGER)
        _prepare(stage / DATABASE, _revision(home / DATABASE))
        async with open_store(stage, settings, gist):
            pass  # opening migrates the copy and applies the ledger to it
        _keep_bans(stage / DATABASE, home / DATABASE)
        _keep_drops(stage / _DROPPED, home / _DROPPED)
        async with open_store(stage, settings, gist) as store:
            await store.pairs.enforce_bans()
        _swap_folders(home, stage)
        try:
            _copy_database(stage / DATABASE, home / DATABASE)
        except sqlite3.DatabaseError as error:
            if error.sqlite_errorcode & 0xFF not in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
                _swap_folders(home, stage)
                raise StorageError(f"Cannot restore: {error}. Nothing has changed.") from None
            # Too damaged to be written to, so nothing has it open.
            for path in home.glob(f"{DATABASE}*"):
                path.unlink()
            (stage / DATABASE).rename(home / DATABASE)
    async with open_store(home, settings, gist):
        pass  # applies any erasure made during the restore


def _unpack(backup: Path, stage: Path) -> None:
    try:
        with zipfile.ZipFile(backup) as archive:
            if archive.comment != _MARK or DATABASE not in archive.namelist():
                raise zipfile.BadZipFile("it is some other zip file")
            if (
                sum(member.file_size for member in archive.infolist())
                > shutil.disk_usage(stage).free
            ):
                raise StorageError(f"The disk has no room to unpack {backup}. Free some space.")
            archive.extractall(stage)
    except (zipfile.BadZipFile, zlib.error) as error:
        raise StorageError(
            f"{backup} is not a whole Myna backup ({error}). Nothing has changed."
        ) from None


def _revision(database: Path) -> int:
    with suppress(sqlite3.Error), closing(sqlite3.connect(database)) as connection:
        return int(
            connection.execute("SELECT value FROM counters WHERE name='revision'").fetchone()[0]
        )
    return 0


def _prepare(database: Path, revision: int) -> None:
    """So that a running bot reloads, every erasure is applied, and old updates get no reply."""
    with closing(sqlite3.connect(database)) as connection, connection:
        connection.execute(
            "UPDATE counters SET value = value + ? WHERE name='revision'", [revision + 1]
        )
        connection.execute("UPDATE counters SET value = 0 WHERE name='erasures applied'")
        connection.execute(
            "UPDATE inbox SET sealed = NULL, outcome = 'restored' WHERE outcome IS NULL"
        )


def _keep_bans(restored: Path, current: Path) -> None:
    """Blocks and drops made since the backup stay in force, if the current database can tell."""
    with suppress(sqlite3.Error), closing(sqlite3.connect(restored)) as connection, connection:
        connection.execute("ATTACH ? AS now", [str(current)])
        for table in ("blocked", "dropped"):
            connection.execute(f"INSERT OR IGNORE INTO main.{table} SELECT * FROM now.{table}")


def _keep_drops(restored: Path, current: Path) -> None:
    """The same for the pairs of files and the starter."""
    drops: dict[str, str] = {}
    for path in (restored, current):
        with suppress(FileNotFoundError, ValueError):
            drops |= json.loads(path.read_bytes())
    if drops:
        restored.parent.mkdir(exist_ok=True)
        restored.write_text(json.dumps(drops), "utf-8")


def _swap_folders(home: Path, stage: Path) -> None:
    """Either side may lack a folder. A second call undoes the first."""
    for name in _FOLDERS:
        ring = stage / "spare", home / name, stage / name, stage / "spare"
        for free, taken in pairwise(ring):
            if taken.exists():
                taken.rename(free)


def _copy_database(source: Path, target: Path) -> None:
    """Through SQLite, which keeps the copy consistent while others read and write."""
    with closing(sqlite3.connect(source, 60)) as old, closing(sqlite3.connect(target, 60)) as new:
        old.backup(new)
        new.execute("PRAGMA wal_checkpoint(TRUNCATE)")
