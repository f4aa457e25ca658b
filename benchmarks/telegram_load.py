"""Updates a second beside an echo bot, and memory over a long run (Linux). Rate limits are off.

python -m benchmarks.telegram_load
"""

import argparse
import asyncio
import re
import sys
import time
from collections.abc import Sequence
from itertools import islice
from pathlib import Path

from benchmarks.telegram_rig import MYNA, Json, fresh_home, prompts, replies_reach, started
from tests.fake_telegram import FakeTelegram

ECHO = """
import os
from telegram.ext import Application, MessageHandler, filters

async def echo(update, context):
    await update.message.reply_text(update.message.text)

builder = Application.builder().token(os.environ["MYNA_TELEGRAM__TOKEN"])
application = builder.base_url(os.environ["MYNA_TELEGRAM__BASE_URL"]).build()
application.add_handler(MessageHandler(filters.TEXT, echo))
application.run_polling()
"""


class _Replies(list[Json]):
    """Leaves out the consent question, which follows the first reply in each chat."""

    def append(self, sent: Json) -> None:
        if "reply_markup" not in sent:
            super().append(sent)


async def run(program: Sequence[str], updates: int, chats: int) -> tuple[float, list[int]]:
    """Updates a second once warm, and resident megabytes after each tenth of the run."""
    async with FakeTelegram() as telegram:
        telegram.sent = _Replies()
        with fresh_home(telegram):
            async with started(program) as process:
                telegram.say("hello")
                await replies_reach(1, telegram, process)
                for number, text in enumerate(islice(prompts(), updates)):
                    telegram.say(text, sender=100 + number % chats)
                start, megabytes = time.perf_counter(), []
                for tenth in range(1, 11):
                    await replies_reach(1 + updates * tenth // 10, telegram, process)
                    status = Path(f"/proc/{process.pid}/status").read_text()
                    megabytes.append(int(re.findall(r"VmRSS:\s*(\d+)", status)[0]) // 1024)
                if len(telegram.sent) != updates + 1:
                    sys.exit(f"{len(telegram.sent) - 1} replies came for {updates} updates.")
                return updates / (time.perf_counter() - start), megabytes


async def measure(updates: int, chats: int, echo_updates: int) -> None:
    echo, _ = await run(("-c", ECHO), echo_updates, chats)
    print(f"echo bot on python-telegram-bot's defaults: {echo:.0f} updates/s")
    myna, megabytes = await run(MYNA, updates, chats)
    print(f"Myna: {myna:.0f} updates/s, {myna / echo:.2f} of the echo bot")
    print(f"Myna's resident MB after each tenth of {updates} updates, {chats} chats:", *megabytes)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--updates", type=int, default=50_000)
    parser.add_argument("--chats", type=int, default=10_000)
    parser.add_argument("--echo-updates", type=int, default=5000)
    asyncio.run(measure(**vars(parser.parse_args())))
