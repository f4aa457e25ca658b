"""What adapters hand to the conversation core and get back. Nothing here knows a platform."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from storage.values import Actor


@dataclass(frozen=True, slots=True)
class Chat:
    id: str  # unique over platforms: "telegram:-100123"
    private: bool
    thread: str = ""  # a forum topic, which has a context of its own
    title: str = ""  # of a group, for the admin's page
    is_direct: bool = False  # one person writing to a channel, whose admins read along


@dataclass(frozen=True, slots=True)
class Person:
    id: str  # unique over platforms: "telegram:42"
    locale: str = ""  # the client's language tag, if the platform tells
    is_owner: bool = False

    def actor(self, is_admin: bool = False) -> Actor:
        return Actor(self.id, is_admin, self.is_owner)


@dataclass(frozen=True, slots=True)
class Span:
    """A style on text[start:end]. The kinds are Telegram's: bold, code, pre, text_link and more."""

    start: int
    end: int
    kind: str = "bold"
    url: str = ""  # of a text_link
    language: str = ""  # of a pre


@dataclass(frozen=True, slots=True)
class Media:
    """A photo or a sticker, by the id under which its platform keeps it."""

    kind: str
    id: str


@dataclass(frozen=True, slots=True)
class Upload:
    """A file that someone sent. It is fetched only if it is needed."""

    name: str
    size: int
    read: Callable[[], Awaitable[bytes]]


@dataclass(frozen=True, slots=True)
class Quote:
    """The message that another one replies to."""

    id: str
    text: str
    sender: Person | None
    from_myna: bool = False
    forwarded: bool = False
    spans: tuple[Span, ...] = ()
    media: Media | None = None
    upload: Upload | None = None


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
    spans: tuple[Span, ...] = ()
    media: Media | None = None
    upload: Upload | None = None


@dataclass(frozen=True, slots=True)
class Button:
    label: str
    command: str  # what a press stands for, at most 64 bytes. The text works without it too.


@dataclass(frozen=True, slots=True)
class Attachment:
    name: str
    content: bytes
    is_picture: bool = False


@dataclass(frozen=True, slots=True)
class Response:
    """Plain text, never markup."""

    text: str
    spans: tuple[Span, ...] = ()
    buttons: tuple[Button, ...] = ()
    attachment: Attachment | None = None
    media: Media | None = None
    turn: int | None = None  # if set, tell Conversation.sent the id that the platform gave it
    then: "Response | None" = None  # a message of its own, to send after this one
