"""The public way in, for a bot on any platform."""

import asyncio
from collections.abc import Awaitable, Callable, Collection
from contextlib import AsyncExitStack
from typing import Literal, Self
from weakref import WeakValueDictionary

from bot.commands import Commands, HostCommand
from bot.conversation import Conversation, open_conversation
from bot.events import Chat, Message, Person, Response
from bot.lessons import NewLesson
from bot.settings import Settings
from bot.skills import Skill, Skills
from nlp.errors import NlpError
from storage.values import Actor, Level

Send = Callable[[Response], Awaitable[object]]  # gives the sent message's id, or None
_HOST = Actor("host:program", is_admin=True, is_owner=True)


class Myna:
    """Opens at first use. Close it, or use it with async with."""

    def __init__(self, without: Collection[str] = (), settings: Settings | None = None) -> None:
        self.settings = settings or Settings.load(current_folder=False)
        self.commands, self._skills = Commands(without, bool(self.settings.llm.base_url)), Skills()
        self._opened, self._opening = AsyncExitStack(), asyncio.Lock()
        self._conversation: Conversation | None = None
        # One lock for each chat that is being answered. It goes when its last user does.
        self._turns = WeakValueDictionary[str, asyncio.Lock]()

    async def answer(self, message: Message, send: Send) -> None:
        """Handle a message, and send what there is to say. Each chat is answered in order."""
        async with self._turns.setdefault(message.chat.id, asyncio.Lock()):
            conversation = await self.open()
            response = await conversation.handle(message)
            while response:
                sent = await send(response)
                if response.turn is not None and isinstance(sent, str | int):
                    await conversation.sent(message.chat, response.turn, str(sent))
                response = response.then

    async def react(
        self, chat: Chat, person: Person, message_id: str, approves: bool, is_admin: bool = False
    ) -> None:
        """A thumb up or down on one of Myna's messages."""

        async def check() -> bool:
            return is_admin

        await (await self.open()).react(chat, person, message_id, approves, check)

    async def teach(self, chat: Chat, question: str, answer: str) -> int:
        """As an admin of the chat would. Gives the lesson's number."""
        lessons = (await self.open()).services.lessons
        (taught,) = await lessons.teach(chat.id, _HOST, [NewLesson([question], answer)])
        return taught.lesson.id

    async def set_consent(
        self, chat: Chat, person: Person, level: Literal["off", "here", "share"]
    ) -> None:
        """Only on the person's own word. Lowering it erases what the higher level allowed."""
        if level not in ("off", "here", "share"):
            raise NlpError(f'The level of consent is "off", "here" or "share", and not {level!r}.')
        await (await self.open()).store.people.set_level(chat.id, person.id, Level[level.upper()])

    async def forget(self, person: Person) -> None:
        """Erase a person in every chat, and every model that learned from them."""
        await (await self.open()).store.eraser.forget(person.id)

    def command(self, name: str, description: str) -> Callable[[HostCommand], HostCommand]:
        """Decorates async (message, argument) -> text. /help lists it."""

        def add(function: HostCommand) -> HostCommand:
            self.commands.add(name, description, function)
            return function

        return add

    def skill(self, function: Skill) -> Skill:
        """Decorates async (message) -> text or None, which is asked before the small talk."""
        self._skills.add(function)
        return function

    async def open(self) -> Conversation:
        async with self._opening:
            if self._conversation is None:
                opening = open_conversation(self.settings, self.commands, self._skills)
                self._conversation = await self._opened.enter_async_context(opening)
            return self._conversation

    async def close(self) -> None:
        async with self._opening:
            self._conversation = None
            await self._opened.aclose()

    async def __aenter__(self) -> Self:
        await self.open()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()
