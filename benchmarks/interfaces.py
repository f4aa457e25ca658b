"""Replies through each interface, one at a time to one person, for 100 and 1,000 messages."""

import asyncio
import sys
import time
from collections.abc import Awaitable, Callable
from pathlib import Path

from benchmarks.public import MYNA, chat_lines, fresh_home, megabytes, seconds_of
from benchmarks.table import growth, row
from benchmarks.telegram_rig import Replies, replies_reach, started
from nlp import Responder
from tests.fake_qq import qq_client
from tests.fake_telegram import FakeTelegram

FEW, MANY = 100, 1000


async def time_replies(
    title: str, ask: Callable[[str], Awaitable[object]], lines: list[str]
) -> None:
    async def seconds(some: list[str]) -> float:
        begun = time.perf_counter()
        for line in some:
            await ask(line)
        return time.perf_counter() - begun

    await seconds(["你好", "hello"])
    few = await seconds(lines[-FEW:])
    growth(f"{MANY:,} replies {title}", await seconds(lines[:MANY]), few)


async def main(lines: list[str]) -> None:
    async with FakeTelegram() as telegram:
        with fresh_home(**telegram.environment):
            responder, telegram.sent = Responder.load(), Replies()

            async def library(line: str) -> None:
                responder.reply([line])

            await time_replies("from the library", library, lines)
            for command, many in (("reply", MANY), ("chat", MANY), ("sentiment", 10 * MANY)):
                large, small = (
                    seconds_of(MYNA, command, stdin="\n".join(lines[:count]))
                    for count in (many, many // 10)
                )
                growth(f"{many:,} lines piped to `myna {command}`", large, small)
            async with started() as process:

                async def over_telegram(line: str) -> None:
                    telegram.say(line)
                    await replies_reach(len(telegram.sent) + 1, telegram, process)

                await time_replies("over Telegram", over_telegram, lines)
                for command in ("/sentiment 真讨厌", "/mood"):
                    await over_telegram(command)
                row("Peak memory of the serving bot", f"{megabytes(process.pid)} MB")
            async with qq_client() as qq:
                await time_replies("over NoneBot2", lambda t: qq.ask(t, group=1, at=True), lines)


if __name__ == "__main__":
    asyncio.run(main(chat_lines(Path(sys.argv[1]))))
