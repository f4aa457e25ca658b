"""The one door to the database."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from pathlib import Path

from storage.complaints import Complaints
from storage.database import Database
from storage.erasure import Eraser
from storage.imports import Imports
from storage.inbox import Inbox
from storage.lessons import Lessons
from storage.log import Log
from storage.memories import Memories
from storage.pairs import Pairs
from storage.people import People
from storage.releases import Releases
from storage.review import Review
from storage.settings import StorageSettings
from storage.usage import Usage


class Store:
    def __init__(self, database: Database) -> None:
        self.database = database
        self.eraser = Eraser(database)
        self.people = People(database, self.eraser)
        self.inbox = Inbox(database)
        self.log = Log(database)
        self.pairs = Pairs(database)
        self.lessons = Lessons(database)
        self.complaints = Complaints(database)
        self.memories = Memories(database)
        self.usage = Usage(database)
        self.imports = Imports(database)
        self.review = Review(database)
        self.releases = Releases(database)


@asynccontextmanager
async def open_store(
    home: Path, settings: StorageSettings, canonical: Callable[[str], str]
) -> AsyncIterator[Store]:
    store = Store(Database(home, settings, canonical))
    try:
        await store.people.load_moves()
        await store.eraser.catch_up()
        yield store
    finally:
        await store.database.close()
