"""The SQLite connection, its migrations, and the keyed ids that every table uses."""

import asyncio
import json
import sqlite3
import time
from collections.abc import AsyncIterator, Callable, Coroutine, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from functools import lru_cache, partial, wraps
from pathlib import Path
from threading import get_ident
from typing import Any, Concatenate, ParamSpec, TypeVar

from filelock import FileLock
from sqlalchemy import (
    URL,
    Connection,
    CursorResult,
    NullPool,
    Select,
    create_engine,
    func,
    select,
)
from sqlalchemy.exc import DBAPIError

from storage import tables
from storage.errors import StorageError
from storage.keys import Cipher, load_cipher
from storage.priority import Priority
from storage.settings import DATABASE, StorageSettings
from storage.staging import recover

SCHEMA = "0002"  # the newest migration; knowing it saves importing Alembic at each start
_PRAGMAS = (
    *("journal_mode=WAL", "synchronous=NORMAL", "foreign_keys=ON", "secure_delete=ON"),
    "cache_size=-1000",  # in KB, which is half the default; the system caches the file anyway
)
_LOCK_SECONDS = 60  # how long a statement waits for another program's write
_PAGE = 50  # rows; about a millisecond's work
_PAUSE = 2  # times a step's length, so that another program that waits finds the lock free

Item = TypeVar("Item")
Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
SomeRepository = TypeVar("SomeRepository", bound="Repository")


class Database:
    """One thread does all writing: SQLite has one writer, and a queue is fairer than retries."""

    def __init__(
        self, home: Path, settings: StorageSettings, canonical: Callable[[str], str] = str
    ) -> None:
        """canonical gives the form in which two spellings of a sentence count as the same."""
        self.home, self.path, self._canonical = home, home / DATABASE, canonical
        home.mkdir(parents=True, exist_ok=True)
        recover(home)
        with FileLock(home / "myna.db.lock"):
            version, check = inspect(self.path)
            self.cipher = load_cipher(settings, home, check)
            if version != SCHEMA or check is None:
                _migrate(self.path, self.cipher)
        self._keyed_id = lru_cache(maxsize=256)(self.cipher.keyed)  # a reply asks a dozen times
        self._engine = create_engine(
            "sqlite://", poolclass=NullPool, hide_parameters=True, creator=self._open
        )
        self._thread = ThreadPoolExecutor(1, "myna-database")
        self._scan_thread = ThreadPoolExecutor(1, "myna-database-scans")
        self._connections: dict[int, Connection] = {}  # by thread
        self._is_closed = False
        self.aliases: dict[int, int] = {}
        self.priority = Priority()

    async def run(self, work: Callable[[], Result]) -> Result:
        return await self._run_in(self._thread, work)

    async def scan(self, work: Callable[[], Result]) -> Result:
        """For a read that goes through many rows and gives few, such as a count."""
        return await self._run_in(self._scan_thread, work)

    async def ids(self, query: Select[Any]) -> list[int]:
        """What a query for one column of numbers gives, in rising order."""

        def read() -> list[int]:
            # As one value, which is many times faster than a row for each.
            joined = select(func.group_concat(query.subquery().c[0]))
            with self.connect() as connection:
                return sorted(json.loads(f"[{connection.scalar(joined) or ''}]"))

        return await self.scan(read)

    async def pages(self, items: Sequence[Item]) -> AsyncIterator[Sequence[Item]]:
        """A few at a time. Other chats' replies pass between two pages."""
        for start in range(0, len(items), _PAGE):
            if start:
                await self.priority.give_way()
            yield items[start : start + _PAGE]

    async def write_in_steps(
        self, items: Sequence[Item], write: Callable[[Connection, Sequence[Item]], object]
    ) -> None:
        """A transaction for each page."""

        def step(page: Sequence[Item]) -> float:
            started = time.monotonic()
            with self.transaction() as connection:
                write(connection, page)
            return time.monotonic() - started

        seconds = 0.0
        async for page in self.pages(items):
            await asyncio.sleep(seconds * _PAUSE)
            seconds = await self.run(partial(step, page))

    @contextmanager
    def connect(self) -> Iterator[Connection]:
        """A connection on which each statement stands alone. Only for work given to run or scan."""
        try:
            if (thread := get_ident()) not in self._connections:
                self._connections[thread] = self._engine.connect()
            yield self._connections[thread]
        except BaseException as error:
            self._hang_up()  # which rolls back what was begun
            if isinstance(error, DBAPIError):
                raise _unusable(self.path, error.orig) from error
            raise

    @contextmanager
    def transaction(self) -> Iterator[Connection]:
        """Takes the write lock at once, so that what is read inside stays true."""
        with self.connect() as connection:
            connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection
            connection.commit()

    def wipe_old_pages(self) -> bool:
        """False, at once, if another program is reading them."""
        with self.connect() as connection:
            connection.exec_driver_sql("PRAGMA busy_timeout = 0").all()
            is_busy = connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar()
            connection.exec_driver_sql(f"PRAGMA busy_timeout = {_LOCK_SECONDS * 1000}").all()
        return not is_busy

    def verify(self) -> None:
        with self.connect() as connection:
            verdict = connection.exec_driver_sql("PRAGMA quick_check(1)").scalar_one()
        if verdict != "ok":
            raise StorageError(f"The database {self.path} is damaged. Run myna restore.")

    async def close(self) -> None:
        self._is_closed = True
        threads = (self._scan_thread, self._thread)
        hung_up = [asyncio.wrap_future(thread.submit(self._hang_up)) for thread in threads]
        for thread in threads:
            thread.shutdown(wait=False)
        await asyncio.shield(asyncio.gather(*hung_up))

    def person(self, person: str) -> int:
        return self._keyed_id("person", person)

    def chat(self, chat: str) -> int:
        keyed = self._keyed_id("chat", chat)
        return self.aliases.get(keyed, keyed)

    def text_key(self, text: str) -> int:
        return self.cipher.keyed("text", self._canonical(text))

    async def _run_in(self, thread: ThreadPoolExecutor, work: Callable[[], Result]) -> Result:
        if self._is_closed:
            raise StorageError("Myna has stopped.")
        return await asyncio.wrap_future(thread.submit(work))

    def _open(self) -> sqlite3.Connection:
        connection = sqlite3.connect(self.path, _LOCK_SECONDS, isolation_level=None)
        for pragma in _PRAGMAS:
            connection.execute(f"PRAGMA {pragma}").fetchall()
        return connection

    def _hang_up(self) -> None:
        if connection := self._connections.pop(get_ident(), None):
            with suppress(DBAPIError):
                connection.close()


class Repository:
    """The verbs of one part of the domain."""

    def __init__(self, database: Database) -> None:
        self._database = database


def in_thread(
    method: Callable[Concatenate[SomeRepository, Arguments], Result],
) -> Callable[Concatenate[SomeRepository, Arguments], Coroutine[Any, Any, Result]]:
    """Makes a repository's method async. It runs whole in the database's thread, in one trip."""

    @wraps(method)
    async def run(
        self: SomeRepository, /, *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Result:
        return await self._database.run(partial(method, self, *args, **kwargs))

    return run


def in_scan_thread(
    method: Callable[Concatenate[SomeRepository, Arguments], Result],
) -> Callable[Concatenate[SomeRepository, Arguments], Coroutine[Any, Any, Result]]:
    """The same for a method that only reads, and may take long."""

    @wraps(method)
    async def scan(
        self: SomeRepository, /, *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Result:
        return await self._database.scan(partial(method, self, *args, **kwargs))

    return scan


def new_id(inserted: CursorResult[Any]) -> int:
    """Not by RETURNING, which SQLite has only from 3.35."""
    return inserted.lastrowid


def inspect(path: Path) -> tuple[str | None, int | None]:
    """A database's schema version and key check, each None if it has none yet."""
    if not path.exists():
        return None, None
    try:
        with closing(sqlite3.connect(path, timeout=60)) as connection:
            if not connection.execute(
                "SELECT 1 FROM sqlite_master WHERE name='counters'"
            ).fetchone():
                return None, None
            version, check = connection.execute(
                "SELECT version_num, (SELECT value FROM counters WHERE name='key check') "
                "FROM alembic_version"
            ).fetchone()
    except sqlite3.Error as error:
        raise _unusable(path, error) from error
    if version > SCHEMA:
        raise StorageError(f"The database {path} is from a newer Myna. Upgrade Myna.")
    return version, check


def _unusable(path: Path, error: BaseException | None) -> StorageError:
    return StorageError(
        f"The database {path} cannot be used: {error}. "
        "Check the disk's free space and permissions, or run myna restore."
    )


def _migrate(path: Path, cipher: Cipher) -> None:
    from alembic import command
    from alembic.config import Config

    engine = create_engine(URL.create("sqlite", database=str(path)))
    with engine.connect() as connection:
        connection.exec_driver_sql("BEGIN IMMEDIATE")
        config = Config(
            attributes={"connection": connection, "cipher": cipher, "home": path.parent}
        )
        config.set_main_option("script_location", "storage:migrations")
        command.upgrade(config, "head")
        start = {"key check": cipher.check, "revision": 0}
        rows = [{"name": name, "value": value} for name, value in start.items()]
        connection.execute(tables.counters.insert().prefix_with("OR IGNORE"), rows)
        connection.commit()
    engine.dispose()
