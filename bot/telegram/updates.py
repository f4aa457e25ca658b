"""Cutting Telegram's updates down to what Myna needs, which is all that the inbox holds."""

import re
import time
from collections import deque
from typing import Any

from telegram import User

from bot.commands import Commands, parse
from bot.formatting import shifted, within
from bot.names import Names
from bot.telegram.event import Document, Event, Quoted
from bot.telegram.rich_text import media_of, spans_of

Json = dict[str, Any]

_TARGET = re.compile(r".\w+@(\w+)", re.ASCII)  # of "/command@bot"
# A client can send any data as a press, whatever the buttons were.
_BUTTON = re.compile(r"/(?:learn|llm|forget|settings|review)(?: [ -~]{1,54})?|/teach !|[123]")
_CONTENT = frozenset(
    {"text", "sticker", "photo", "animation", "video", "video_note", "voice", "audio", "document"}
    | {"location", "venue", "contact", "dice", "poll", "story", "checklist", "paid_media", "game"}
)
_THUMBS = {"👍": True, "👎": False}
_ALBUMS_KEPT = 200


class Reader:
    def __init__(self, me: User, names: Names, commands: Commands) -> None:
        self._me, self._names, self._commands = me, names, commands
        self._username = (me.username or "").lower()
        self._mention = re.compile(rf"(?<!\w)@{self._username}\b[,:，：]? ?", re.ASCII | re.I)
        self._albums: deque[tuple[str, int]] = deque(maxlen=_ALBUMS_KEPT)  # with the first message

    def read(self, update: Json) -> Event | None:
        """None for what is none of Myna's business: edits, channel posts, other bots."""
        event = None
        if "message" in update:
            event = self._message(update["message"])
        elif "callback_query" in update:
            event = self._press(update["callback_query"])
        elif "message_reaction" in update:
            event = _reaction(update["message_reaction"])
        elif change := update.get("my_chat_member"):
            was_out = change["old_chat_member"]["status"] in ("left", "kicked")
            if was_out and change["new_chat_member"]["status"] in ("member", "restricted"):
                event = self._joined(change)
        return None if event and self._commands.is_left_to_host(event.command) else event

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
        if _CONTENT.isdisjoint(message) or self._is_more_of_an_album(message):
            return None
        user = _user(message)
        event = Event(
            kind="said",
            id=str(message["message_id"]),
            date=message["date"],
            user=user,
            locale=message["from"].get("language_code", "") if user else "",
            forwarded=_is_forwarded(message),
            anonymous_admin=message.get("sender_chat", {}).get("id") == message["chat"]["id"],
            quote=self._quote(message.get("reply_to_message")),
            **_content(message),
            **_place(message),
        )
        # In a channel's direct messages, the topic is one person's chat with the channel.
        asker = message.get("direct_messages_topic", {}).get("user", {}).get("id")
        is_to_myna = bool(event.quote and event.quote.from_myna) or bool(user and user == asker)
        event.addressed = event.private or is_to_myna
        return event if self._address(event, has_text="text" in message) else None

    def _is_more_of_an_album(self, message: Json) -> bool:
        """Each picture comes as a message. One reply does for all that have no caption."""
        if not (album := message.get("media_group_id")):
            return False
        if (first := dict(self._albums).get(album)) is None:
            self._albums.append((album, message["message_id"]))
        return first not in (None, message["message_id"]) and not _text(message)

    def _address(self, event: Event, has_text: bool) -> bool:
        """Settle whether the bot is spoken to, and take its name out. False if it can pass."""
        typed = event.text
        if not event.forwarded and not parse(typed):
            text, mentions = self._mention.subn("", typed)
            called = None if event.private or parse(text) else self._names.called(text)
            is_pointing = event.quote and not event.quote.from_myna and self._names.is_name(text)
            event.text = "" if is_pointing else (called or text).strip()
            event.addressed |= bool(mentions or called)
        if command := parse(event.text):
            return self._take_command(event, typed, *command)
        if event.quote and (event.text or not has_text):
            event.quote.keep_only_id()  # someone else's words, which only commands need
        event.spans, event.document = (), None
        return event.addressed or bool(event.text)

    def _take_command(self, event: Event, typed: str, name: str, argument: str) -> bool:
        target = found[1].lower() if (found := _TARGET.match(event.text)) else ""
        if self._mention.fullmatch(argument):
            argument = ""
        event.text = f"/{name} {argument}".strip()
        start = typed.rfind(argument)
        spans = within(event.spans, start, start + len(argument)) if start >= 0 else ()
        event.spans = shifted(spans, len(event.text) - len(argument))
        if event.quote and not self._commands.reads_quote(name):
            event.quote.keep_only_id()
        event.addressed |= bool(target) or name in self._commands
        # Forwarding a command is showing it, not giving it.
        return event.addressed and target in ("", self._username) and not event.forwarded

    def _quote(self, quoted: Json | None) -> Quoted | None:
        # In a topic, every plain message comes as a reply to the topic's creation.
        if not quoted or "forum_topic_created" in quoted:
            return None
        return Quoted(
            id=quoted["message_id"],
            user=_user(quoted),
            from_myna=quoted.get("from", {}).get("id") == self._me.id,
            forwarded=_is_forwarded(quoted),
            **_content(quoted),
        )

    def _press(self, query: Json) -> Event | None:
        if "message" not in query or not _BUTTON.fullmatch(data := query.get("data", "")):
            return None
        # A number, and /teach !, mean something only beside the message that they are under.
        quote = self._quote(query["message"]) if data[0] != "/" or data[-1] == "!" else None
        if quote and data.isdecimal():
            quote.keep_only_id()
        return Event(
            kind="pressed",
            id=query["id"],
            date=int(time.time()),
            user=query["from"]["id"],
            locale=query["from"].get("language_code", ""),
            text=data,
            quote=quote,
            **_place(query["message"]),
        )


def _reaction(change: Json) -> Event | None:
    # python-telegram-bot leaves an empty list out when it passes an update on.
    old, new = change.get("old_reaction", []), change.get("new_reaction", [])
    added = [each for each in new if each not in old]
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
    direct_topic = message.get("direct_messages_topic", {}).get("topic_id")
    is_in_thread = message.get("is_topic_message") and not direct_topic
    return {
        "chat": message["chat"]["id"],
        "private": message["chat"]["type"] == "private",
        "title": message["chat"].get("title", ""),
        "thread": message.get("message_thread_id") if is_in_thread else None,
        "direct_topic": direct_topic,
    }


def _content(message: Json) -> Json:
    text, file = _text(message), message.get("document")
    entities = message.get("entities") or message.get("caption_entities") or ()
    return {
        "text": text,
        "spans": spans_of(text, entities),
        "media": media_of(message),
        "document": file
        and Document(
            id=file["file_id"], name=file.get("file_name", ""), size=file.get("file_size", 0)
        ),
    }


def _user(message: Json) -> Any:
    """With sender_chat, "from" is a stand-in that all anonymous senders share."""
    sender = message.get("from", {})
    return None if "sender_chat" in message or sender.get("is_bot") else sender.get("id")


def _text(message: Json) -> Any:
    return message.get("text", message.get("caption", ""))


def _is_forwarded(message: Json) -> bool:
    return "forward_origin" in message or "via_bot" in message
