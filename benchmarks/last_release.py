"""Processor time and memory beside the last release, each in an environment of its own.

The two take turns, and each time is the best of five rounds, since other work on the machine can
only add to it. Memory is the highest.
"""

import asyncio
import os
import sys
import time
from collections.abc import Callable
from itertools import cycle
from pathlib import Path

from benchmarks.peers import RELEASE, last_release, run_in, this_version
from benchmarks.public import (
    chat_lines,
    fresh_home,
    megabytes,
    pairs,
    processor_seconds,
    rows,
    seconds_of,
)
from benchmarks.table import faster, lasting, row
from benchmarks.telegram_rig import RUN, Replies, replies_reach, started
from nlp.text.normalize import converter
from tests.fake_telegram import FakeTelegram

ROUNDS, UPDATES, CHATS = 5, 400, 200
REPLIES = """
from pathlib import Path
from nlp import Responder
from nlp.corpus import sources
from nlp.home import home_folder
if given["taught"] and not sources.sources(home_folder()):
    sources.add(home_folder(), Path("taught"), given["taught"])
responder = Responder.load()
for text in ("你好", "我养了一只猫", "hello", "i love my cat"):
    responder.reply([text])
started = time.process_time()
for history in given["asked"]:
    responder.reply(history)
result = (time.process_time() - started) / len(given["asked"])
"""
SENTIMENT = """
from nlp import SentimentAnalyzer
analyzer = SentimentAnalyzer.load()
analyzer.analyze(["hello 你好"])
started = time.process_time()
analyzer.analyze(given)
result = (time.process_time() - started) / len(given)
"""
Figures = dict[str, float]


def compare(measure: Callable[[str], Figures]) -> None:
    """measure is given a Python. Each keeps its home folder from round to round."""
    pythons, found = (this_version(), last_release()), ([], [])
    with fresh_home() as home:
        for _ in range(ROUNDS):
            for number, python in enumerate(pythons):
                os.environ["MYNA_HOME"] = f"{home}-{number}"
                found[number].append(measure(python))
    for title in found[0][0]:
        choose = max if title.endswith("memory") else min
        ours, theirs = (choose(figures[title] for figures in each) for each in found)
        if choose is max:
            row(title, f"{ours:.0f} MB", f"{RELEASE}: {theirs:.0f} MB", f"{ours / theirs:.2f}")
        else:
            row(title, lasting(ours), f"{RELEASE}: {lasting(theirs)}", faster(ours, theirs))


def replies(title: str, asked: list[list[str]], taught: list[tuple[str, str]]) -> None:
    compare(lambda python: {title: run_in(python, REPLIES, {"asked": asked, "taught": taught})})


def sentiment(data: Path, name: str) -> None:
    texts = [each["text"] for each in rows(data, f"sentiment/{name}")]
    compare(lambda python: {f"Sentiment of a post of `{name}`": run_in(python, SENTIMENT, texts)})


async def over_telegram(python: str, lines: list[str]) -> Figures:
    """Lines in both Chinese scripts and English, in private chats that start empty."""
    first_id = int(time.time()) * CHATS
    senders = cycle(range(first_id, first_id + CHATS))
    async with FakeTelegram() as telegram:
        telegram.sent = Replies()
        os.environ.update(telegram.environment)
        async with started(RUN, python) as process:

            async def send(texts: list[str]) -> float:
                before, expected = processor_seconds(process.pid), len(telegram.sent) + len(texts)
                for text in texts:
                    telegram.say(text, sender=next(senders))
                await replies_reach(expected, telegram, process)
                return processor_seconds(process.pid) - before

            await send(lines[-CHATS:])
            singly = [await send([line]) for line in lines[:UPDATES]]
            backlog = await send(lines[UPDATES : 5 * UPDATES])
            return {
                "A Telegram update, one at a time": sum(singly) / UPDATES,
                "A Telegram update, in a backlog": backlog / (4 * UPDATES),
                "The serving bot's peak memory": megabytes(process.pid),
            }


def main(data: Path) -> None:
    lines = chat_lines(data)
    talks = [e["turns"] for each in ("zh", "en") for e in rows(data, f"talk/{each}_with_bots")]
    replies("A reply to a line of chat", [[line] for line in lines[:1000]], [])
    replies("A reply within a conversation", talks, [])
    questions = [[each["text"]] for each in rows(data, "recall/en_banking_5.ask")[:500]]
    replies(
        "A reply from 385 taught questions", questions, pairs(data, "recall/en_banking_5.teach")
    )
    long = [[" ".join(lines[start : start + 800 : 2])[:4096]] for start in range(50)]
    replies("A reply to 4,096 characters", long, [])
    for name in ("en_tweets.dev", "zh_weibo.dev"):
        sentiment(data, name)
    command = (*RUN[:-1], "reply", "你好")
    compare(lambda python: {"`myna reply 你好`, by the clock": seconds_of(python, *command)})
    traditional = converter("s2tw").convert
    mixed = [traditional(line) if n % 4 == 0 else line for n, line in enumerate(lines)]
    compare(lambda python: asyncio.run(over_telegram(python, mixed)))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
