"""Commands about what the bot has just said."""

from bot.commands.call import Call, short
from bot.events import Response
from nlp.reply import Origin

_WITHOUT_CONFIDENCE = (
    Origin.FALLBACK,
    Origin.SAFETY,
    Origin.OFFER,
    Origin.SKILL,
    Origin.LLM,
    Origin.MEMORY,
)


async def good(call: Call) -> Response:
    reply = await call.bot_reply()
    if await call.services.learner.approve(call.chat, await call.actor_for(reply), reply):
        return call.say("good")
    return call.say("good-answer" if Origin(reply.origin or "").is_answer else "good-unlearned")


async def bad(call: Call) -> Response:
    reply = await call.bot_reply()
    if reply.origin == Origin.SAFETY:
        return call.say("bad-safety")
    is_off = await call.services.learner.disapprove(call.chat, await call.actor_for(reply), reply)
    return call.say("bad" if is_off else "bad-reported")


async def why(call: Call) -> Response:
    reply = await call.bot_reply()
    text = call.text(f"why-{reply.origin}")
    if reply.origin not in _WITHOUT_CONFIDENCE:
        text = call.text("why", origin=text, sure=f"{reply.confidence:.0%}")
    if reply.matched:
        number = f" (#{reply.lesson})" if reply.lesson else ""
        text += call.text("why-matched", title=short(reply.matched, 200) + number)
    if reply.reference and call.message.sender and call.message.sender.is_owner:
        text += call.text("why-pair", pair=reply.reference)
    return Response(text)


async def reset(call: Call) -> Response:
    await call.store.log.reset(call.chat, call.message.chat.thread, call.person.id)
    return call.say("reset")
