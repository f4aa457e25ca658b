"""The conversation, written once for every platform."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import replace

from bot.commands import PRIVACY_COMMANDS, Commands, parse
from bot.commands.call import Call, Services
from bot.events import Chat, Message, Person, Response
from bot.learning import Learner
from bot.lessons import Lessons
from bot.model_service import ModelService
from bot.phrases import phrase, reader_language
from bot.replying import Replier
from bot.skills import Skills
from nlp.corpus.database import store_of
from nlp.settings import Settings
from storage.errors import ErasedMeanwhile, StorageError
from storage.store import Store
from storage.values import Level

TERMINAL_CHAT = Chat("terminal:chat", private=True)
_EXPIRY_SECONDS = 3600
_TRIES = 5
_log = logging.getLogger("myna")


class Conversation:
    def __init__(self, services: Services, commands: Commands, skills: Skills) -> None:
        self.services, self.store, self.commands = services, services.store, commands
        self._replier = Replier(services, skills)
        self._listed: dict[str, str] = {}  # titles, by chat

    async def handle(self, message: Message) -> Response | None:
        with self.store.database.priority.urgent():
            return await self._handle(message)

    async def _handle(self, message: Message) -> Response | None:
        name, argument = parse(message.text) or ("", message.text)
        call = await self._call(message, argument)
        if call.membership.is_blocked and name not in PRIVACY_COMMANDS:
            return None
        await self._list_for_owners(message.chat)
        if name:
            # A forwarded command is someone else's wish.
            is_meant = message.addressed and not message.forwarded
            return await self.commands.run(name, call) if is_meant else None
        if _points_at_a_question(message):
            assert message.quote
            pointed = replace(message, text=message.quote.text, quote=None, sender=None)
            return await self._reply(replace(call, message=pointed))
        if not message.text.strip():
            return call.say("not-text") if message.addressed else None
        return await self._reply(call)

    async def may_store(self, message: Message) -> bool:
        """Whether the message may reach the disk at all."""
        if _quotes_someone_else(message):
            return False
        if message.addressed or message.sender is None:
            return message.addressed
        membership = await self.store.people.membership(message.chat.id, message.sender.id)
        return membership.level > Level.OFF

    async def sent(self, chat: Chat, turn: int, message_id: str) -> None:
        await self.store.log.sent(chat.id, turn, message_id)

    async def react(
        self,
        chat: Chat,
        person: Person,
        message_id: str,
        approves: bool,
        is_admin: Callable[[], Awaitable[bool]],
    ) -> None:
        reply = await self.store.log.find(chat.id, message_id)
        call = await self._call(Message(message_id, chat, person, "", is_admin=is_admin), "")
        if reply and reply.origin and not call.membership.is_blocked:
            learner = self.services.learner
            mark = learner.approve if approves else learner.disapprove
            await mark(chat.id, await call.actor_for(reply), reply)

    async def joined(self, chat: Chat, locale: str, handle: str) -> Response | None:
        """How to reach the bot where it sees only what is addressed to it. Said once a chat."""
        membership = await self.store.people.membership(chat.id, None)
        if membership.settings.introduced:
            return None
        await self.store.people.configure(chat.id, replace(membership.settings, introduced=True))
        language = reader_language(membership, locale)
        name = self.services.settings.replies.name_in(language)
        return Response(phrase("joined", language, name=name, handle=handle))

    async def moved(self, old: str, new: str) -> None:
        await self.store.people.move_chat(old, new)
        self.services.model_service.chats.doubt(new)

    async def _list_for_owners(self, chat: Chat) -> None:
        """Owners may look into groups, and into the terminal's chat, which is their own."""
        is_open = chat.id == TERMINAL_CHAT.id or not (chat.private or chat.is_direct)
        if is_open and self._listed.get(chat.id) != chat.title:
            await self.store.usage.list_group(chat.id, chat.title)
            self._listed[chat.id] = chat.title

    async def _call(self, message: Message, argument: str) -> Call:
        sender = message.sender
        membership = await self.store.people.membership(
            message.chat.id, sender.id if sender else None
        )
        language = reader_language(membership, sender.locale if sender else "", argument)
        return Call(self.services, message, membership, language, argument)

    async def _reply(self, call: Call) -> Response | None:
        for _ in range(_TRIES):
            with suppress(ErasedMeanwhile):
                return await self._replier.respond(call)
            # The reply drew on words that are gone, so what is in memory must not be trusted.
            self.services.model_service.chats.doubt(call.chat)
            call = await self._call(call.message, call.argument)
        return None


def _quotes_someone_else(message: Message) -> bool:
    quote, sender = message.quote, message.sender
    if quote is None or not quote.text:
        return False
    return quote.forwarded or not (sender and quote.sender and quote.sender.id == sender.id)


def _points_at_a_question(message: Message) -> bool:
    """A bare mention in reply to someone. It is answered as from nobody, so nothing is logged."""
    quote = message.quote
    is_bare = message.addressed and not message.text.strip() and not message.media
    return bool(is_bare and quote and quote.text.strip() and not quote.from_myna)


@asynccontextmanager
async def open_conversation(
    settings: Settings, commands: Commands | None = None, skills: Skills | None = None
) -> AsyncIterator[Conversation]:
    async with store_of(settings) as store:
        service = ModelService(settings, store)
        lessons = Lessons(store, service)
        services = Services(settings, store, service, lessons, Learner(store, service, lessons))
        await _expire(store, settings.storage.keep_days)
        expiry = asyncio.create_task(_keep_expiring(store, settings.storage.keep_days))
        try:
            await service.live.start((await store.people.membership("", None)).revision)
            commands = commands or Commands(has_llm=bool(settings.llm.base_url))
            yield Conversation(services, commands, Skills() if skills is None else skills)
        finally:
            expiry.cancel()
            service.close()


async def _expire(store: Store, keep_days: float) -> None:
    await store.eraser.catch_up()  # one that another program began and did not finish
    await store.log.expire(keep_days)
    await store.inbox.expire()


async def _keep_expiring(store: Store, keep_days: float) -> None:
    while True:
        await asyncio.sleep(_EXPIRY_SECONDS)
        try:
            await _expire(store, keep_days)
        except StorageError as error:
            _log.error("%s", error)
