"""Opening the home folder's database. SQLAlchemy is imported only by a command that needs it."""

from contextlib import AbstractAsyncContextManager
from typing import TYPE_CHECKING

from nlp.settings import Settings
from nlp.text.normalize import canonical
from storage.settings import DATABASE

if TYPE_CHECKING:
    from storage.store import Store


def store_of(settings: Settings) -> AbstractAsyncContextManager["Store"]:
    from storage.store import open_store

    return open_store(settings.home, settings.storage, canonical)


def has_store(settings: Settings) -> bool:
    """Looking must not make a database and a key for an admin who has neither."""
    return (settings.home / DATABASE).exists()
