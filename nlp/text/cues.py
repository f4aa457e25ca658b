"""What a text's surface shows: a question, laughter, a link, where its sentences end."""

import re

LAUGHTER = re.compile(
    r"哈哈|嘿嘿|嘻嘻|笑死|233|[😂🤣😆]|\b(?:lol|lmao|rofl|ha(?:ha)+|hehe)\b", re.I
)
_QUESTION = re.compile(
    r"[?？吗嗎]|什么|什麼|怎么|怎麼|怎样|怎樣|如何|咋|哪|啥|咩|多少|多久|几[点号个天]|幾[點號個天]|是[谁誰]"
    r"|是否|(.)[不没沒]\1|^(?:whats?|how|why|where|who|which)\b"
    r"|^(?:is|are|was|do|does|did|can|will|should) (?:i|you|u|we|it|the|this|that|there)\b"
    r"|^when (?:is|are|was|do|does|did|will|can|should)\b",
    re.I,
)
_LINK_OR_HANDLE = re.compile(
    r"://|www\.|[a-z\d]\.[a-z]{2,12}/|(?<![a-z\d])[@＠]\w|\[CQ:|<[@#!]"
    r"|[a-z\d]\.(?:com|net|org|cn|io|me|xyz|top|gg|ly|cc|tv|ru|app|dev|vip|info|co|ai)(?![a-z])",
    re.I,
)
# Bots take / anywhere in a message, and other signs at its start.
_COMMAND = re.compile(r"(?<![\w/])[/／][a-z]|^\s*[/／!！.。#$%?+~>&;=-][^\W\d_]", re.I | re.M)
_SENTENCE_END = re.compile(r"(?<=[。！？；\n])|(?<=[.!?;])\s+|(?<=[!?])(?=[^\x00-\x7f])")


def is_question(text: str) -> bool:
    return _QUESTION.search(text) is not None


def has_link_or_handle(text: str) -> bool:
    return _LINK_OR_HANDLE.search(text) is not None


def has_command(text: str) -> bool:
    """For this bot or any other."""
    return _COMMAND.search(text) is not None


def sentences(text: str) -> list[str]:
    parts = map(str.strip, _SENTENCE_END.split(text))
    return [part for part in parts if any(map(str.isalnum, part))]
