"""Commands for those who run the bot."""

import asyncio
import os
import sys
import time

from bot.commands.call import Call
from bot.events import Response
from nlp.corpus.sources import sources
from nlp.settings import CONFIG_VARIABLE
from storage.values import Level

_running: set[asyncio.Task[None]] = set()  # the loop holds tasks only weakly


async def stats(call: Call) -> Response:
    store = call.store
    people, release = await store.people.counts_by_level(), await store.releases.live()
    return call.say(
        "stats",
        turns=await store.log.size(),
        **{level.name.lower(): people[level] for level in (Level.OFF, Level.HERE, Level.SHARE)},
        shared=await store.pairs.shared_count(),
        live=await store.releases.size(release.id) if release else 0,
        corpus=sum(source.pairs for source in sources(call.services.settings.home)),
        retrained=time.strftime("%Y-%m-%d %H:%M", time.localtime(release.at)) if release else "-",
    )


async def retrain(call: Call) -> Response:
    """In a process of its own, so that serving needs no torch and outlives a crash."""
    settings = call.services.settings
    config = {CONFIG_VARIABLE: str(settings.file)} if settings.file else {}
    if settings.storage.key_file:
        config["MYNA_STORAGE__KEY_FILE"] = str(settings.storage.key_file)
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-m", "nlp.retrain"),
        cwd=settings.home,
        env=os.environ | config | {"MYNA_HOME": str(settings.home)},
        stdin=asyncio.subprocess.DEVNULL,
        stdout=asyncio.subprocess.PIPE,
        stderr=asyncio.subprocess.PIPE,
    )

    async def report() -> None:
        results, messages = (
            part.decode(errors="replace").strip() for part in await process.communicate()
        )
        if process.returncode:
            last_word = messages.rpartition("\n")[2] if process.returncode > 0 else ""
            text = call.text("retrain-died", status=process.returncode, report=last_word)
        else:
            text = call.text("retrain-ended", report=results)
        if call.message.say_later:
            await call.message.say_later(text)

    _running.add(task := asyncio.create_task(report()))
    task.add_done_callback(_running.discard)
    return call.say("retrain-started")


async def block(call: Call) -> Response:
    words, quote = call.argument.split(), call.message.quote
    is_blocked = "off" not in map(str.lower, words)
    platform = call.person.id.partition(":")[0]
    if ids := [word for word in words if word.lower() != "off"]:
        # A name cannot be turned into an id, and blocking it would silently do nothing.
        is_id = ids[0].isdecimal() or (platform != "telegram" and not ids[0].startswith("@"))
        person = f"{platform}:{ids[0]}" if is_id else ""
    else:
        person = quote.sender.id if quote and quote.sender and not quote.from_myna else ""
    if not person:
        return call.say("block-usage")
    await call.store.people.block(person, is_blocked)
    return call.say("blocked" if is_blocked else "unblocked", id=person.partition(":")[2])
