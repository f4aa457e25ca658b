import sqlite3
from contextlib import closing

from bot.settings import Settings
from storage import inbox
from storage.inbox import Arrival
from storage.store import open_store


async def test_finished_rows_keep_no_words_or_sender_and_expire(home, monkeypatch):
    async with open_store(home, Settings.load().storage, str) as store:
        rows = await store.inbox.add([Arrival("a", "ann", "one"), Arrival("b", "ann", "two")])
        assert await store.inbox.finish(rows["a"], "answered")
        assert await store.inbox.add([Arrival("a", "ann", "one")]) == {}
        with closing(sqlite3.connect(store.database.path)) as connection:
            done = connection.execute("SELECT person, sealed FROM inbox WHERE id = ?", [rows["a"]])
            assert done.fetchone() == (None, None)

        monkeypatch.setattr(inbox, "_KEEP_SECONDS", -1)
        await store.inbox.expire()
        assert await store.inbox.outcomes() == {"waiting": 1}
        assert [await store.inbox.read(row) for row in await store.inbox.waiting()] == ["two"]
