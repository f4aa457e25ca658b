"""kill -9 before each change that a backup or a restore makes to the disk."""

import asyncio
import subprocess
import sys
from pathlib import Path

import pytest

from nlp.corpus import sources
from storage.backup import back_up
from storage.errors import StorageError
from storage.settings import TUNED_MODELS, StorageSettings
from storage.store import open_store
from storage.values import Actor, LessonDraft, Level
from tests.world import pairs_of

pytestmark = pytest.mark.slow

SETTINGS = StorageSettings(key="test")
# Forks for each step, since importing takes longer than the work. Exit status 9 is a kill.
KILLER = """
import asyncio, itertools, os, shutil, sys
from pathlib import Path
from storage import backup
from storage.settings import StorageSettings

STEPS = {"os.rename", "os.mkdir", "os.remove", "os.rmdir", "sqlite3.connect", "shutil.copyfile"}
job, original, file = sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3])
for number in itertools.count():
    home = shutil.copytree(original, Path(f"killed/{number}/home"))
    if not (child := os.fork()):
        steps = itertools.count()
        sys.addaudithook(
            lambda event, _: event in STEPS and next(steps) == number and os.kill(os.getpid(), 9)
        )
        if job == "backup":
            backup.back_up(home, home.parent / "saved.zip")
        else:
            asyncio.run(backup.restore(home, file, StorageSettings(key="test"), str))
        os._exit(0)
    if (status := os.waitpid(child, 0)[1]) != 9:
        sys.exit(status and 1)
"""


async def fill(home, name):
    """A lesson, a source and a tuned model that all go by one name."""
    async with open_store(home, SETTINGS, str) as store:
        await store.people.set_level("chat", "ann", Level.SHARE)
        owner = Actor("ann", is_admin=True, is_owner=True)
        await store.lessons.teach("chat", owner, [LessonDraft(["state"], name)], set())
        (model := home / TUNED_MODELS / name).mkdir(parents=True)
        (model / "weights").write_text("memorised words")
        await store.releases.publish("", name, [pair.id for pair in await store.review.approved()])
    sources.add(home, Path("faq"), [["state", name]])


async def state_then_erase(home):
    async with open_store(home, SETTINGS, str) as store:
        (lesson,) = await pairs_of(store, "chat")
        names = {lesson.reply, (await store.releases.live()).model}
        names |= {path.name for path in (home / TUNED_MODELS).iterdir()}
        names |= {reply for source in sources.sources(home) for _, reply in source.each_pair()}
        await store.eraser.forget("ann")
    return names


@pytest.mark.parametrize(("job", "states"), [("backup", {"new"}), ("restore", {"new", "old"})])
async def test_a_kill_leaves_one_state_whole_and_nothing_that_an_erasure_misses(home, job, states):
    await fill(home, "old")
    back_up(home, Path("old.zip"))
    await fill(home, "new")
    command = [sys.executable, "-c", KILLER, job, home, "old.zip"]
    await asyncio.to_thread(subprocess.run, command, check=True)

    seen = set()
    for folder in Path("killed").iterdir():
        (name,) = await state_then_erase(folder / "home")
        seen.add(name)
        files = [path for path in folder.rglob("*") if path.is_file() and path.name != "saved.zip"]
        assert not any(b"memorised" in path.read_bytes() for path in files)
        assert [
            path.name for path in files if ".db" in path.name and path.parent.name != "home"
        ] == []
    assert seen == states


async def test_a_backup_that_cannot_be_written_says_why_and_leaves_no_copy(home):
    await fill(home, "old")
    with pytest.raises(StorageError, match="Cannot write the backup"):
        back_up(home, Path("missing folder", "saved.zip"))
    assert not list(home.glob(".staging-*"))
