"""No chat pays for another. These count work and check order; benchmarks/ has the times."""

import asyncio
import io
import json
import zipfile

import pytest

from bot import chat_cache, data_export, live_responder
from bot.lessons import NewLesson
from bot.model_threads import ModelThreads
from bot.worker import run_apart
from nlp.corpus.answer_files import read_answers
from nlp.errors import NlpError
from storage.priority import Priority
from storage.values import Actor, ImportedPair, Level, Said
from tests.world import OWNER

GROUP = "-5"


async def import_talk(world, count, chat=GROUP, level=Level.HERE):
    found = [
        ImportedPair(
            f"telegram:{chat}",
            f"where is locker {n}",
            f"down aisle {n}",
            f"telegram:{20 + n % 2}",
            "telegram:22",
            1.0,
            level,
        )
        for n in range(count)
    ]
    await world.store.imports.replace(chat, found)


@pytest.fixture
def pairs_read(world, monkeypatch):
    """The ids of the pairs that are fetched from the database to be indexed."""
    read, pages = [], world.store.pairs.pages

    def counting(ids):
        read.extend(ids)
        return pages(ids)

    monkeypatch.setattr(world.store.pairs, "pages", counting)
    return read


@pytest.mark.parametrize(
    ("who", "command"),
    [("9", "/unteach tea?"), ("9", "/forget yes"), ("9", "/learn off"), (OWNER, "/block 9")],
)
async def test_what_a_stranger_does_makes_no_group_load_again(world, pairs_read, who, command):
    await import_talk(world, 120)
    await world.share("9", "tea? | always")
    await world.ask("7", "hello", GROUP)
    pairs_read.clear()
    await world.ask(who, command)
    assert await world.ask("7", "where is locker 3", GROUP) == "down aisle 3"
    assert pairs_read == []


async def test_a_members_erasure_takes_out_only_their_pairs(world, pairs_read):
    await import_talk(world, 120)
    await world.ask("7", "hello", GROUP)
    pairs_read.clear()
    await world.ask("21", "/forget yes")
    assert await world.ask("7", "where is locker 3", GROUP) != "down aisle 3"
    assert await world.ask("7", "where is locker 4", GROUP) == "down aisle 4"
    assert pairs_read == []


async def test_a_large_group_in_use_stays_loaded(world, pairs_read, monkeypatch):
    monkeypatch.setattr(chat_cache, "_MOST_CHATS", 2)
    monkeypatch.setattr(chat_cache, "_MOST_PAIRS", 10)
    for chat in (GROUP, "-6"):
        await import_talk(world, 210, chat)
        await world.ask("7", "hello", chat)
    for stranger in "345":
        await world.ask(stranger, "hello")
    pairs_read.clear()
    assert await world.ask("7", "where is locker 3", GROUP) == "down aisle 3"
    assert pairs_read == []


@pytest.mark.parametrize("most_removed", [0, 200])
async def test_an_erasure_reaches_shared_pairs_at_once(world, monkeypatch, most_removed):
    monkeypatch.setattr(live_responder, "_MOST_REMOVED", most_removed)
    await world.share("8", "what do owls eat | mice, mostly")
    await world.share("9", "what do pandas eat | bamboo, mostly")
    await world.approve_all()
    await world.publish()
    assert await world.ask("7", "what do owls eat") == "mice, mostly"
    await world.ask("8", "/forget yes")
    assert await world.ask("6", "what do owls eat") != "mice, mostly"
    assert await world.ask("6", "what do pandas eat") == "bamboo, mostly"


async def test_a_large_copy_of_someones_data_comes_whole_as_a_zip(world, monkeypatch):
    monkeypatch.setattr(data_export, "_LARGEST_UNPACKED", 1000)
    for number in range(120):
        await world.store.log.hear(Said("telegram:7", "telegram:7", f"m{number}", f"第{number}句"))
    file = (await world.say("7", "/mydata")).response.attachment
    copy = json.loads(zipfile.ZipFile(io.BytesIO(file.content)).read("myna-data.json"))
    assert [each["text"] for each in copy["messages"]] == [f"第{n}句" for n in range(120)]
    await world.ask("7", "/forget yes")
    assert await world.store.log.size() == 0


async def test_an_answer_with_very_many_phrasings_is_taught_whole(world):
    questions = [f"is aisle {n} open" for n in range(230)]
    lessons = world.conversation.services.lessons
    new = NewLesson(questions, "Every aisle is open until nine.")
    await lessons.add_many("telegram:7", Actor("telegram:7", is_admin=True), [new])
    taught = [lesson async for lesson in world.store.lessons.every("telegram:7")]
    assert [question for lesson in taught for question in lesson.questions] == questions
    assert await world.ask("7", "is aisle 229 open") == new.answer


async def test_a_long_job_waits_for_a_reply_that_has_begun(monkeypatch):
    monkeypatch.setattr("storage.priority._RIGHT_OF_WAY", 60)
    monkeypatch.setattr("bot.model_threads._STEP_SECONDS", -1)
    threads, order = ModelThreads(priority := Priority()), []

    async def reply():
        with priority.urgent():
            for _ in range(5):
                await threads.run(lambda: order.append("reply"))

    async def job():
        with priority.urgent():
            await threads.collect(order.append("job") for _ in range(3))

    await asyncio.gather(job(), reply())
    threads.close()
    assert order == ["job", *["reply"] * 5, "job", "job"]


async def test_work_in_another_process_gives_its_result_or_its_error():
    assert (await run_apart(read_answers, "a.txt", b"tea?|always"))[0] == [(["tea?"], "always")]
    with pytest.raises(NlpError, match="no question with an answer"):
        await run_apart(read_answers, "a.csv", b"question,answer\n")
