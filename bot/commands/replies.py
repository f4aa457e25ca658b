"""Commands about what the bot has just said."""

from bot.commands.call import Call
from bot.events import Response


async def good(call: Call) -> Response:
    learned = await call.services.learner.approve(call.chat, await call.bot_reply())
    return call.say("good" if learned else "good-unlearned")


async def bad(call: Call) -> Response:
    noted = await call.services.learner.disapprove(
        call.chat, call.person.id, await call.bot_reply()
    )
    return call.say("bad" if noted else "no-reply-yet")


async def why(call: Call) -> Response:
    origin = (await call.bot_reply()).origin
    assert origin
    text = call.text(f"why-{origin.source}")
    if origin.source not in ("fallback", "crisis"):
        text = call.text("why", origin=text, sure=f"{origin.confidence:.0%}")
    if origin.reference and call.message.sender and call.message.sender.is_owner:
        text += call.text("why-pair", pair=origin.reference)
    return Response(text)


async def reset(call: Call) -> Response:
    await call.store.log.reset(call.chat, call.message.chat.thread, call.person.id)
    return call.say("reset")
