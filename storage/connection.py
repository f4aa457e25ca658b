"""The SQLite connection under SQLAlchemy's async engine."""

import sqlite3
from collections.abc import Callable
from pathlib import Path
from typing import Any

import aiosqlite

_PRAGMAS = ("journal_mode=WAL", "synchronous=NORMAL", "foreign_keys=ON", "secure_delete=ON")
_NEVER_WAIT = {"cursor", "fetchall", "rollback"}


class _Connection(aiosqlite.Connection):
    """aiosqlite sends each of a statement's five calls to its thread, and the trips cost more than
    the work. Only the calls that can wait for a lock or the disk need to go."""

    async def _execute(self, fn: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
        is_cursor = isinstance(getattr(fn, "__self__", None), sqlite3.Cursor)
        if fn.__name__ in _NEVER_WAIT or (is_cursor and fn.__name__ == "close"):
            return fn(*args, **kwargs)
        return await super()._execute(fn, *args, **kwargs)  # type: ignore[no-untyped-call]


def connect(path: Path) -> aiosqlite.Connection:
    """Each statement commits by itself unless a transaction was begun."""

    def open_() -> sqlite3.Connection:
        connection = sqlite3.connect(path, 60, isolation_level=None, check_same_thread=False)
        for pragma in _PRAGMAS:
            connection.execute(f"PRAGMA {pragma}").fetchall()
        return connection

    return _Connection(open_, iter_chunk_size=64)
