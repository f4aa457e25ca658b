"""What a command is given."""

import re
from dataclasses import dataclass

from bot.events import Message, Person, Response, Span
from bot.formatting import within
from bot.learning import Learner
from bot.lessons import Lessons
from bot.model_service import ModelService
from bot.phrases import phrase
from nlp.reply import Origin
from nlp.settings import Settings
from nlp.text.language import Language
from storage.store import Store
from storage.values import Actor, Membership, Turn


class Refusal(Exception):
    """Ends a command early with a message."""

    def __init__(self, response: Response) -> None:
        self.response = response


@dataclass(frozen=True, slots=True)
class Services:
    settings: Settings
    store: Store
    model_service: ModelService
    lessons: Lessons
    learner: Learner


@dataclass(frozen=True, slots=True)
class Call:
    services: Services
    message: Message
    membership: Membership
    language: Language
    argument: str

    @property
    def store(self) -> Store:
        return self.services.store

    @property
    def chat(self) -> str:
        return self.message.chat.id

    @property
    def person(self) -> Person:
        if self.message.sender is None:
            raise Refusal(self.say("anonymous"))
        return self.message.sender

    @property
    def argument_spans(self) -> tuple[Span, ...]:
        start = self.message.text.rfind(self.argument)
        return within(self.message.spans, start, start + len(self.argument))

    def text(self, key: str, /, **values: object) -> str:
        return phrase(key, self.language, **values)

    def say(self, key: str, /, **values: object) -> Response:
        return Response(self.text(key, **values))

    async def is_admin(self) -> bool:
        sender = self.message.sender
        return (
            self.message.chat.private
            or bool(sender and sender.is_owner)
            or await self.message.is_admin()
        )

    async def actor(self) -> Actor:
        return self.person.actor(await self.is_admin())

    async def actor_for(self, reply: Turn) -> Actor:
        """Being an admin matters only for an answer, and finding out takes a call."""
        is_answer = Origin(reply.origin or "").is_answer
        return await self.actor() if is_answer else self.person.actor(self.message.chat.private)

    async def bot_reply(self) -> Turn:
        """The reply that the command is about: the one quoted, else the last one to this person."""
        if quote := self.message.quote:
            turn = await self.store.log.find(self.chat, quote.id)
        else:
            turn = await self.store.log.last_reply(
                self.chat, self.message.chat.thread, self.person.id
            )
        if turn is None or turn.origin is None:
            raise Refusal(self.say("no-reply-yet"))
        return turn


def lesson_number(text: str) -> int | None:
    found = re.fullmatch(r"#?([0-9]{1,15})\.?", text)
    return int(found[1]) if found else None


def short(text: str, most: int = 60) -> str:
    line = " ".join(text.split())
    return line if len(line) <= most else line[: most - 1] + "…"
