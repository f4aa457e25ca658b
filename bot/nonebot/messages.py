"""NoneBot events as Myna's messages, and back. Fields beyond NoneBot's own follow OneBot v11."""

from collections.abc import Container
from typing import Any
from uuid import uuid4

from nonebot import require
from nonebot.adapters import Bot, Event

from bot.commands import parse
from bot.events import Chat, Message, Person, Quote, Response
from bot.names import Names

require("nonebot_plugin_alconna")  # NoneBot's way to load another plugin before importing it

from nonebot_plugin_alconna.uniseg import At, UniMessage, get_target  # noqa: E402

_FORWARD_FIELDS = ("forward_origin", "via_bot")  # Telegram's
_LONGEST = 3000


def read(bot: Bot, event: Event, names: Names, commands: Container[str]) -> Message | None:
    """None for bots' messages, and for commands that are not Myna's."""
    if _is_from_a_bot(bot, event):
        return None
    chat, text = _chat(bot, event), event.get_plaintext().strip()
    called = None if chat.private or parse(text) else names.called(text)
    command = parse(called or text)
    if command and command[0] not in commands:
        return None
    mentions = UniMessage.of(event.get_message(), bot)[At]
    is_mentioned = event.is_tome() or any(each.target == bot.self_id for each in mentions)
    addressed = chat.private or is_mentioned or bool(command or called)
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
        forwarded=any(getattr(event, field, None) for field in _FORWARD_FIELDS),
        is_admin=is_admin,
        say_later=say_later,
    )


async def send(bot: Bot, event: Event, response: Response) -> str | None:
    """Gives the id of the first message sent, if the platform tells."""
    text, file = response.text, response.attachment
    if file and not file.is_picture:
        text += "\n\n" + file.content.decode("utf-8-sig")
    # As text segments: a plain string would be parsed for codes, which can mention everyone.
    parts: list[UniMessage[Any]] = [
        UniMessage.text(text[at : at + _LONGEST]) for at in range(0, len(text), _LONGEST)
    ]
    if file and file.is_picture:
        parts.append(UniMessage.image(raw=file.content, name=file.name, mimetype="image/png"))
    receipts = [await part.send(event, bot) for part in parts]
    sent = receipts[0].get_reply(0) if receipts else None
    return sent.id if sent else None


def _chat(bot: Bot, event: Event) -> Chat:
    target = get_target(event, bot)
    if target.private:
        return Chat(f"{_platform(bot)}:{event.get_user_id()}", private=True)
    return Chat(f"{_platform(bot)}:group:{target.id}", private=False)


def _is_from_a_bot(bot: Bot, event: Event) -> bool:
    """Under the names that Telegram, Satori, Discord and QQ give it."""
    senders = (getattr(event, field, None) for field in ("from_", "user", "author"))
    is_marked = any(getattr(s, mark, None) is True for s in senders for mark in ("is_bot", "bot"))
    return is_marked or event.get_user_id() == bot.self_id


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
