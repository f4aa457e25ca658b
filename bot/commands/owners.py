"""Commands for those who run the bot."""

import asyncio
import time

from bot import admin
from bot.commands.call import Call, short
from bot.events import Button, Response
from nlp.errors import NlpError
from nlp.reply import PairId
from nlp.retrain.outcome import describe

_running: set[asyncio.Task[None]] = set()  # the loop holds tasks only weakly
_PAIRS_SHOWN = 12


async def stats(call: Call) -> Response:
    found = await admin.stats(call.services.settings, call.store)
    when = found.retrained and time.strftime("%Y-%m-%d %H:%M", time.localtime(found.retrained))
    return call.say(
        "stats",
        turns=found.turns,
        **{level.name.lower(): count for level, count in found.people.items()},
        shared=found.shared,
        live=found.in_service,
        waiting=found.waiting,
        corpus=found.corpus,
        retrained=when or "-",
    )


async def review(call: Call) -> Response:
    """/review [approve|reject [person|group] ID...]"""
    if not call.message.chat.private:
        return call.say("private-only")
    decision, done = None, ""
    if call.argument:
        verdict, *names = call.argument.lower().split()
        scope = names.pop(0) if names and names[0] in ("person", "group") else "pair"
        if verdict not in ("approve", "reject") or not names:
            return call.say("review-usage")
        platform = call.person.id.partition(":")[0]
        decision = admin.Decision(names, scope, verdict == "approve", platform)
        done = call.text(f"review-{verdict}")
    try:
        waiting = await admin.review(call.services.settings, _PAIRS_SHOWN, decision)
    except NlpError as error:
        return Response(f"{error}\n{call.text('review-usage')}")
    if not waiting.pairs:
        return Response(done + call.text("review-none"))
    queue = [(pair, group.doubts) for group in waiting.groups for pair in group.pairs]
    lines = [
        f"{PairId(pair.id)} {short(pair.prompt, 100)} → {short(pair.reply, 1000)}"
        + "".join(f"\n⚠ {call.text(f'doubt-{doubt.name.lower()}')}" for doubt in doubts[:1])
        for pair, doubts in queue[:_PAIRS_SHOWN]
    ]
    first = PairId(queue[0][0].id)
    buttons = (
        Button(f"✓ {first}", f"/review approve {first}"),
        Button(f"✗ {first}", f"/review reject {first}"),
    )
    listing = call.text("review", count=waiting.pairs, pairs="\n".join(lines))
    return Response(f"{done}{listing}\n\n{call.text('review-usage')}", buttons=buttons)


async def retrain(call: Call) -> Response:
    async def run_and_report() -> None:
        try:
            outcome = await admin.retrain(call.services.settings)
            text = call.text("retrain-ended", report=describe(outcome))
        except admin.RetrainFailed as failure:
            text = call.text("retrain-died", status=failure.status, report=failure.cause)
        if call.message.say_later:
            await call.message.say_later(text)

    _running.add(task := asyncio.create_task(run_and_report()))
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
