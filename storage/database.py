"""The SQLite connection, its migrations, and the keyed ids that every table uses."""

import asyncio
import sqlite3
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing, suppress
from pathlib import Path

from filelock import FileLock
from sqlalchemy import URL, NullPool, create_engine, select, update
from sqlalchemy.exc import DBAPIError
from sqlalchemy.ext.asyncio import AsyncConnection, create_async_engine

from storage import tables
from storage.connection import connect
from storage.errors import StorageError
from storage.keys import Cipher, load_cipher
from storage.settings import DATABASE, StorageSettings

SCHEMA = "0001"  # the newest migration; knowing it saves importing Alembic at each start


class Database:
    def __init__(self, home: Path, settings: StorageSettings) -> None:
        self.home, self.path = home, home / DATABASE
        home.mkdir(parents=True, exist_ok=True)
        with FileLock(home / "myna.db.lock"):
            version, check = inspect(self.path)
            self.cipher = load_cipher(settings, home, check)
            if version != SCHEMA or check is None:
                _migrate(self.path, self.cipher)
        self._engine = create_async_engine(
            URL.create("sqlite+aiosqlite", database=str(self.path)),
            poolclass=NullPool,
            hide_parameters=True,
            async_creator=lambda: connect(self.path),
        )
        # One connection, kept open: SQLite has one writer, a queue here is fairer than its
        # retries, and a pool's checkout costs as much as a statement.
        self._connection: AsyncConnection | None = None
        self._queue, self._is_closed = asyncio.Lock(), False
        self.aliases: dict[int, int] = {}

    @asynccontextmanager
    async def connect(self) -> AsyncIterator[AsyncConnection]:
        """A connection on which each statement stands alone."""
        async with self._queue:
            if self._is_closed:  # a new connection's thread would keep the program from ending
                raise StorageError("Myna has stopped.")
            try:
                self._connection = self._connection or await self._engine.connect()
                yield self._connection
            except BaseException as error:
                await self._hang_up()  # which rolls back what was begun
                if isinstance(error, DBAPIError):
                    raise _unusable(self.path, error.orig) from error
                raise

    @asynccontextmanager
    async def transaction(self) -> AsyncIterator[AsyncConnection]:
        """Takes the write lock at once, so that what is read inside stays true."""
        async with self.connect() as connection:
            await connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection
            await connection.commit()

    async def load_aliases(self) -> None:
        async with self.connect() as connection:
            self.aliases = {
                r.alias: r.chat for r in await connection.execute(select(tables.aliases))
            }

    async def verify(self) -> None:
        async with self.connect() as connection:
            verdict = (await connection.exec_driver_sql("PRAGMA quick_check(1)")).scalar_one()
        if verdict != "ok":
            raise StorageError(f"The database {self.path} is damaged. Run myna restore.")

    async def close(self) -> None:
        async with self._queue:
            self._is_closed = True
            await self._hang_up()

    async def _hang_up(self) -> None:
        connection, self._connection = self._connection, None
        if connection:
            with suppress(DBAPIError):
                await asyncio.shield(connection.close())

    def person(self, person: str) -> int:
        return self.cipher.keyed("person", person)

    def chat(self, chat: str) -> int:
        keyed = self.cipher.keyed("chat", chat)
        return self.aliases.get(keyed, keyed)


async def bump_revision(connection: AsyncConnection) -> None:
    """Tell every running bot to reload what it may say."""
    counters = tables.counters
    await connection.execute(
        update(counters).where(counters.c.name == "revision").values(value=counters.c.value + 1)
    )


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
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", "storage:migrations")
        command.upgrade(config, "head")
        start = {"key check": cipher.check, "revision": 0, "erasures applied": 0}
        rows = [{"name": name, "value": value} for name, value in start.items()]
        connection.execute(tables.counters.insert().prefix_with("OR IGNORE"), rows)
        connection.commit()
    engine.dispose()
