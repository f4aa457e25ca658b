"""What adapters hand to the conversation core and get back. Nothing here knows a platform."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Chat:
    id: str  # unique over platforms: "telegram:-100123"
    private: bool
    thread: str = ""  # a forum topic, which has a context of its own


@dataclass(frozen=True, slots=True)
class Person:
    id: str  # unique over platforms: "telegram:42"
    locale: str = ""  # the client's language tag, if the platform tells
    is_owner: bool = False


@dataclass(frozen=True, slots=True)
class Quote:
    """The message that another one replies to."""

    id: str
    text: str
    sender: Person | None
    from_myna: bool = False
    forwarded: bool = False


async def _nobody() -> bool:
    return False


@dataclass(frozen=True, slots=True)
class Message:
    """Something said, a command typed, or a button pressed (as the command that it stands for)."""

    id: str  # unique in its chat. Handling an id again logs nothing new and gives the same reply.
    chat: Chat
    sender: Person | None  # None for an anonymous admin or a channel: never logged or learned
    text: str  # without the mention of the bot; "/cmd@bot" arrives as "/cmd"
    addressed: bool = True  # False for group talk that does not reply to, mention or name the bot
    quote: Quote | None = None
    forwarded: bool = False  # also inline results: words that are not the sender's own
    is_admin: Callable[[], Awaitable[bool]] = _nobody  # asked only when a command needs it
    say_later: Callable[[str], Awaitable[None]] | None = None  # for the end of a long job


@dataclass(frozen=True, slots=True)
class Button:
    label: str
    command: str  # at most 64 bytes. The text of a response works without its buttons.


@dataclass(frozen=True, slots=True)
class Attachment:
    name: str
    content: bytes
    is_picture: bool = False


@dataclass(frozen=True, slots=True)
class Response:
    """Plain text, never markup."""

    text: str
    bold: tuple[tuple[int, int], ...] = ()  # (start, end) as Python string indices
    buttons: tuple[Button, ...] = ()
    attachment: Attachment | None = None
    turn: int | None = None  # if set, tell Conversation.sent the id that the platform gave it
    then: "Response | None" = None  # a message of its own, to send after this one
