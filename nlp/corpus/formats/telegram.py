"""Telegram Desktop's result.json, of one chat or a whole account. It stays in memory."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from nlp.corpus.cleaning import MAX_TURN, clean
from nlp.corpus.input_file import InputFile
from nlp.corpus.trees import Keys, json_pieces
from storage.values import ImportedPair

JOIN_SECONDS, ANSWER_SECONDS = 120, 600
_NO_CONVERSATION = {"bot_chat", "saved_messages", "private_channel", "public_channel", "replies"}
_NO_CONVERSATION |= {"verification_codes"}
_LOGIN_CODES = 777000  # the account that Telegram sends them from
_FEWEST_IN_A_TOPIC = 3
_STRAY_BYTES = re.compile(rb"(?<=\\u202[89])\x80[\xa8\xa9]")
_HEX_ESCAPE = re.compile(rb"(\\\\)|\\x(?=[0-9A-Fa-f]{2})")
_UNQUOTED_PATH = re.compile(rb'^( *"\w+": )(?:\(|[\w.-]+/)[^"\r\n]*?(,?\r?)$', re.M)
_BOT_NAME = re.compile(r"(\bbot|_bot|Bot|BOT|机器人|機器人)$")
_COMMAND = re.compile(r"/\w")


@dataclass(slots=True)
class Message:
    id: int | None
    person: str  # as live chat has it, or empty if the sender is no person
    name: str
    at: float
    text: str
    answers: int | None
    unfit: str  # why it is never learned, or empty
    old_ids: bool = False


@dataclass(frozen=True, slots=True)
class Chat:
    id: str  # as live chat has it, or empty if the export does not say
    messages: list[Message]


def repaired(lines: bytes) -> bytes:
    """Mends the three ways in which Telegram Desktop writes what is not JSON."""
    lines = _HEX_ESCAPE.sub(lambda found: found[1] or rb"\u00", _STRAY_BYTES.sub(b"", lines))
    return _UNQUOTED_PATH.sub(rb'\1""\2', lines)


def read_chats(file: InputFile) -> list[Chat]:
    chats = []
    messages: list[Message] = []
    for line, piece in json_pieces(file, _is_piece):
        try:
            if "messages" in piece:
                if piece.get("type") in _NO_CONVERSATION or piece.get("id") == _LOGIN_CODES:
                    file.left_out["messages in channels, notes and bot chats"] += len(messages)
                elif messages:
                    chats.append(Chat(_chat_id(piece, any(m.old_ids for m in messages)), messages))
                messages = []
            elif piece.get("type") == "message" or piece.get("action") == "topic_created":
                messages.append(_message(piece))
        except (AttributeError, KeyError, TypeError, ValueError, OverflowError):
            raise file.error("is not as Telegram Desktop writes it. Export again", line) from None
    return chats


def _is_piece(keys: Keys, value: Any) -> bool:
    return keys[-2:] in (["messages", None], ["list", None])


def _chat_id(chat: dict[str, Any], old_ids: bool) -> str:
    if "id" not in chat:
        return ""
    number, kind = int(chat["id"]), str(chat.get("type"))
    if number < 0:  # already as the Bot API has it
        return f"telegram:{number}"
    if old_ids:
        number %= 1 << 32
    if kind.endswith("supergroup"):
        number += 10**12
    return f"telegram:{-number if kind.endswith('group') else number}"


def _message(record: dict[str, Any]) -> Message:
    sender, name, text = record.get("from_id"), clean(record.get("from") or ""), record.get("text")
    # Until 2021 ids were plain numbers, with the kind of peer above their 32 bits.
    if old_ids := str(sender).isdecimal():
        sender = f"user{int(record['from_id']) % (1 << 32)}"
    user = re.fullmatch(r"user(\d+)", str(sender))
    if isinstance(text, list):
        text = "".join(part if isinstance(part, str) else part["text"] for part in text)
    text = clean(text or "")
    unfit = ""
    if record["type"] == "service":
        unfit = "topic"
    elif "forwarded_from" in record or "saved_from" in record:
        unfit = "forwards"
    elif "via_bot" in record or "inline_bot_buttons" in record or _BOT_NAME.search(name):
        unfit = "messages from bots"
    elif str(sender).startswith("channel"):
        unfit = "messages sent as a group or channel"
    elif _COMMAND.match(text):
        unfit = "commands"
    elif not text:
        unfit = "messages with no text"
    at = float(record.get("date_unixtime") or datetime.fromisoformat(record["date"]).timestamp())
    # A reply to another chat's message answers nothing here.
    answers = 0 if "reply_to_peer_id" in record else record.get("reply_to_message_id")
    person = f"telegram:{user[1]}" if user else ""
    id_, answers = (None if n is None else int(n) for n in (record.get("id"), answers))
    return Message(id_, person, name, at, text, answers, unfit, old_ids)


@dataclass(slots=True)
class _Turn:
    person: str
    text: str  # empty if it may not be learned
    at: float
    topic: int | None
    prompt: "_Turn | None"


def pairs_of(
    chat: Chat, objection: Callable[[Message], str], left_out: Counter[str]
) -> Iterator[ImportedPair]:
    """objection says why a message that is otherwise fit may not be learned."""
    turns = []
    # An export of a range of dates lacks the records with which older topics began.
    known = {message.id for message in chat.messages}
    missing = Counter(m.answers for m in chat.messages if m.answers and m.answers not in known)
    topics: set[int | None] = {id_ for id_, count in missing.items() if count >= _FEWEST_IN_A_TOPIC}
    by_id: dict[int | None, _Turn] = {}
    latest: dict[int | None, _Turn] = {}  # in each forum topic
    for message in chat.messages:
        if message.unfit == "topic":
            topics.add(message.id)
            continue
        # In a forum, a message that answers nobody is exported as a reply to its topic.
        is_reply = message.answers is not None and message.answers not in topics
        target = by_id.get(message.answers) if is_reply else None
        topic = (target.topic if target else None) if is_reply else message.answers
        last = latest.get(topic)
        gap = message.at - last.at if last else float("inf")
        continues = last and last.person == message.person and gap <= JOIN_SECONDS and not is_reply
        if reason := message.unfit or objection(message):
            left_out[reason] += 1
            if continues and not message.text:  # a sticker does not interrupt its sender
                continue
        text = "" if reason else message.text
        if last and continues and text and 0 < len(last.text) < MAX_TURN - len(text):
            last.text, last.at = f"{last.text}\n{text}", message.at
        else:
            prompt = target if is_reply else last if gap <= ANSWER_SECONDS else None
            turns.append(_Turn(message.person, text, message.at, topic, prompt))
            latest[topic] = turns[-1]
        by_id[message.id] = latest[topic]
    for turn in turns:
        if (asked := turn.prompt) and asked.text and turn.text and asked.person != turn.person:
            yield ImportedPair(chat.id, asked.text, turn.text, asked.person, turn.person, turn.at)
