"""Every chat command, wired in one table, and those that a host program adds."""

import logging
import re
from collections.abc import Awaitable, Callable, Collection

from bot.commands import consent, feelings, listing, owners, replies, settings, teaching
from bot.commands.call import Call, Refusal
from bot.events import Message, Response
from bot.phrases import phrase
from bot.skills import log_failure, require_async
from nlp.errors import NlpError
from nlp.text.language import Language

HostCommand = Callable[[Message, str], Awaitable[str | Response | None]]

PRIVACY_COMMANDS = ("learn", "llm", "privacy", "mydata", "forget")
_COMMAND = re.compile(r"\s*[/／]([A-Za-z]\w*)(?:@\w+)?(?![\w/])\s*(.*)", re.S | re.A)
_NAME = re.compile(r"[a-z][a-z0-9_]{0,31}")


async def start(call: Call) -> Response:
    welcome = call.text("welcome", name=call.services.settings.replies.name_in(call.language))
    if not call.message.chat.private or call.membership.asked:
        return Response(welcome)
    await call.store.people.note(call.chat, call.person.id, call.membership.language, asked=True)
    question = consent.consent_question(call)
    return Response(f"{welcome}\n\n{question.text}", buttons=question.buttons)


_FOR_OWNERS = {
    "stats": owners.stats,
    "review": owners.review,
    "retrain": owners.retrain,
    "block": owners.block,
}
_BUILT_IN: dict[str, Callable[[Call], Awaitable[Response]]] = {
    "sentiment": feelings.sentiment,
    "mood": feelings.mood,
    "teach": teaching.teach,
    "taught": listing.taught,
    "unteach": teaching.unteach,
    "missed": listing.missed,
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


class Commands:
    def __init__(self, without: Collection[str] = (), has_llm: bool = False) -> None:
        self._without = {name.lstrip("/") for name in without}
        every = {"start": start, "help": self._help, **_BUILT_IN}
        if has_llm:
            every["llm"] = consent.llm
        self._built_in = {name: run for name, run in every.items() if name not in self._without}
        self._added: dict[str, tuple[str, HostCommand]] = {}

    def __contains__(self, name: object) -> bool:
        return name in self._built_in or name in self._added

    def reads_quote(self, name: str) -> bool:
        """Whether it may need the words of the message that it replies to."""
        return name in ("teach", "sentiment") or name in self._added

    def is_left_to_host(self, name: str | None) -> bool:
        return name in self._without and name not in self._added

    def add(self, name: str, description: str, function: HostCommand) -> None:
        name = name.lstrip("/")
        if not _NAME.fullmatch(name):
            raise NlpError(f"/{name} is no command name. Use up to 32 of a to z, 0 to 9 and _.")
        if name in self._built_in:
            raise NlpError(
                f"/{name} is one of Myna's own commands. Choose another name, "
                f'or leave the built-in one out with without=["{name}"].'
            )
        if name in self._added:
            raise NlpError(f"/{name} has been added already.")
        require_async(function, "command")
        self._added[name] = description, function

    def menu(self, language: Language, for_owner: bool = False) -> list[tuple[str, str]]:
        names = (name for name in self._built_in if for_owner or name not in _FOR_OWNERS)
        ours = [(name, phrase(f"menu-{name}", language)) for name in names]
        return ours + [(name, description) for name, (description, _) in self._added.items()]

    async def run(self, name: str, call: Call) -> Response | None:
        if name in self._added:
            return await self._run_added(name, call)
        if name not in self._built_in:
            # In a group it is probably meant for another bot.
            is_unknown = call.message.chat.private and name not in self._without
            return call.say("unknown-command") if is_unknown else None
        try:
            if name in _FOR_OWNERS and not call.person.is_owner:
                return call.say("owners-only", id=call.person.id.partition(":")[2])
            return await self._built_in[name](call)
        except Refusal as refusal:
            return refusal.response

    async def _run_added(self, name: str, call: Call) -> Response | None:
        try:
            said: object = await self._added[name][1](call.message, call.argument)
        except Exception as error:
            log_failure(f"The command /{name} raised", error)
            return call.say("command-failed")
        if isinstance(said, str | Response | None):
            return Response(said) if isinstance(said, str) else said
        problem = "The command /%s returned %s. It must return a str, a Response or None."
        logging.getLogger("myna").error(problem, name, type(said).__name__)
        return call.say("command-failed")

    async def _help(self, call: Call) -> Response:
        is_owner = bool(call.message.sender and call.message.sender.is_owner)
        listed = (
            each for each in self.menu(call.language, is_owner) if each[0] not in ("start", "help")
        )
        name = call.services.settings.replies.name_in(call.language)
        return call.say(
            "help", name=name, commands="\n".join(f"/{n} {about}" for n, about in listed)
        )


def menu(language: Language, for_owner: bool = False) -> list[tuple[str, str]]:
    """Myna's own commands, each with its description."""
    return Commands().menu(language, for_owner)


def parse(text: str) -> tuple[str, str] | None:
    """A command's name and what follows it."""
    found = _COMMAND.match(text)
    return (found[1].lower(), found[2].strip()) if found else None
