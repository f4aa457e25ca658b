"""Real processes with the real core."""

import asyncio
import sys
from contextlib import asynccontextmanager
from pathlib import Path

from tests.fake_telegram import GROUP, TOKEN

MYNA = ("-c", "from bot.cli.main import main; main()")
EXAMPLE = Path(__file__).parents[3] / "examples" / "telegram_host.py"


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


async def test_a_reply_cut_off_by_a_kill_is_sent_after_the_restart(telegram):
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


async def test_the_example_host_answers_with_myna_and_stops_cleanly(telegram):
    async with started(EXAMPLE) as process:
        assert (await telegram.ask("/ping"))["text"] == "pong"
        assert "/teach" in (await telegram.ask("/help"))["text"]
        process.terminate()
        assert (await process.communicate())[1] == b""
    assert (process.returncode, len(telegram.sent)) == (0, 2)
