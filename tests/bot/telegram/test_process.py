"""Real processes with the real core."""

import asyncio
import json
import sys
from contextlib import asynccontextmanager
from pathlib import Path

import pytest

from nlp.corpus.indexes import is_indexed
from nlp.knowledge import load_models
from tests.fake_telegram import BOB, GROUP, TOKEN
from tests.world import myna

pytestmark = pytest.mark.slow

MYNA = ("-c", "from bot.cli.main import main; main()")
EXAMPLE = Path(__file__).parents[3] / "examples" / "telegram_host.py"
STICKER = {"file_id": "a", "file_unique_id": "a", "type": "regular", "width": 1, "height": 1}
STICKER |= {"is_animated": False, "is_video": False}


@asynccontextmanager
async def started(*arguments):
    pipe = asyncio.subprocess.PIPE
    process = await asyncio.create_subprocess_exec(sys.executable, *arguments, stderr=pipe)
    try:
        yield process
    finally:
        if process.returncode is None:
            process.kill()
        await process.wait()


async def test_a_reply_cut_off_by_a_kill_is_sent_after_the_restart(telegram, indexed):
    telegram.faults["sendMessage"].append("hang")
    asked = [telegram.say(f"Myna, canary {number}", chat=GROUP) for number in range(3)]
    async with started(*MYNA, "run"):
        await telegram.until(lambda: not (telegram.updates or telegram.faults["sendMessage"]))
    async with started(*MYNA, "run") as process:
        await telegram.until(lambda: len(telegram.sent) == 3)
        process.terminate()
        log = (await process.communicate())[1].decode()
    answered = [reply["reply_parameters"]["message_id"] for reply in telegram.sent]
    assert answered == [message["message_id"] for message in asked]
    assert process.returncode == 0
    assert not any(sign in log for sign in (TOKEN, "canary", "Traceback"))


async def test_a_first_start_indexes_the_starter_before_it_serves(telegram, home):
    async with started(*MYNA, "run"):
        assert "/teach" in (await telegram.ask("/help"))["text"]
        assert is_indexed(home, True, load_models())


async def test_the_example_host_answers_with_myna_and_stops_cleanly(telegram):
    async with started(EXAMPLE) as process:
        assert (await telegram.ask("/ping"))["text"] == "pong"
        assert "/teach" in (await telegram.ask("/help"))["text"]
        process.terminate()
        assert (await process.communicate())[1] == b""
    assert (process.returncode, len(telegram.sent)) == (0, 2)


async def test_the_whole_loop_from_chat_to_retrain(telegram, indexed, monkeypatch):
    monkeypatch.setenv("MYNA_TELEGRAM__OWNERS", str(BOB))
    async with started(*MYNA, "run"):
        assert (await telegram.ask("你好，我是新来的", locale="zh-hans"))["text"]
        assert (await telegram.reply())["reply_markup"]["inline_keyboard"]
        mood = await telegram.ask("/sentiment 😀 真讨厌", locale="zh-hans")
        assert "消极" in mood["text"]
        assert mood["entities"][0]["type"] == "bold"
        assert (await telegram.ask(sticker=STICKER))["text"]
        assert (await telegram.ask("😀" * 4096))["text"]
        await telegram.ask("/learn share")
        question = (await telegram.ask("今天好累"))["text"]
        await telegram.ask("下午搬了一整车的书")
        await telegram.ask("/teach 社团在哪里活动 | 图书馆顶楼")
        assert "图书馆顶楼" in (await telegram.ask("/review", sender=BOB))["text"]
        await telegram.ask("/review approve all", sender=BOB)
        assert "Retraining" in (await telegram.ask("/retrain", sender=BOB))["text"]
        assert "Published" in (await telegram.reply())["text"]
        assert (await telegram.ask("社团活动在哪", sender=BOB))["text"] == "图书馆顶楼"
    exported = [json.loads(line)["turns"] for line in myna("corpus", "export").stdout.splitlines()]
    assert [question, "下午搬了一整车的书"] in exported
    assert "新来的" not in str(exported)
