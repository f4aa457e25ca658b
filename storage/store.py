"""The one door to the database."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from pathlib import Path

from storage.database import Database
from storage.erasure import Eraser
from storage.imports import Imports
from storage.inbox import Inbox
from storage.log import Log
from storage.pairs import Pairs
from storage.people import People
from storage.releases import Releases
from storage.settings import StorageSettings


class Store:
    def __init__(self, database: Database, gist: Callable[[str], str]) -> None:
        self.database = database
        self.eraser = Eraser(database)
        self.people = People(database, self.eraser)
        self.inbox = Inbox(database)
        self.log = Log(database)
        self.pairs = Pairs(database, gist)
        self.imports = Imports(database, self.pairs)
        self.releases = Releases(database)


@asynccontextmanager
async def open_store(
    home: Path, settings: StorageSettings, gist: Callable[[str], str]
) -> AsyncIterator[Store]:
    database = Database(home, settings)
    try:
        await database.load_aliases()
        store = Store(database, gist)
        await store.eraser.catch_up()
        yield store
    finally:
        await database.close()
