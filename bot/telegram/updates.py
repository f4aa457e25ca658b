"""Cutting Telegram's updates down to what Myna needs, which is all that the inbox holds."""

import re
import time
from collections.abc import Collection
from typing import Any, Literal

from pydantic import BaseModel
from telegram import User

from bot.commands import COMMANDS, parse
from bot.names import Names

Json = dict[str, Any]

_TARGET = re.compile(r".\w+@(\w+)", re.ASCII)  # of "/command@bot"
# A client can send any data as a press, whatever the buttons were.
_BUTTON = re.compile(r"/(?:learn|forget|settings)(?: [ -~]{1,54})?")
_MEDIA = frozenset(
    ("sticker", "photo", "animation", "video", "video_note", "voice", "audio", "document")
)
_THUMBS = {"👍": True, "👎": False}


class Quoted(BaseModel):
    id: int
    text: str
    user: int | None
    from_myna: bool
    forwarded: bool


class Event(BaseModel):
    kind: Literal["said", "pressed", "reacted", "joined", "moved"]
    chat: int
    date: int
    private: bool = False
    thread: int | None = None
    id: str = ""  # the message said or reacted to, the press, or the chat's former id
    user: int | None = None
    locale: str = ""
    text: str = ""
    addressed: bool = True
    forwarded: bool = False
    anonymous_admin: bool = False
    approves: bool = False
    quote: Quoted | None = None

    @property
    def command(self) -> str | None:
        return command[0] if (command := parse(self.text)) else None

    @property
    def changes_consent(self) -> bool:
        return self.command in ("learn", "forget")


def scoped(telegram_id: int | str) -> str:
    return f"telegram:{telegram_id}"


class Reader:
    def __init__(self, me: User, names: Names, without: Collection[str]) -> None:
        self._me, self._names, self._without = me, names, without
        self._username = (me.username or "").lower()
        self._mention = re.compile(rf"(?<!\w)@{self._username}\b[,:，：]? ?", re.ASCII | re.I)

    def read(self, update: Json) -> Event | None:
        """None for what is none of Myna's business: edits, channel posts, other bots."""
        event = None
        if "message" in update:
            event = self._message(update["message"])
        elif "callback_query" in update:
            event = _press(update["callback_query"])
        elif "message_reaction" in update:
            event = _reaction(update["message_reaction"])
        elif change := update.get("my_chat_member"):
            was_out = change["old_chat_member"]["status"] in ("left", "kicked")
            if was_out and change["new_chat_member"]["status"] in ("member", "restricted"):
                event = self._joined(change)
        return None if event and event.command in self._without else event

    def _joined(self, notice: Json) -> Event | None:
        if self._me.can_read_all_group_messages or "group" not in notice["chat"]["type"]:
            return None
        locale = notice.get("from", {}).get("language_code", "")
        return Event(kind="joined", date=notice["date"], locale=locale, **_place(notice))

    def _message(self, message: Json) -> Event | None:
        if "migrate_to_chat_id" in message or "migrate_from_chat_id" in message:
            old = message.get("migrate_from_chat_id", message["chat"]["id"])
            new = message.get("migrate_to_chat_id", message["chat"]["id"])
            return Event(kind="moved", chat=new, id=str(old), date=message["date"])
        if any(user["id"] == self._me.id for user in message.get("new_chat_members", ())):
            return self._joined(message)
        if message.get("from", {}).get("is_bot") and "sender_chat" not in message:
            return None
        if "text" not in message and _MEDIA.isdisjoint(message):
            return None
        user = _user(message)
        event = Event(
            kind="said",
            id=str(message["message_id"]),
            date=message["date"],
            user=user,
            locale=message["from"].get("language_code", "") if user else "",
            text=_text(message),
            forwarded=_is_forwarded(message),
            anonymous_admin=message.get("sender_chat", {}).get("id") == message["chat"]["id"],
            quote=self._quote(message),
            **_place(message),
        )
        return event if self._address(event) else None

    def _address(self, event: Event) -> bool:
        """Settle whether the bot is spoken to, and take its name out. False if it can pass."""
        event.addressed = event.private or bool(event.quote and event.quote.from_myna)
        if not event.forwarded:
            text, mentions = self._mention.subn("", event.text)
            called = None if event.private or parse(text) else self._names.called(text)
            event.text = (called or text).strip()
            event.addressed |= bool(mentions or called)
        if command := parse(event.text):
            target = found[1].lower() if (found := _TARGET.match(event.text)) else ""
            event.text = "/" + " ".join(command).strip()
            event.addressed |= bool(target) or command[0] in COMMANDS
            is_ours = event.addressed and target in ("", self._username)
            # Forwarding a command is showing it, not giving it.
            return is_ours and not event.forwarded
        if event.quote:
            event.quote.text = ""  # someone else's words, which only commands need
        return event.addressed or bool(event.text)

    def _quote(self, message: Json) -> Quoted | None:
        quoted = message.get("reply_to_message")
        # In a topic, every plain message comes as a reply to the topic's creation.
        if not quoted or "forum_topic_created" in quoted:
            return None
        return Quoted(
            id=quoted["message_id"],
            text=_text(quoted),
            user=_user(quoted),
            from_myna=quoted.get("from", {}).get("id") == self._me.id,
            forwarded=_is_forwarded(quoted),
        )


def _press(query: Json) -> Event | None:
    if "message" not in query or not _BUTTON.fullmatch(query.get("data", "")):
        return None
    return Event(
        kind="pressed",
        id=query["id"],
        date=int(time.time()),
        user=query["from"]["id"],
        locale=query["from"].get("language_code", ""),
        text=query["data"],
        **_place(query["message"]),
    )


def _reaction(change: Json) -> Event | None:
    added = [each for each in change["new_reaction"] if each not in change["old_reaction"]]
    thumbs = [_THUMBS[each["emoji"]] for each in added if each.get("emoji") in _THUMBS]
    if not thumbs or "user" not in change or change["user"]["is_bot"]:
        return None
    return Event(
        kind="reacted",
        id=str(change["message_id"]),
        date=change["date"],
        user=change["user"]["id"],
        approves=thumbs[-1],
        **_place(change),
    )


def _place(message: Json) -> Json:
    return {
        "chat": message["chat"]["id"],
        "private": message["chat"]["type"] == "private",
        "thread": message.get("message_thread_id") if message.get("is_topic_message") else None,
    }


def _user(message: Json) -> Any:
    """With sender_chat, "from" is a stand-in that all anonymous senders share."""
    sender = message.get("from", {})
    return None if "sender_chat" in message or sender.get("is_bot") else sender.get("id")


def _text(message: Json) -> Any:
    return message.get("text", message.get("caption", ""))


def _is_forwarded(message: Json) -> bool:
    return "forward_origin" in message or "via_bot" in message
