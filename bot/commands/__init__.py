"""Every chat command, wired in one table."""

import re
from collections.abc import Awaitable, Callable

from bot.commands import consent, feelings, owners, replies, settings, teaching
from bot.commands.call import Call, Refusal
from bot.events import Response
from bot.phrases import phrase
from nlp.text.language import Language

_COMMAND = re.compile(r"\s*[/／]([A-Za-z]\w*)(?:@\w+)?(?![\w/])\s*(.*)", re.S | re.A)


async def start(call: Call) -> Response:
    welcome = call.text("welcome", name=call.services.settings.replies.name_in(call.language))
    if not call.message.chat.private or call.standing.asked:
        return Response(welcome)
    await call.store.people.note(call.chat, call.person.id, call.standing.language, asked=True)
    question = consent.consent_question(call)
    return Response(f"{welcome}\n\n{question.text}", buttons=question.buttons)


async def help_(call: Call) -> Response:
    is_owner = bool(call.message.sender and call.message.sender.is_owner)
    lines = (f"/{name} {about}" for name, about in menu(call.language, is_owner)[2:])
    name = call.services.settings.replies.name_in(call.language)
    return call.say("help", name=name, commands="\n".join(lines))


_FOR_OWNERS = {"stats": owners.stats, "retrain": owners.retrain, "block": owners.block}
COMMANDS: dict[str, Callable[[Call], Awaitable[Response]]] = {
    "start": start,
    "help": help_,
    "sentiment": feelings.sentiment,
    "mood": feelings.mood,
    "teach": teaching.teach,
    "taught": teaching.taught,
    "unteach": teaching.unteach,
    "good": replies.good,
    "bad": replies.bad,
    "why": replies.why,
    "reset": replies.reset,
    "learn": consent.learn,
    "privacy": consent.privacy,
    "mydata": consent.mydata,
    "forget": consent.forget,
    "settings": settings.settings,
    **_FOR_OWNERS,
}


def menu(language: Language, for_owner: bool = False) -> list[tuple[str, str]]:
    names = (name for name in COMMANDS if for_owner or name not in _FOR_OWNERS)
    return [(name, phrase(f"menu-{name}", language)) for name in names]


def parse(text: str) -> tuple[str, str] | None:
    """A command's name and what follows it."""
    found = _COMMAND.match(text)
    return (found[1].lower(), found[2].strip()) if found else None


async def run_command(name: str, call: Call) -> Response | None:
    if name not in COMMANDS:
        # In a group it is probably meant for another bot.
        return call.say("unknown-command") if call.message.chat.private else None
    try:
        if name in _FOR_OWNERS and not call.person.is_owner:
            return call.say("owners-only", id=call.person.id.partition(":")[2])
        return await COMMANDS[name](call)
    except Refusal as refusal:
        return refusal.response
