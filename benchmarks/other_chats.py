"""What another chat notices while one command runs on a very large input.

A real bot process answers one person, message after message, until the command has been answered.
"""

import asyncio
import csv
import io
import os
import sys
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import asynccontextmanager
from functools import partial
from itertools import cycle, islice
from multiprocessing import get_context
from pathlib import Path
from statistics import median, quantiles
from typing import Any

from benchmarks.public import chat_lines, fresh_home, megabytes
from benchmarks.table import lasting, row
from benchmarks.telegram_rig import started
from bot.settings import Settings
from nlp.corpus.answer_files import MOST_QUESTIONS
from nlp.corpus.database import store_of
from storage.values import ImportedPair, Level, Said
from tests.fake_telegram import GROUP, FakeTelegram

BYSTANDER, TALKER, ADMIN, OWNER, STRANGER = range(101, 106)
LONG_MESSAGES, LONGEST, GROUP_PAIRS, SHARED_PAIRS = 3000, 4096, 45_000, 5000
ENDS_WITH = {"/mood": "sendPhoto", "/mydata": "sendDocument", "/taught export": "sendDocument"}


class Bot:
    def __init__(self, telegram: FakeTelegram, pid: int, lines: list[str]) -> None:
        self.telegram, self._pid, self._lines = telegram, pid, cycle(lines)
        self.usual = 0.0

    async def reply_in(
        self, chat: int, send: Callable[[], object], last: str = "sendMessage"
    ) -> None:
        """last is the method that ends the reply."""
        sent, before = self.telegram.sent, len(self.telegram.sent)
        send()
        while not any((each["chat_id"], each["method"]) == (chat, last) for each in sent[before:]):
            before = len(sent)
            await self.telegram.until(lambda: len(sent) > before)  # noqa: B023

    async def ask(self, text: str, sender: int, chat: int | None = None) -> None:
        say = partial(self.telegram.say, text, sender, chat)
        await self.reply_in(chat or sender, say, ENDS_WITH.get(text, "sendMessage"))

    async def bystander_seconds(self) -> float:
        begun = time.perf_counter()
        await self.ask(next(self._lines), BYSTANDER)
        return time.perf_counter() - begun

    async def report(self, title: str, command: Awaitable[object]) -> None:
        Path(f"/proc/{self._pid}/clear_refs").write_text("5")  # starts the peak afresh
        memory, begun, times = megabytes(self._pid), time.perf_counter(), []
        running = asyncio.ensure_future(command)
        while len(times) < 2 or not running.done():
            times.append(await self.bystander_seconds())
        await running
        middle, slow = median(times), quantiles(times, n=20, method="inclusive")[-1]
        row(
            f"{title}: {lasting(time.perf_counter() - begun)}, +{megabytes(self._pid) - memory} MB",
            f"median {lasting(middle)}, 95% within {lasting(slow)}, slowest {lasting(max(times))}",
            f"usually {lasting(self.usual)}",
            f"{middle / self.usual:.1f}×, {slow / self.usual:.1f}×, {max(times) / self.usual:.0f}×",
        )


def different(lines: list[str]) -> Iterator[str]:
    return (
        f"{a} {b}" for step in range(1, 100) for a, b in zip(lines, lines[step * 2 :], strict=False)
    )


def long_text(lines: list[str], number: int = 0) -> str:
    return "。".join(lines[2 * number % 1000 :: 2][:800])[: LONGEST - 50]


def imported(lines: list[str], chat: int, count: int, level: Level) -> list[ImportedPair]:
    """Half of them have the talker's words."""
    prompts = enumerate(islice(different(lines), count))
    people = [f"telegram:{TALKER}", *(f"telegram:{1000 + n}" for n in range(50))]
    return [
        ImportedPair(
            f"telegram:{chat}",
            *(prompt, lines[n % len(lines)]),
            *(people[n % 2], people[1 + n % 50]),
            time.time(),
            level,
        )
        for n, prompt in prompts
    ]


async def add_export(name: str, *arguments: Any) -> None:
    """In a process of its own, as myna corpus add would be."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        await asyncio.get_running_loop().run_in_executor(pool, _add_export, name, *arguments)


def _add_export(name: str, *arguments: Any) -> None:
    async def add() -> None:
        async with store_of(Settings.load()) as store:
            await store.imports.replace(name, imported(*arguments))

    asyncio.run(add())


def lesson_file(lines: list[str]) -> bytes:
    questions = enumerate(islice(different(lines), MOST_QUESTIONS))
    writer = csv.writer(text := io.StringIO())
    writer.writerow(["question", "answer"])
    writer.writerows((question, f"{lines[n % 3000]} ({n})") for n, question in questions)
    return text.getvalue().encode()


@asynccontextmanager
async def running_bot(lines: list[str]) -> AsyncIterator[Bot]:
    async with store_of(Settings.load()) as store:
        talker = f"telegram:{TALKER}"
        for number in range(LONG_MESSAGES):
            await store.log.hear(Said(talker, talker, f"old {number}", long_text(lines, number)))
    async with FakeTelegram() as telegram:
        os.environ.update(telegram.environment, MYNA_TELEGRAM__OWNERS=str(OWNER))
        telegram.admins.add((GROUP, ADMIN))
        async with started() as process:
            bot = Bot(telegram, process.pid, lines)
            bot.usual = median([await bot.bystander_seconds() for _ in range(300)])
            yield bot


async def main(lines: list[str]) -> None:
    in_group, file = "@myna_test_bot 你好", lesson_file(lines)
    async with running_bot(lines) as bot:
        await bot.report(
            "`/sentiment` on 4,096 characters", bot.ask(f"/sentiment {long_text(lines)}", TALKER)
        )
        for command in ("/mood", "/mydata"):
            await bot.report(f"`{command}` over 3,000 such messages", bot.ask(command, TALKER))
        storing = add_export("group", lines, GROUP, GROUP_PAIRS, Level.HERE)
        await bot.report("Storing a chat export of 45,000 pairs", storing)
        await bot.report("That group's first message", bot.ask(in_group, ADMIN, GROUP))
        await bot.report("`/taught talk` there", bot.ask("/taught talk", ADMIN, GROUP))
        for command in ("/teach tea? | always", "/unteach tea?", "/teach up? | yes", "/forget yes"):
            await bot.ask(command, STRANGER)
        await bot.report("Its next, after a stranger's `/forget`", bot.ask(in_group, ADMIN, GROUP))
        upload = partial(bot.telegram.send_file, "faq.csv", file, "/teach", sender=ADMIN)
        await bot.report("`/teach` with a file of 20,000 lessons", bot.reply_in(ADMIN, upload))
        for command in ("/taught export", "/taught hello"):
            await bot.report(f"`{command}` over them", bot.ask(command, ADMIN))
        for line in lines[:500]:
            await bot.ask(f"@myna_test_bot {line}?", STRANGER, GROUP)
        await bot.report("`/missed` after 500 questions", bot.ask("/missed", ADMIN, GROUP))
        await add_export("shared", lines[1:], GROUP + 1, SHARED_PAIRS, Level.SHARE)
        await bot.ask("/learn share", STRANGER)
        await bot.ask("/teach tea? | always", STRANGER)
        for command in ("/stats", "/review"):
            await bot.report(f"`{command}` with 5,000 shared pairs", bot.ask(command, OWNER))
        await bot.ask("/retrain", OWNER)
        await bot.report("`/retrain` on them", bot.reply_in(OWNER, lambda: None))
        await bot.report(
            "`/forget yes`, of 25,000 pairs and those messages", bot.ask("/forget yes", TALKER)
        )


if __name__ == "__main__":
    with fresh_home():
        asyncio.run(main(chat_lines(Path(sys.argv[1]))))
