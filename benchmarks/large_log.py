"""Chat commands and a retrain as the log grows to a million rows, and a chat with many lessons.

Other chats' rows are copies, under other ids, of rows that the real conversation core wrote.
"""

import asyncio
import sqlite3
import sys
import time
from contextlib import closing
from pathlib import Path
from statistics import median

import aiohttp
from aiohttp.test_utils import unused_port

from benchmarks.public import chat_lines, fresh_home, seconds_of
from benchmarks.table import growth
from bot.lessons import NewLesson
from bot.settings import Settings
from bot.web.server import serving
from storage.values import Actor
from tests.world import OWNER, World

ROWS, LESSONS = 1_000_000, 10_000
_NUMBERS = "WITH RECURSIVE copy(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM copy WHERE n < :copies)"
_COPIES = (
    """INSERT INTO turns (chat, thread, person, at, sealed, level, in_context, source)
    SELECT n, thread, n, at, sealed, level, in_context, source FROM copy, turns""",
    """INSERT INTO pairs (chat, kind, level, at, by, prompt, reply, prompt_key, reply_key)
    SELECT n, kind, 1, at, n, prompt, reply, random(), random() FROM copy, pairs""",
    "INSERT OR IGNORE INTO pairs_authors SELECT id, by, chat FROM pairs",
    """INSERT INTO members (chat, person, level, asked, language, at)
    SELECT n, n, 1, 1, 'zh', 0 FROM copy""",
)


async def seconds(world: World, who: str, *texts: str) -> float:
    """The median over the texts."""
    times = []
    for text in texts:
        started = time.perf_counter()
        await world.say(who, text)
        times.append(time.perf_counter() - started)
    return median(times)


async def slowest_view() -> float:
    settings = Settings.load()
    settings.web.port, times = unused_port(), []
    async with serving(settings) as access, aiohttp.ClientSession() as session:
        session.headers["Authorization"] = f"Bearer {access.token}"
        for view in ("", "answers", "review", "try", "overview", "training") * 2:
            started = time.perf_counter()
            await session.get(f"http://127.0.0.1:{settings.web.port}/{view}", raise_for_status=True)
            times.append(time.perf_counter() - started)
    return max(times[len(times) // 2 :])  # the first round loads the templates


async def with_log(rows: int, lines: list[str]) -> dict[str, float]:
    async with World() as world:
        await world.share("7", *(f"{lines[n]} | {lines[n + 2]}" for n in range(0, 60, 3)))
        await seconds(world, "7", *lines[100:200])
        with closing(sqlite3.connect(world.store.database.path)) as connection, connection:
            copies = {"copies": rows // await world.store.log.size()}
            for statement in _COPIES:
                connection.execute(f"{_NUMBERS} {statement}", copies)
        again = [f"/teach {lines[0]} | {answer}" for answer in lines[300:305]]
        return {
            "A reply": await seconds(world, "7", *lines[200:241]),
            "`/teach` over an old answer": await seconds(world, "7", *again),
            "`/mood`": await seconds(world, "7", *["/mood"] * 5),
            "`/mydata`": await seconds(world, "7", *["/mydata"] * 5),
            "`/stats`": await seconds(world, OWNER, *["/stats"] * 5),
            "The admin's slowest view": await slowest_view(),
            "A retrain": seconds_of(sys.executable, "-m", "nlp.retrain", "--approve-all"),
            "`/forget yes`": await seconds(world, "7", "/forget yes"),
        }


async def with_lessons(count: int, lines: list[str]) -> dict[str, float]:
    async with World() as world:
        await seconds(world, "7", "你好", "hello")
        lessons = [NewLesson([p], r) for p, r in zip(lines[:count], lines[2:], strict=False)]
        await world.conversation.services.lessons.add_many(
            "telegram:7", Actor("telegram:7", True), lessons
        )
        corrections = [
            await seconds(world, "7", f"/teach {prompt} | yes") + await seconds(world, "7", prompt)
            for prompt in lines[:9]
        ]
        return {
            "`/teach`": await seconds(world, "7", *(f"/teach {t} | yes" for t in lines[-21:])),
            "A reply": await seconds(world, "7", *lines[-62:-21]),
            "Correcting a lesson and asking it": median(corrections),
            "`/taught`": await seconds(world, "7", *["/taught"] * 5),
        }


def main(lines: list[str]) -> None:
    for measure, size, setting in (
        (with_log, ROWS, "a log of {:,} rows"),
        (with_lessons, LESSONS, "{:,} lessons in the chat"),
    ):
        results = []
        for each in (size, size // 100):
            with fresh_home():
                results.append(asyncio.run(measure(each, lines)))
        for name, large in results[0].items():
            growth(
                f"{name} with {setting.format(size)}",
                large,
                results[1][name],
                f"with {size // 100:,}",
            )


if __name__ == "__main__":
    main(chat_lines(Path(sys.argv[1])))
