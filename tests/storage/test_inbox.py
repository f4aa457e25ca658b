from sqlalchemy import select

from bot.settings import Settings
from storage import inbox, tables
from storage.inbox import Arrival
from storage.store import open_store


async def test_finished_rows_keep_no_words_or_sender_and_expire(home, monkeypatch):
    async with open_store(home, Settings.load().storage, str) as store:
        rows = await store.inbox.add([Arrival("a", "ann", "one"), Arrival("b", "ann", "two")])
        assert await store.inbox.finish(rows["a"], "answered")
        assert await store.inbox.add([Arrival("a", "ann", "one")]) == {}
        async with store.database.connect() as connection:
            done = (await connection.execute(select(tables.inbox).filter_by(id=rows["a"]))).one()
        assert (done.person, done.sealed) == (None, None)

        monkeypatch.setattr(inbox, "_KEEP_SECONDS", -1)
        await store.inbox.expire()
        assert await store.inbox.outcomes() == {"waiting": 1}
        assert [await store.inbox.read(row) for row in await store.inbox.waiting()] == ["two"]
