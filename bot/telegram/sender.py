"""Sending a response as plain text with entities, within Telegram's limits."""

from collections.abc import Awaitable, Callable, Iterator
from contextlib import nullcontext
from functools import partial

from telegram import (
    Bot,
    InlineKeyboardButton,
    InlineKeyboardMarkup,
    Message,
    MessageEntity,
    ReplyParameters,
)
from telegram.error import ChatMigrated

from bot.events import Button, Response
from bot.formatting import within
from bot.telegram.client import persist
from bot.telegram.event import Event
from bot.telegram.limits import Pacer
from bot.telegram.rich_text import entities_of

LONGEST = 4096
_ROW_LETTERS = 30


class Sender:
    def __init__(
        self, bot: Bot, paced: bool, on_move: Callable[[int, int], Awaitable[None]]
    ) -> None:
        self._bot, self._on_move = bot, on_move
        self._pacer = Pacer() if paced else None

    async def send(self, event: Event, response: Response) -> int | None:
        """Answer an event. Gives the id of the first message sent."""
        reply_to = None
        if event.kind == "said" and not event.private:
            reply_to = ReplyParameters(int(event.id), allow_sending_without_reply=True)
        pieces = list(split(response))
        calls: list[Callable[..., Awaitable[Message]]] = [
            partial(
                self._bot.send_message,
                text=text,
                entities=entities or None,
                parse_mode=None,  # a host program may have set a default
                reply_parameters=reply_to,
                reply_markup=_keyboard(response.buttons) if number == len(pieces) else None,
            )
            for number, (text, entities) in enumerate(pieces, 1)
        ]
        if media := response.media:
            calls.append(
                partial(self._bot.send_photo, photo=media.id, reply_parameters=reply_to)
                if media.kind == "photo"
                else partial(self._bot.send_sticker, sticker=media.id, reply_parameters=reply_to)
            )
        if file := response.attachment:
            calls.append(
                partial(self._bot.send_photo, photo=file.content, filename=file.name)
                if file.is_picture
                else partial(self._bot.send_document, document=file.content, filename=file.name)
            )
        sent = [await persist(partial(self._attempt, event, call)) for call in calls]
        return sent[0].message_id if sent else None

    async def _attempt(self, event: Event, call: Callable[..., Awaitable[Message]]) -> Message:
        try:
            async with self._pacer.turn(event.chat) if self._pacer else nullcontext():
                return await call(
                    event.chat,
                    message_thread_id=event.thread,
                    direct_messages_topic_id=event.direct_topic,
                )
        except ChatMigrated as moved:
            await self._on_move(event.chat, moved.new_chat_id)
            event.chat = moved.new_chat_id
            # Message ids start afresh in the supergroup.
            return await self._attempt(event, partial(call, reply_parameters=None))


def split(response: Response) -> Iterator[tuple[str, list[MessageEntity]]]:
    """Pieces that each fit a message, cut at a line's end if one is near, with their entities."""
    text, start = response.text, 0
    while start < len(text):
        units = text[start : start + LONGEST].encode("utf-16-le")[: 2 * LONGEST]
        end = start + len(units.decode("utf-16-le", "ignore"))
        if end < len(text):
            end = text.rfind("\n", (start + end) // 2, end) + 1 or end
        entities = entities_of(text[start:end], within(response.spans, start, end))
        if text[start:end].strip():
            yield text[start:end], entities
        start = end


def _keyboard(buttons: tuple[Button, ...]) -> InlineKeyboardMarkup | None:
    """As many buttons in a row as a phone shows whole."""
    rows: list[list[InlineKeyboardButton]] = []
    for button in buttons:
        labels = [button.label, *(key.text for key in rows[-1])] if rows else []
        if not rows or len(labels) * max(len(label.encode()) for label in labels) > _ROW_LETTERS:
            rows.append([])
        rows[-1].append(InlineKeyboardButton(button.label, callback_data=button.command))
    return InlineKeyboardMarkup(rows) if rows else None
