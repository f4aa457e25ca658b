"""Kill the bot at random moments, and see that no message is lost.

python -m benchmarks.telegram_kills
"""

import argparse
import asyncio
import random
import sys
from itertools import islice

from benchmarks.telegram_rig import answered, audit, fresh_home, group_calls, replies_reach, started
from tests.fake_telegram import FakeTelegram


async def measure(updates: int, chats: int, kills: int) -> bool:
    chance, share = random.Random(0), updates // (kills + 1)
    async with FakeTelegram() as telegram:
        with fresh_home(telegram):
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
            print(f"kills {kills}, duplicates that were not in flight at one {len(unexplained)}")
            return await audit(telegram, asked) and not unexplained


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--updates", type=int, default=1000)
    parser.add_argument("--chats", type=int, default=200)
    parser.add_argument("--kills", type=int, default=10)
    sys.exit(not asyncio.run(measure(**vars(parser.parse_args()))))
