"""An update as the inbox holds it."""

from typing import Literal

from pydantic import BaseModel

from bot.commands import parse
from bot.events import Media, Span


class Document(BaseModel):
    id: str
    name: str
    size: int


class Content(BaseModel):
    text: str = ""
    spans: tuple[Span, ...] = ()
    media: Media | None = None
    document: Document | None = None


class Quoted(Content):
    id: int
    user: int | None
    from_myna: bool
    forwarded: bool

    def keep_only_id(self) -> None:
        self.text, self.spans, self.media, self.document = "", (), None, None


class Event(Content):
    kind: Literal["said", "pressed", "reacted", "joined", "moved"]
    chat: int
    date: int
    private: bool = False
    title: str = ""
    thread: int | None = None
    direct_topic: int | None = None  # one person's part of a channel's direct messages
    id: str = ""  # the message said or reacted to, the press, or the chat's former id
    user: int | None = None
    locale: str = ""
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
        return self.command in ("learn", "llm", "forget")


def scoped(telegram_id: int | str) -> str:
    return f"telegram:{telegram_id}"
