"""Run the bot against a server that enforces Telegram's limits and fails a tenth of all calls.

python -m benchmarks.telegram_faults
"""

import argparse
import asyncio
import sys
from itertools import islice

from benchmarks.telegram_rig import audit, fresh_home, group_calls, replies_reach, started
from tests.fake_telegram import FakeTelegram


async def measure(updates: int, chats: int) -> bool:
    async with FakeTelegram(limits=True, failure_rate=0.1) as telegram:
        with fresh_home(telegram):
            async with started() as process:
                asked = list(islice(group_calls(telegram, chats), updates))
                await replies_reach(updates, telegram, process)
                stayed_up = process.returncode is None
            print(f"calls failed {telegram.failures}, sends over a flood limit {telegram.floods}")
            print(f"the process {'stayed up' if stayed_up else 'exited'}")
            return await audit(telegram, asked) and stayed_up


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--updates", type=int, default=1000)
    parser.add_argument("--chats", type=int, default=200)
    sys.exit(not asyncio.run(measure(**vars(parser.parse_args()))))
