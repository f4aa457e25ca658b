"""The public way in, through a toy platform that imports nothing else."""

import asyncio
import itertools
import subprocess
import sys
from pathlib import Path

import pytest

from bot import Chat, Message, Myna, Person
from nlp import NlpError

ANN, BO = Person("toy:ann", "en"), Person("toy:bo", "en")
ROOM, OTHER_ROOM = Chat("toy:room", private=False), Chat("toy:other", private=False)
_ids = itertools.count()


@pytest.fixture
async def myna(indexed):
    async with Myna() as opened:
        yield opened


async def hear(myna, person, text, chat=ROOM, is_admin=False, **fields):
    sent = []

    async def send(response):
        sent.append(response.text)
        return str(next(_ids))

    async def check():
        return is_admin

    await myna.answer(Message(str(next(_ids)), chat, person, text, is_admin=check, **fields), send)
    return sent[0] if sent else None


async def test_a_toy_adapter_gets_teaching_consent_and_erasure(myna):
    await myna.teach(ROOM, "When do you open?", "At nine.")
    await hear(myna, ANN, "/teach ping | pong", is_admin=True)
    assert await hear(myna, BO, "when do you open") == "At nine."
    assert await hear(myna, BO, "ping") == "pong"
    assert await hear(myna, BO, "ping", OTHER_ROOM) != "pong"

    await hear(myna, ANN, "/learn here")
    await myna.set_consent(ROOM, BO, "here")
    await hear(myna, BO, "where is the picnic?", addressed=False)
    await hear(myna, ANN, "by the old mill", addressed=False)
    assert await hear(myna, BO, "where is the picnic?") == "by the old mill"

    await myna.forget(ANN)
    assert await hear(myna, BO, "ping") != "pong"
    assert await hear(myna, BO, "where is the picnic?") != "by the old mill"


async def test_a_hosts_command_runs_and_is_listed(myna):
    @myna.command("shout", "Say it louder")
    async def shout(message, argument):
        return argument.upper()

    assert await hear(myna, ANN, "/shout hey") == "HEY"
    assert "/shout Say it louder" in await hear(myna, ANN, "/help")


def test_a_command_may_take_a_built_in_name_only_once_that_is_left_out():
    async def mine(message, argument):
        return "mine"

    with pytest.raises(NlpError, match=r'without=\["teach"\]'):
        Myna().command("teach", "Mine")(mine)
    assert Myna(without=["teach"]).command("teach", "Mine")(mine) is mine


async def test_a_skill_comes_after_danger_and_lessons_and_before_small_talk(myna):
    @myna.skill
    async def echo(message):
        return f"skill: {message.text}"

    await myna.teach(ROOM, "ping", "pong")
    assert await hear(myna, ANN, "ping") == "pong"
    assert await hear(myna, ANN, "good morning") == "skill: good morning"
    assert "988" in await hear(myna, BO, "I want to kill myself")


async def test_a_failing_or_mistyped_skill_is_named_and_passed_over(myna, caplog):
    @myna.skill
    async def broken(message):
        raise ValueError(message.text)

    @myna.skill
    async def mistyped(message):
        return 42

    assert await hear(myna, ANN, "good morning canary")
    assert "broken raised ValueError" in caplog.text
    assert "mistyped returned int" in caplog.text
    assert "canary" not in caplog.text
    with pytest.raises(NlpError, match="async"):
        myna.skill(lambda message: None)


async def test_slow_skills_delay_no_other_chat(myna):
    release, waiting = asyncio.Event(), []

    @myna.skill
    async def slow(message):
        if message.text == "wait":
            waiting.append(message)
            await release.wait()
        return "done"

    rooms = [Chat(f"toy:{number}", private=False) for number in range(20)]
    held = asyncio.gather(*(hear(myna, ANN, "wait", room) for room in rooms))
    while len(waiting) < len(rooms):
        await asyncio.sleep(0.01)
    assert await hear(myna, BO, "hello") == "done"
    release.set()
    assert set(await held) == {"done"}


@pytest.mark.slow
def test_the_example_runs(indexed):
    example = Path(__file__).parents[2] / "examples" / "any_platform.py"
    typed = "/roll\nwhen do you open\nwhat time is it\n"
    said = subprocess.check_output([sys.executable, example], input=typed, text=True)
    assert all(part in said for part in ("You rolled", "At nine.", "It is "))
