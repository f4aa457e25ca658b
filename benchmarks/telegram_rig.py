"""What the Telegram benchmarks share: a real bot process, traffic for it, and an audit."""

import asyncio
import itertools
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

from benchmarks.table import row
from bot.settings import Settings
from storage.store import open_store
from tests.fake_telegram import GROUP, FakeTelegram

ROOT = Path(__file__).parents[1]
RUN = ("-P", "-c", "from bot.cli.main import main; main()", "run")
Json = dict[str, Any]


class Replies(list[Json]):
    """Leaves out the consent question, which follows the first reply in each private chat."""

    def append(self, sent: Json) -> None:
        if "reply_markup" not in sent:
            super().append(sent)


@asynccontextmanager
async def started(
    arguments: Sequence[str] = RUN, python: str = sys.executable
) -> AsyncIterator[asyncio.subprocess.Process]:
    with tempfile.TemporaryFile("w+") as log:
        process = await asyncio.create_subprocess_exec(python, *arguments, stderr=log)
        try:
            yield process
        finally:
            if process.returncode is None:
                process.terminate()
            if await process.wait() > 0:
                log.seek(0)
                sys.exit(f"The bot exited with {process.returncode}:\n{log.read()[-2000:]}")


async def replies_reach(
    count: int, telegram: FakeTelegram, process: asyncio.subprocess.Process
) -> None:
    """Also returns if the bot exits, or sends nothing for a minute."""
    while (seen := len(telegram.sent)) < count and process.returncode is None:
        try:
            await telegram.until(lambda: len(telegram.sent) > seen or bool(process.returncode))
        except TimeoutError:
            return


def prompts() -> Iterator[str]:
    """Chinese and English chat lines, none twice: first alone, then two to a message."""
    files = sorted((ROOT / "nlp/rebuild/moods").glob("*_chat.txt"))
    read = (line for file in files for line in file.read_text("utf-8").splitlines())
    lines = sorted({line for line in read if line[:1].isalnum()}, key=lambda line: line[::-1])
    yield from lines
    for step in itertools.count(1):
        yield from (f"{a} {b}" for a, b in zip(lines, lines[step:], strict=False))


def group_calls(telegram: FakeTelegram, chats: int) -> Iterator[Json]:
    """Sends a message at each step. To groups, since a reply there names what it answers."""
    for number, text in enumerate(prompts()):
        chat = number * 7919 % chats
        yield telegram.say(f"@myna_test_bot {text}", sender=100 + chat, chat=GROUP - chat)


def answered(reply: Json) -> int:
    return int(reply["reply_parameters"]["message_id"])


async def audit(title: str, telegram: FakeTelegram, asked: list[Json]) -> bool:
    """Prints what became of the messages. True if each was logged once and answered in order."""
    settings = Settings.load()
    async with open_store(settings.home, settings.storage, str) as store:
        keys = [(f"telegram:{each['chat']['id']}", str(each["message_id"])) for each in asked]
        logged = sum([await store.log.find(*key) is not None for key in keys])
        turns = await store.log.size()
    by_chat = defaultdict(list)
    for reply in telegram.sent:
        by_chat[reply["chat_id"]].append(answered(reply))
    disordered = sum(ids != sorted(ids) for ids in by_chat.values())
    replies = Counter(map(answered, telegram.sent))
    row(
        title,
        f"{logged:,} logged, {len(replies):,} answered, {disordered} chats out of order, "
        f"{replies.total() - len(replies)} duplicate replies",
    )
    return len(asked) == logged == len(replies) == turns / 2 and not disordered
