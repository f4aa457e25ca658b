"""Telling a call by name from talk about birds."""

import re

from nlp.settings import ReplySettings

_GAP = r"[\s,，、:：!！~～]*"


class Names:
    def __init__(self, settings: ReplySettings) -> None:
        either = f"{re.escape(settings.name)}|{re.escape(settings.name_zh)}"
        name = rf"(?<![a-z0-9])@?(?:{either})(?![a-z0-9_'’])"
        greeting = r"(?:hey|hi|hello|ok|okay|喂|嘿|嗨)"
        # A name at the end is a call only after a comma or a few words: "good night Myna".
        lead_in = r".+[,，]|[a-z]+(?: [a-z]+)?|[^\x00-\x7f]{1,4}"
        flags = re.IGNORECASE | re.DOTALL
        self._first = re.compile(rf"(?:({greeting}){_GAP})?{name}{_GAP}(.*)", flags)
        self._last = re.compile(rf"({lead_in}) ?{name}(\W{{0,8}})", flags)

    def is_name(self, text: str) -> bool:
        found = self._first.fullmatch(text.strip())
        return bool(found and not found[1] and not found[2].strip("?？"))

    def called(self, text: str) -> str | None:
        """The text without the bot's name, or None if it does not call the bot."""
        if match := self._first.fullmatch(text):
            return f"{match[1] or ''} {match[2]}".strip() or text
        if match := self._last.fullmatch(text):
            return match[1].rstrip(",，") + match[2]
        return None
