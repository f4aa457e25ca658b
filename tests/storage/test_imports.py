from dataclasses import replace

import pytest

from storage.settings import StorageSettings
from storage.store import open_store
from storage.values import Import, ImportedPair, Level
from tests.world import pairs_of

LUNCH = ImportedPair("group", "lunch?", "noodles", "ann", "bo", 1.0, Level.SHARE)
TEA = ImportedPair("group", "tea?", "always", "cy", "bo", 2.0, Level.SHARE)


@pytest.fixture
async def store(home):
    async with open_store(home, StorageSettings(key="test"), str.lower) as store:
        yield store


async def replies(store):
    return [pair.reply for pair in await pairs_of(store, "group")]


async def test_a_repeat_changes_nothing_and_a_change_touches_only_what_differs(store):
    await store.imports.replace("a", [LUNCH, LUNCH, TEA])
    before = await pairs_of(store, "group")
    again = await store.imports.replace("a", [LUNCH, TEA])
    assert (len(before), again.added, again.removed) == (2, 0, 0)
    assert (await store.imports.replace("copy", [LUNCH])).added == 0
    await store.imports.replace("a", [LUNCH, replace(TEA, level=Level.HERE)])
    assert await store.review.approved() == before[:1]
    assert await store.imports.all() == [Import("a", 2, 1)]


@pytest.mark.parametrize(
    "object_",
    [
        lambda store: store.eraser.forget("ann"),
        lambda store: store.people.set_level("group", "ann", Level.OFF),
        lambda store: store.people.block("ann", True),
        lambda store: store.pairs.drop(1),
    ],
)
async def test_what_was_withdrawn_does_not_come_back_with_another_import(store, object_):
    await store.imports.replace("a", [LUNCH, TEA])
    await object_(store)
    assert await replies(store) == ["always"]
    await store.imports.remove("a")
    assert (await store.imports.replace("b", [LUNCH, TEA])).held == [TEA]


async def test_someone_who_chose_this_chat_only_is_not_shared(store):
    await store.people.set_level("group", "ann", Level.HERE)
    assert (await store.imports.replace("a", [LUNCH])).added == 0
    assert (await store.imports.replace("a", [replace(LUNCH, level=Level.HERE)])).added == 1


async def test_removing_an_import_retires_the_model_that_saw_it(store, home):
    await store.imports.replace("a", [LUNCH])
    (home / "models" / "tuned" / "m").mkdir(parents=True)
    await store.releases.publish("base", "m", [1])
    assert await store.imports.remove("a") == 1
    assert (await store.releases.live()).model is None
    assert await replies(store) == await store.imports.all() == []
