"""What a command is given."""

from dataclasses import dataclass

from bot.events import Message, Person, Response
from bot.learning import Learner
from bot.mind import Mind
from bot.phrases import phrase
from nlp.settings import Settings
from nlp.text.language import Language
from storage.store import Store
from storage.values import Standing, Turn


class Refusal(Exception):
    """Ends a command early with a message."""

    def __init__(self, response: Response) -> None:
        self.response = response


@dataclass(frozen=True, slots=True)
class Services:
    settings: Settings
    store: Store
    mind: Mind
    learner: Learner


@dataclass(frozen=True, slots=True)
class Call:
    services: Services
    message: Message
    standing: Standing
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
