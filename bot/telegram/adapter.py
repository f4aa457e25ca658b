"""One event through the conversation core, and its answer back to Telegram."""

import logging
import time
from contextlib import suppress
from functools import partial

from telegram import Bot, ChatMember
from telegram.error import BadRequest, ChatMigrated, Forbidden, TelegramError

from bot.conversation import Conversation
from bot.events import Chat, Message, Person, Quote, Response, Upload
from bot.settings import TelegramSettings
from bot.telegram.client import persist
from bot.telegram.event import Document, Event, scoped
from bot.telegram.sender import Sender
from nlp.errors import NlpError
from storage.errors import StorageError

log = logging.getLogger(__name__)

_STALE_SECONDS = 300
_ALERT_LETTERS = 200


class Adapter:
    def __init__(self, conversation: Conversation, bot: Bot, settings: TelegramSettings) -> None:
        self._conversation, self._bot, self._settings = conversation, bot, settings
        self._sender = Sender(bot, settings.rate_limit, self.moved)

    def is_allowed(self, event: Event) -> bool:
        allowed = self._settings.allowed_chats
        if not allowed or event.chat in allowed or event.chat in self._settings.owners:
            return True
        keyed = self._conversation.store.database.chat  # the same for a group and its supergroup
        return keyed(scoped(event.chat)) in (keyed(scoped(chat)) for chat in allowed)

    async def may_store(self, event: Event) -> bool:
        if event.kind == "reacted":
            turn = await self._conversation.store.log.find(_chat(event).id, event.id)
            return bool(turn and turn.origin)
        return event.kind == "joined" or await self._conversation.may_store(self._message(event))

    async def moved(self, old: int, new: int) -> None:
        await self._conversation.moved(scoped(old), scoped(new))

    async def respond(self, event: Event) -> Response | None:
        if event.kind == "joined":
            if await self._has_admin(event.chat, self._bot.id):  # and so sees everything
                return None
            return await self._conversation.joined(_chat(event), event.locale, self._bot.name)
        if event.kind == "reacted":
            if person := self._person(event.user):
                is_admin = partial(self._is_admin, event)
                await self._conversation.react(
                    _chat(event), person, event.id, event.approves, is_admin
                )
            return None
        if event.addressed and _is_stale(event):
            return None
        return await self._conversation.handle(self._message(event))

    async def deliver(self, event: Event, response: Response | None) -> str:
        """Gives the outcome to record."""
        if _is_stale(event):
            return "stale"
        if event.kind == "pressed" and await self._acknowledge(event, response):
            return "answered"
        return await self._send(event, response) if response else "no reply needed"

    async def _send(self, event: Event, response: Response) -> str:
        try:
            sent = await self._sender.send(event, response)
        except Forbidden as error:
            log.warning("A reply was dropped, as the bot may not write there (403): %s.", error)
            return "blocked or removed"
        except BadRequest as error:
            log.warning("Telegram refused a reply (400): %s.", error)
            return "refused by Telegram"
        if response.turn is not None and sent is not None:
            # Only reactions need this, which is no reason to send the reply again.
            with suppress(StorageError):
                await self._conversation.sent(_chat(event), response.turn, str(sent))
        if response.then:
            await self._send(event, response.then)
        return "answered"

    async def _acknowledge(self, event: Event, response: Response | None) -> bool:
        """Stop the button's spinner. True if the answer went with that, to the presser alone."""
        alert = None
        if response and not (event.private or response.buttons or response.turn):
            alert = response.text if len(response.text) <= _ALERT_LETTERS else None
        try:
            await persist(partial(self._bot.answer_callback_query, event.id, alert, bool(alert)))
        except TelegramError:  # a press can be answered for a few seconds only
            return False
        return bool(alert)

    def _message(self, event: Event) -> Message:
        quote = None
        if quoted := event.quote:
            sender = self._person(quoted.user)
            quote = Quote(
                str(quoted.id),
                quoted.text,
                sender,
                quoted.from_myna,
                quoted.forwarded,
                quoted.spans,
                quoted.media,
                self._upload(quoted.document),
            )
        return Message(
            id=event.id if event.kind == "said" else f"press:{event.id}",
            chat=_chat(event),
            sender=self._person(event.user, event.locale),
            text=event.text,
            addressed=event.addressed,
            quote=quote,
            forwarded=event.forwarded,
            is_admin=partial(self._is_admin, event),
            say_later=partial(self._say_later, event),
            spans=event.spans,
            media=event.media,
            upload=self._upload(event.document),
        )

    def _upload(self, document: Document | None) -> Upload | None:
        if document is None:
            return None
        return Upload(document.name, document.size, partial(self._download, document))

    async def _download(self, document: Document) -> bytes:
        try:
            file = await persist(partial(self._bot.get_file, document.id))
            return bytes(await file.download_as_bytearray())
        except TelegramError:
            raise NlpError("Telegram did not hand the file over. Send it again.") from None

    def _person(self, user: int | None, locale: str = "") -> Person | None:
        return None if user is None else Person(scoped(user), locale, user in self._settings.owners)

    async def _is_admin(self, event: Event) -> bool:
        if event.private or event.user is None:
            return event.private or event.anonymous_admin
        return await self._has_admin(event.chat, event.user)

    async def _has_admin(self, chat: int, user: int) -> bool:
        try:
            member = await persist(partial(self._bot.get_chat_member, chat, user))
        except (BadRequest, ChatMigrated, Forbidden) as error:
            log.warning("Telegram does not say who is an admin in a group: %s.", error)
            return False
        return member.status in (ChatMember.OWNER, ChatMember.ADMINISTRATOR)

    async def _say_later(self, event: Event, text: str) -> None:
        await self._send(event, Response(text))


def _chat(event: Event) -> Chat:
    if event.direct_topic:
        return Chat(scoped(f"{event.chat}/{event.direct_topic}"), private=False, is_direct=True)
    return Chat(scoped(event.chat), event.private, str(event.thread or ""), event.title)


def _is_stale(event: Event) -> bool:
    """A group has moved on from old small talk. A command still counts."""
    is_group_talk = event.kind == "said" and not event.private and not event.command
    return is_group_talk and time.time() - event.date > _STALE_SECONDS
