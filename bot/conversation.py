"""The conversation, written once for every platform."""

import asyncio
import logging
import random
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from itertools import pairwise

from bot.commands import parse, run_command
from bot.commands.call import Call, Services
from bot.commands.consent import consent_question
from bot.events import Chat, Message, Person, Response
from bot.learning import Learner
from bot.mind import Mind
from bot.phrases import language_for, phrase, reader_language
from nlp.recall.shelf import Home
from nlp.reply.choice import Setting
from nlp.reply.values import Reply
from nlp.settings import Settings
from nlp.text.language import language_of
from nlp.text.normalize import gist
from storage.errors import ErasedMeanwhile, StorageError
from storage.store import Store, open_store
from storage.values import Level, Origin, Standing, Turn

_SURE_ENOUGH_TO_JOIN_IN = 0.75
_EXPIRY_SECONDS = 3600
_TRIES = 5
_log = logging.getLogger("myna")


class Conversation:
    def __init__(self, settings: Settings, store: Store, mind: Mind) -> None:
        self.store, self._mind = store, mind
        self._learner = Learner(store, mind)
        self._services = Services(settings, store, mind, self._learner)

    async def may_store(self, message: Message) -> bool:
        """Whether the message may reach the disk at all."""
        if message.addressed or message.sender is None:
            return message.addressed
        return (
            await self.store.people.standing(message.chat.id, message.sender.id)
        ).level > Level.OFF

    async def handle(self, message: Message) -> Response | None:
        sender = message.sender
        standing = await self.store.people.standing(message.chat.id, sender.id if sender else None)
        name, argument = parse(message.text) or ("", message.text)
        language = reader_language(standing, sender.locale if sender else "", argument)
        call = Call(self._services, message, standing, language, argument)
        if name:
            # A forwarded command is someone else's wish.
            return (
                None
                if message.forwarded or not message.addressed
                else await run_command(name, call)
            )
        if not message.text.strip():
            return call.say("not-text") if message.addressed else None
        for _ in range(_TRIES):
            with suppress(ErasedMeanwhile):
                return await self._talk(call)
            # The reply drew on words that are gone, so what is in memory must not be trusted.
            self._mind.forget_chat(message.chat.id)
            fresh = await self.store.people.standing(message.chat.id, sender.id if sender else None)
            call = replace(call, standing=fresh)
        return None

    async def sent(self, chat: Chat, turn: int, message_id: str) -> None:
        await self.store.log.sent(chat.id, turn, message_id)

    async def react(self, chat: Chat, person: Person, message_id: str, approves: bool) -> None:
        if (reply := await self.store.log.find(chat.id, message_id)) and reply.origin:
            if approves:
                await self._learner.approve(chat.id, reply)
            else:
                await self._learner.disapprove(chat.id, person.id, reply)

    async def joined(self, chat: Chat, locale: str, handle: str) -> Response | None:
        """How to reach the bot where it sees only what is addressed to it. Said once a chat."""
        standing = await self.store.people.standing(chat.id, None)
        if standing.settings.introduced:
            return None
        await self.store.people.configure(chat.id, replace(standing.settings, introduced=True))
        language = reader_language(standing, locale)
        name = self._services.settings.replies.name_in(language)
        return Response(phrase("joined", language, name=name, handle=handle))

    async def moved(self, old: str, new: str) -> None:
        await self.store.people.move_chat(old, new)
        self._mind.forget_chat(new)

    async def _talk(self, call: Call) -> Response | None:
        message, log = call.message, self.store.log
        chat, sender = message.chat, message.sender
        turn = None
        if sender and (message.addressed or call.standing.level > Level.OFF):
            turn = await log.hear(
                chat.id,
                chat.thread,
                sender.id,
                message.id,
                message.text,
                message.addressed,
                message.forwarded,
            )
            if turn is None:  # handled before, by a process that was then stopped
                turn = await log.find(chat.id, message.id)
                if said := turn and await log.reply_to(turn.id):
                    return Response(said.text, turn=said.id)
        quoted = await log.find(chat.id, message.quote.id) if message.quote else None
        if not chat.private:
            await self._learner.overhear(message, turn, quoted)
        if not message.addressed and random.random() >= call.standing.settings.join_in:
            return None
        context = await self._context(message, quoted)
        if turn and context:
            await self._learner.answered(chat.id, context[-1], turn)
        reply, origin = await self._reply(message, call.standing, context, turn)
        is_unsure = origin.source == "fallback" or reply.confidence < _SURE_ENOUGH_TO_JOIN_IN
        if is_unsure and not message.addressed:
            return None
        said_id = await log.say(chat.id, chat.thread, turn, reply.text, origin)
        return Response(reply.text, turn=said_id, then=await self._meet(call, reply))

    async def _context(self, message: Message, quoted: Turn | None) -> list[Turn]:
        """Earlier turns, the person's and the bot's by turns, ending with the bot's."""
        if not message.addressed or message.sender is None:
            return []
        recent = await self.store.log.recent(
            message.chat.id, message.chat.thread, message.sender.id
        )
        context = [
            turn for pair in pairwise(recent) if pair[1].answers == pair[0].id for turn in pair
        ]
        if quoted and quoted.origin and quoted not in context[-1:]:
            return [quoted]
        return context

    async def _reply(
        self, message: Message, standing: Standing, context: list[Turn], turn: Turn | None
    ) -> tuple[Reply, Origin]:
        locale = message.sender.locale if message.sender else ""
        usual = language_for(standing.language) or reader_language(standing, locale)
        rejected = await self.store.pairs.rejected(message.chat.id, message.text)
        reply, tuned_model = await self._mind.reply(
            message.chat.id,
            standing.revision,
            [*(earlier.text for earlier in context), message.text],
            Setting(is_rejected=rejected, language=usual, may_generate=turn is not None),
        )
        origin = Origin(
            "crisis" if reply.crisis else reply.home or reply.source, reply.confidence, reply.pair
        )
        if reply.home in (Home.TAUGHT, Home.CHAT, Home.SHARED):
            return reply, replace(origin, pair=int(reply.pair.removeprefix("p")))
        if reply.source == "generated" and turn:
            read = tuple(each.id for each in [*context[-1:], turn])
            return reply, replace(origin, tuned_model=tuned_model, drawn_from=read)
        return reply, origin

    async def _meet(self, call: Call, reply: Reply) -> Response | None:
        """Note the person's language and, at their first private message, ask about learning."""
        message, standing = call.message, call.standing
        if message.sender is None or not message.addressed:
            return None
        ask = message.chat.private and not standing.asked and not reply.crisis
        language = language_of(message.text[:200], language_for(standing.language) or call.language)
        if ask or language != standing.language:
            await self.store.people.note(
                message.chat.id, message.sender.id, language, standing.asked or ask
            )
        return consent_question(call) if ask else None


@asynccontextmanager
async def open_conversation(settings: Settings) -> AsyncIterator[Conversation]:
    async with open_store(settings.home, settings.storage, gist) as store:
        mind = Mind(settings, store)
        await store.log.expire(settings.storage.keep_days)
        expiry = asyncio.create_task(_keep_expiring(store, settings.storage.keep_days))
        try:
            await mind.refresh((await store.people.standing("", None)).revision)
            yield Conversation(settings, store, mind)
        finally:
            expiry.cancel()
            mind.close()


async def _keep_expiring(store: Store, keep_days: float) -> None:
    while True:
        await asyncio.sleep(_EXPIRY_SECONDS)
        try:
            await store.log.expire(keep_days)
        except StorageError as error:
            _log.error("%s", error)
