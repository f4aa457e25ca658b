"""Kill the bot at random moments, and see that no message is lost."""

import asyncio
import random
import sys
from itertools import islice

from benchmarks.public import fresh_home
from benchmarks.table import row
from benchmarks.telegram_rig import answered, audit, group_calls, replies_reach, started
from tests.fake_telegram import FakeTelegram


async def measure(updates: int, chats: int, kills: int) -> bool:
    chance, share = random.Random(0), updates // (kills + 1)
    async with FakeTelegram() as telegram:
        with fresh_home(**telegram.environment):
            calls, asked, in_flight = group_calls(telegram, chats), [], set()
            for _ in range(kills):
                async with started() as process:
                    asked += islice(calls, share)
                    moment = len(telegram.sent) + chance.randint(1, share)
                    await replies_reach(min(moment, len(asked)), telegram, process)
                    await asyncio.sleep(chance.uniform(0, 0.02))
                    process.kill()
                    await process.wait()
                await asyncio.sleep(0.1)
                # Only each chat's last reply can have been sent and not yet recorded.
                in_flight |= {*{sent["chat_id"]: answered(sent) for sent in telegram.sent}.values()}
            async with started() as process:
                asked += islice(calls, updates - len(asked))
                while missing := updates - len(set(map(answered, telegram.sent))):
                    before = len(telegram.sent)
                    await replies_reach(before + missing, telegram, process)
                    if len(telegram.sent) == before:
                        break
            ids = list(map(answered, telegram.sent))
            unexplained = {each for each in ids if ids.count(each) > 1} - in_flight
            title = f"{updates:,} updates over {chats} groups, with {kills} `kill -9`s"
            is_whole = await audit(title, telegram, asked)
            row("Duplicates that were not in flight at a kill", str(len(unexplained)))
            return is_whole and not unexplained


if __name__ == "__main__":
    sys.exit(not asyncio.run(measure(updates=1000, chats=200, kills=10)))
