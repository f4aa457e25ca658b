import sqlite3
import zipfile
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import create_engine

from nlp.corpus import sources
from nlp.settings import Settings
from storage import backup
from storage.backup import back_up, restore
from storage.database import SCHEMA, inspect
from storage.errors import StorageError
from storage.inbox import Arrival
from storage.keys import key_path
from storage.settings import DATABASE, TUNED_MODELS, StorageSettings
from storage.store import open_store
from storage.tables import metadata
from storage.values import Actor, LessonDraft, Level, Said


@pytest.fixture
def settings():
    return Settings.load().storage


@pytest.fixture
async def store(home, settings):
    async with open_store(home, settings, str) as opened:
        await opened.log.hear(Said("chat", "ann", "1", "a private sentence"))
        yield opened


def on_disk(home):
    return b"".join(path.read_bytes() for path in home.glob(f"{DATABASE}*"))


async def reopen(home, settings):
    async with open_store(home, settings, str) as store:
        return await store.log.size()


async def test_the_migrations_make_the_schema_in_wal_mode(store, home):
    engine = create_engine(f"sqlite:///{home / DATABASE}")
    with engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []
        assert connection.exec_driver_sql("PRAGMA journal_mode").scalar() == "wal"
    engine.dispose()
    assert inspect(home / DATABASE)[0] == SCHEMA


async def test_words_are_sealed_and_forgetting_leaves_not_even_the_ciphertext(store, home):
    with closing(sqlite3.connect(home / DATABASE)) as connection:
        (sealed,) = connection.execute("SELECT sealed FROM turns").fetchone()
    assert sealed in on_disk(home)
    assert b"private" not in on_disk(home)
    await store.eraser.forget("ann")
    assert sealed not in on_disk(home)


async def test_no_new_key_is_made_for_a_database_that_has_one(store, home, settings):
    assert key_path(settings).stat().st_mode & 0o077 == 0
    key = key_path(settings).read_text()
    key_path(settings).unlink()
    with pytest.raises(StorageError, match="is missing"):
        await reopen(home, settings)
    assert not key_path(settings).exists()
    with pytest.raises(StorageError, match="not the one"):
        await reopen(home, StorageSettings(key="another"))
    assert await reopen(home, StorageSettings(key=key)) == 1


async def test_the_key_may_not_live_in_the_home_folder(home):
    with pytest.raises(StorageError, match="inside the home folder"):
        await reopen(home, StorageSettings(key_file=home / "key"))


async def test_a_backup_has_no_key_and_restores_over_a_ruined_database(
    store, home, settings, tmp_path
):
    back_up(home, tmp_path / "saved.zip")
    assert key_path(settings).read_bytes().strip() not in (tmp_path / "saved.zip").read_bytes()
    ruined = tmp_path / "ruined"
    ruined.mkdir()
    (ruined / DATABASE).write_bytes(b"not a database" * 100)
    with pytest.raises(StorageError, match="myna restore"):
        await reopen(ruined, settings)
    await restore(ruined, tmp_path / "saved.zip", settings, str)
    assert await reopen(ruined, settings) == 1


async def test_a_restore_with_the_wrong_key_or_file_touches_nothing(
    store, home, settings, tmp_path
):
    back_up(home, tmp_path / "saved.zip")
    zipfile.ZipFile(tmp_path / "other.zip", "w").close()
    await store.log.hear(Said("chat", "ann", "2", "said later"))
    with pytest.raises(StorageError, match="not the one"):
        await restore(home, tmp_path / "saved.zip", StorageSettings(key="another"), str)
    with pytest.raises(StorageError, match="not a whole Myna backup"):
        await restore(home, tmp_path / "other.zip", settings, str)
    assert await store.log.size() == 2


async def test_what_is_said_after_forgetting_survives_a_restore(store, home, settings, tmp_path):
    await store.eraser.forget("ann")
    await store.log.hear(Said("chat", "ann", "2", "a fresh start"))
    back_up(home, tmp_path / "saved.zip")
    await restore(home, tmp_path / "saved.zip", settings, str)
    assert (await store.log.find("chat", "2")).text == "a fresh start"


async def test_a_restore_keeps_blocks_and_is_not_taken_for_an_erasure(
    store, home, settings, tmp_path
):
    back_up(home, tmp_path / "saved.zip")
    rows = await store.inbox.add([Arrival("update", "ann", "in hand")])
    await store.people.block("bob", True)
    await restore(home, tmp_path / "saved.zip", settings, str)
    assert await store.inbox.finish(rows["update"], "answered")
    assert (await store.people.membership("chat", "bob")).is_blocked


async def test_a_restore_brings_back_no_dropped_pair_and_no_model_of_a_blocked_person(
    store, home, settings, tmp_path
):
    await store.people.set_level("chat", "bob", Level.SHARE)
    await store.lessons.teach("chat", Actor("bob"), [LessonDraft(["ping"], "spam")], set())
    await store.review.decide_pairs([1], approved=True)
    (model := home / TUNED_MODELS / "tuned").mkdir(parents=True)
    (model / "weights").touch()
    await store.releases.publish("", "tuned", [1])
    back_up(home, tmp_path / "saved.zip")
    await store.people.block("bob", True)
    sources.drop(home, "abc", "a bad reply")
    await restore(home, tmp_path / "saved.zip", settings, str)
    assert (await store.releases.live()).model is None
    assert not model.exists()
    assert sources.dropped(home) == {"abc": "a bad reply"}


async def test_a_restore_on_a_full_disk_changes_nothing(
    store, home, settings, tmp_path, monkeypatch
):
    def fill_up(source, target):
        with closing(sqlite3.connect(":memory:")) as tiny:
            tiny.execute("PRAGMA max_page_count = 1")
            tiny.execute("CREATE TABLE more (pages)")

    back_up(home, tmp_path / "saved.zip")
    await store.log.hear(Said("chat", "ann", "2", "said later"))
    sources.add(home, tmp_path / "later", [["ping", "pong"]])
    monkeypatch.setattr(backup, "_copy_database", fill_up)
    with pytest.raises(StorageError, match="disk is full"):
        await restore(home, tmp_path / "saved.zip", settings, str)
    assert await reopen(home, settings) == 2
    assert len(sources.sources(home)) == 1
