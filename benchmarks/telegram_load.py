"""Updates a second beside an echo bot, and memory over a long run. Rate limits are off."""

import asyncio
import sys
import time
from collections.abc import Sequence
from itertools import islice

from benchmarks.public import fresh_home, megabytes
from benchmarks.table import row
from benchmarks.telegram_rig import RUN, Replies, prompts, replies_reach, started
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


async def run(program: Sequence[str], updates: int, chats: int) -> tuple[float, list[int]]:
    """Updates a second once warm, and resident megabytes after each tenth of the run."""
    async with FakeTelegram() as telegram:
        telegram.sent = Replies()
        with fresh_home(**telegram.environment):
            async with started(program) as process:
                telegram.say("hello")
                await replies_reach(1, telegram, process)
                for number, text in enumerate(islice(prompts(), updates)):
                    telegram.say(text, sender=100 + number % chats)
                start, memory = time.perf_counter(), []
                for tenth in range(1, 11):
                    await replies_reach(1 + updates * tenth // 10, telegram, process)
                    memory.append(megabytes(process.pid, "VmRSS"))
                if len(telegram.sent) != updates + 1:
                    sys.exit(f"{len(telegram.sent) - 1} replies came for {updates} updates.")
                return updates / (time.perf_counter() - start), memory


async def measure(updates: int, chats: int, echo_updates: int) -> None:
    echo, _ = await run(("-c", ECHO), echo_updates, chats)
    myna, memory = await run(RUN, updates, chats)
    row("Telegram updates a second", f"{myna:.0f}", f"echo bot {echo:.0f}", f"{myna / echo:.2f}")
    title = f"MB after each tenth of {updates:,} updates from {chats:,} chats"
    row(title, " ".join(map(str, memory)))


if __name__ == "__main__":
    asyncio.run(measure(updates=50_000, chats=10_000, echo_updates=5000))
