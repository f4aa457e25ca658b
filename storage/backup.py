"""Backups: a zip of the encrypted database, the ledger, corpus and models. Never the key."""

import asyncio
import json
import os
import shutil
import sqlite3
import zipfile
import zlib
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path

from storage.database import inspect
from storage.errors import StorageError
from storage.keys import load_cipher
from storage.ledger import append_to_ledger, read_ledger
from storage.settings import DATABASE, LEDGER, StorageSettings
from storage.staging import FOLDERS, draft_beside, mark_restored_from, scratch_folder
from storage.store import open_store

_DROPPED = Path("corpus", "dropped.json")
_MARK = b"Myna backup 1"
# What was decided since the backup stays in force. "now" is the database that is being replaced.
_CARRIED_OVER = (
    "INSERT OR IGNORE INTO main.blocked SELECT * FROM now.blocked",
    "INSERT OR IGNORE INTO main.dropped SELECT * FROM now.dropped",
    "INSERT OR IGNORE INTO main.aliases SELECT * FROM now.aliases",
    "INSERT OR REPLACE INTO main.approvals SELECT * FROM now.approvals WHERE NOT approved",
    "UPDATE main.pairs SET approved = 0 WHERE (chat, prompt_key, reply_key) IN "
    "(SELECT chat, prompt_key, reply_key FROM now.pairs WHERE NOT approved)",
    "UPDATE main.members SET llm = ''",  # they may have said no since, so they are asked again
)


def back_up(home: Path, target: Path) -> None:
    """The caller keeps retrains and imports out meanwhile. Chat can go on."""
    if target.exists():
        raise StorageError(f"{target} exists already. Choose another name.")
    try:
        with scratch_folder(home) as scratch:
            _copy_database(home / DATABASE, scratch / DATABASE)
            draft = draft_beside(target, scratch)
            _pack(home, scratch / DATABASE, draft)
            draft.replace(target)
    except (OSError, sqlite3.Error) as error:
        cause = getattr(error, "strerror", error)
        raise StorageError(
            f"Cannot write the backup {target}: {cause}. Check free space and permissions."
        ) from None


def _pack(home: Path, database: Path, draft: Path) -> None:
    draft.touch(0o600, exist_ok=False)
    # The ledger goes last, so it covers any erasure that deleted a model meanwhile.
    paths = [*(path for name in FOLDERS for path in (home / name).rglob("*")), home / LEDGER]
    with draft.open("wb") as file:
        with zipfile.ZipFile(file, "w", strict_timestamps=False) as archive:
            archive.comment = _MARK
            archive.write(database, DATABASE)
            for path in paths:
                if not any(part.startswith(".") for part in path.relative_to(home).parts):
                    with suppress(FileNotFoundError):
                        archive.write(path, path.relative_to(home))
        file.flush()
        os.fsync(file.fileno())


async def restore(
    home: Path, backup: Path, settings: StorageSettings, canonical: Callable[[str], str]
) -> None:
    """Replace the home folder's data, with everyone who was erased since staying erased."""
    with scratch_folder(home) as scratch:
        await asyncio.to_thread(_unpack, backup, scratch)
        load_cipher(settings, home, inspect(scratch / DATABASE)[1])
        async with open_store(scratch, settings, canonical):
            pass  # opening migrates the copy, which needs the ledger that it was saved with
        _merge_ledgers(home / LEDGER, scratch / LEDGER)
        _carry_over(scratch, home)
        async with open_store(scratch, settings, canonical) as store:  # applies the ledger
            await store.pairs.enforce_bans()
            await store.review.enforce()
        await asyncio.to_thread(_replace_database, scratch / DATABASE, home / DATABASE)
    async with open_store(home, settings, canonical):
        pass  # applies any erasure made during the restore


def _unpack(backup: Path, scratch: Path) -> None:
    try:
        with zipfile.ZipFile(backup) as archive:
            if archive.comment != _MARK or DATABASE not in archive.namelist():
                raise zipfile.BadZipFile("it is some other zip file")
            size = sum(member.file_size for member in archive.infolist())
            if size > shutil.disk_usage(scratch).free:
                raise StorageError(f"The disk has no room to unpack {backup}. Free some space.")
            archive.extractall(scratch)
    except (zipfile.BadZipFile, zlib.error) as error:
        raise StorageError(
            f"{backup} is not a whole Myna backup ({error}). Nothing has changed."
        ) from None


def _merge_ledgers(current: Path, restored: Path) -> None:
    known = set(read_ledger(current).entries)
    append_to_ledger(current, [e for e in read_ledger(restored).entries if e not in known])
    shutil.copy(current, restored)


def _carry_over(scratch: Path, home: Path) -> None:
    with closing(sqlite3.connect(scratch / DATABASE, isolation_level=None)) as connection:
        with suppress(sqlite3.Error):
            connection.execute("ATTACH ? AS now", [str(home / DATABASE)])
        for statement in _CARRIED_OVER:
            with suppress(sqlite3.Error):  # the database may be damaged, missing or older
                connection.execute(statement)
        # Updates that waited when the backup was made have long been answered.
        connection.execute(
            "UPDATE main.inbox SET sealed = NULL, outcome = 'restored' WHERE outcome IS NULL"
        )
        mark_restored_from(scratch, connection)
    drops: dict[str, str] = {}
    for folder in (scratch, home):
        with suppress(FileNotFoundError, ValueError):
            drops |= json.loads((folder / _DROPPED).read_bytes())
    if drops:
        (scratch / _DROPPED).write_text(json.dumps(drops), "utf-8")


def _replace_database(restored: Path, current: Path) -> None:
    try:
        _copy_database(restored, current)
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode & 0xFF not in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            raise StorageError(f"Cannot restore: {error}. Nothing has changed.") from None
        # Too damaged to be written to, so nothing has it open.
        for journal in current.parent.glob(f"{DATABASE}-*"):
            journal.unlink()
        restored.replace(current)


def _copy_database(source: Path, target: Path) -> None:
    """Through SQLite, which keeps the copy consistent while others read and write."""
    with closing(sqlite3.connect(source, 60)) as old, closing(sqlite3.connect(target, 60)) as new:
        old.backup(new)
        new.execute("PRAGMA wal_checkpoint(TRUNCATE)")
