"""NoneBot events as Myna's messages, and back. Fields beyond NoneBot's own follow OneBot v11."""

import re
from collections.abc import Collection
from typing import Any
from uuid import uuid4

from nonebot.adapters import Bot, Event

from bot.commands import parse
from bot.events import Chat, Message, Person, Quote, Response
from bot.names import Names

_PRIVATE = re.compile("private|direct|c2c", re.IGNORECASE)
_GROUP_FIELDS = ("group_id", "group_openid", "channel_id")
_LONGEST = 3000


def read(bot: Bot, event: Event, names: Names, commands: Collection[str]) -> Message | None:
    """None for the bot's own messages, and for commands that are not Myna's."""
    if event.get_user_id() == bot.self_id:
        return None
    chat, text = _chat(bot, event), event.get_plaintext().strip()
    called = None if chat.private or parse(text) else names.called(text)
    command = parse(called or text)
    if command and command[0] not in commands:
        return None
    addressed = chat.private or event.is_tome() or bool(command or called)
    if not (addressed or text):
        return None
    # Anonymous members all come under one stand-in id.
    sender = None if getattr(event, "anonymous", None) else _person(bot, event.get_user_id())
    role = getattr(getattr(event, "sender", None), "role", None)

    async def is_admin() -> bool:
        return chat.private or role in ("owner", "admin") or bool(sender and sender.is_owner)

    async def say_later(text: str) -> None:
        await send(bot, event, Response(text))

    return Message(
        id=str(getattr(event, "message_id", None) or uuid4()),
        chat=chat,
        sender=sender,
        text=called or text,
        addressed=addressed,
        quote=_quote(bot, getattr(event, "reply", None), with_text=bool(command)),
        is_admin=is_admin,
        say_later=say_later,
    )


async def send(bot: Bot, event: Event, response: Response) -> str | None:
    """Gives the id of the first message sent, if the platform tells."""
    # A plain string would be parsed for CQ codes, and learned text could then mention everyone.
    segment: Any = event.get_message().get_segment_class()
    text, file = response.text, response.attachment
    if file and not file.is_picture:
        text += "\n\n" + file.content.decode()
    parts = [segment.text(text[at : at + _LONGEST]) for at in range(0, len(text), _LONGEST)]
    if file and file.is_picture and bot.type == "OneBot V11":
        parts.append(segment.image(file.content))
    receipts = [await bot.send(event, part) for part in parts]
    sent = receipts[0].get("message_id") if receipts and isinstance(receipts[0], dict) else None
    return None if sent is None else str(sent)


def _chat(bot: Bot, event: Event) -> Chat:
    if _PRIVATE.search(f"{type(event).__name__} {event.get_event_name()}"):
        return Chat(f"{_platform(bot)}:{event.get_user_id()}", private=True)
    # Where the group cannot be told, each session counts as one: nothing then crosses chats.
    groups = (getattr(event, field, None) for field in _GROUP_FIELDS)
    group = next(filter(None, groups), None) or event.get_session_id()
    return Chat(f"{_platform(bot)}:group:{group}", private=False)


def _quote(bot: Bot, reply: Any, with_text: bool) -> Quote | None:
    if not reply or bot.type != "OneBot V11":
        return None
    user = str(reply.sender.user_id)
    text = reply.message.extract_plain_text() if with_text else ""
    from_myna = user == bot.self_id
    return Quote(str(reply.message_id), text, None if from_myna else _person(bot, user), from_myna)


def _person(bot: Bot, user: str) -> Person:
    scoped = f"{_platform(bot)}:{user}"
    return Person(scoped, is_owner=not bot.config.superusers.isdisjoint((user, scoped)))


def _platform(bot: Bot) -> str:
    """As NoneBot writes it in SUPERUSERS: "onebot"."""
    return bot.type.split()[0].lower()
