"""A simulated community, then a retrain beside the running bot.

Members of twenty groups replay zh_weibo.train, a third of them at each level of consent. Some
sharers teach the zh_smalltalk pairs, and five accounts flood spam.
"""

import asyncio
import os
import random
import resource
import sys
import time
from pathlib import Path
from statistics import fmean

from benchmarks.public import fresh_home, megabytes, pairs, rows
from benchmarks.table import lasting, row
from benchmarks.telegram_rig import started
from nlp.evaluation import surprise
from nlp.responder import Responder
from nlp.seq2seq.exchange import Exchange
from nlp.seq2seq.starter import held_out_exchanges
from nlp.text.segment import words
from tests.fake_telegram import FakeTelegram
from tests.world import World

LEVELS = ("off", "here", "share")
SPAM = ["想变美就来星辰小铺看看", "星辰小铺今天全场特价快来", "姐妹们都在星辰小铺买买买"]


async def live(
    world: World, dialogs: list[tuple[str, str]], lessons: list[tuple[str, str]]
) -> None:
    chance = random.Random(0)
    members = {str(1000 + n): (str(-1 - n % 20), LEVELS[n % 3]) for n in range(300)}
    for who, (group, level) in members.items():
        await world.say(who, f"/learn {level}", group)
    for prompt, reply in dialogs:
        group, level = members[chance.choice(list(members))]
        # Friends tend to choose alike, so most exchanges are between people of one level.
        alike = chance.random() < 0.6
        circle = [
            w for w, (g, chosen) in members.items() if g == group and (chosen == level or not alike)
        ]
        asker, answerer = chance.sample(circle, 2)
        asked = await world.say(asker, prompt, group, addressed=False)
        await world.say(answerer, reply, group, addressed=False, quote=asked.message)
    for number, (prompt, reply) in enumerate(lessons):
        await world.share(str(2000 + number % 20), f"{prompt} | {reply}")
    for spammer in range(5):
        flood = chance.sample(dialogs, 300)
        await world.share(
            str(3000 + spammer),
            *(f"{p} | {chance.choice(SPAM)}{n}" for n, (p, _) in enumerate(flood)),
        )


def reworded(prompt: str, chance: random.Random) -> str:
    """Without its punctuation and one of its words, and with a filler at one end."""
    kept = [word for word in words(prompt) if word.isalnum()]
    if len(kept) > 3:
        del kept[chance.randrange(len(kept))]
    return chance.choice(["话说{}", "{}啊", "那个，{}", "{}呢"]).format("".join(kept))


def perplexities(held_out: dict[str, list[Exchange]]) -> dict[str, float]:
    model = Responder.load().knowledge.seq2seq
    return {name: surprise(model, exchanges).perplexity for name, exchanges in held_out.items()}


async def retrain_beside_bot(home: Path) -> tuple[float, int]:
    """The retrain's seconds, and its peak megabytes added to those of a real bot process."""
    async with FakeTelegram() as telegram:
        os.environ.update(telegram.environment)
        async with started() as bot:
            await telegram.ask("你好")
            start = time.perf_counter()
            retrain = await asyncio.create_subprocess_exec(
                sys.executable, "-m", "nlp.retrain", "--approve-all", stdout=sys.stderr, cwd=home
            )
            await retrain.wait()
            children = resource.getrusage(resource.RUSAGE_CHILDREN)
            return time.perf_counter() - start, megabytes(bot.pid) + children.ru_maxrss // 1024


async def main(data: Path) -> None:
    unrelated = pairs(data, "dialog/zh_weibo.dev")
    held_out = {
        "`zh_weibo.dev`": [Exchange(*pair) for pair in unrelated],
        "the held-out starter": held_out_exchanges(),
    }
    before = perplexities(held_out)
    async with World() as world:
        await live(
            world, pairs(data, "dialog/zh_weibo.train"), pairs(data, "recall/zh_smalltalk.teach")
        )
        seconds, memory = await retrain_beside_bot(world.settings.home)
        release = await world.store.releases.live()
        taken = await world.store.pairs.of_release(release.id)
        row(
            f"Retrain on {len(taken):,} shared pairs",
            f"{lasting(seconds)}, {memory} MB with the bot",
        )
        for name, after in perplexities(held_out).items():
            change = f"{after / before[name] - 1:+.1%}"
            row(f"Perplexity on {name}", f"{after:,.1f}", f"before: {before[name]:,.1f}", change)

        async def ask(texts: list[str]) -> list[str]:
            return [
                await world.ask(str(10_000 + len(texts) * 10_000 + n), t)
                for n, t in enumerate(texts)
            ]

        chance = random.Random(1)
        shared = chance.sample([pair for pair in taken if pair.kind == "exchange"], 500)
        given = await ask([reworded(pair.prompt, chance) for pair in shared])
        share = fmean(text == pair.reply for text, pair in zip(given, shared, strict=True))
        row("Mechanically reworded group prompts that get their answer", f"{share:.1%}")
        asked = [each for each in rows(data, "recall/zh_smalltalk.ask") if each["answer"]]
        given = await ask([each["text"] for each in asked])
        share = fmean(text == each["answer"] for text, each in zip(given, asked, strict=True))
        row("Real rephrasings of taught prompts that get their answer", f"{share:.1%}")
        given = await ask([prompt for prompt, _ in unrelated])
        spam = sum("星辰小铺" in text for text in given)
        row("Unrelated prompts that get the spam", f"{spam} of {len(given):,}")


if __name__ == "__main__":
    with fresh_home():
        asyncio.run(main(Path(sys.argv[1])))
