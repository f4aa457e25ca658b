"""Run the bot against a server that enforces Telegram's limits and fails a tenth of all calls."""

import asyncio
import sys
from itertools import islice

from benchmarks.public import fresh_home
from benchmarks.table import row
from benchmarks.telegram_rig import audit, group_calls, replies_reach, started
from tests.fake_telegram import FakeTelegram


async def measure(updates: int, chats: int) -> bool:
    async with FakeTelegram(limits=True, failure_rate=0.1) as telegram:
        with fresh_home(**telegram.environment):
            async with started() as process:
                asked = list(islice(group_calls(telegram, chats), updates))
                await replies_reach(updates, telegram, process)
                stayed_up = process.returncode is None
            title = f"{updates:,} updates with {telegram.failures} failed calls"
            is_whole = await audit(title, telegram, asked)
            row(
                "Sends over a flood limit, and exits", f"{telegram.floods} and {int(not stayed_up)}"
            )
            return is_whole and stayed_up


if __name__ == "__main__":
    sys.exit(not asyncio.run(measure(updates=1000, chats=200)))
