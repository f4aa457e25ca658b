"""Myna in your own bot: bot.Myna for any platform, and bot.attach for python-telegram-bot."""

from collections.abc import Collection
from typing import TYPE_CHECKING, Any

from bot.events import Attachment, Button, Chat, Message, Person, Quote, Response

if TYPE_CHECKING:
    from bot.myna import Myna

__all__ = [
    "Attachment",
    "Button",
    "Chat",
    "Message",
    "Myna",
    "Person",
    "Quote",
    "Response",
    "attach",
]


def attach(
    application: Any, without: Collection[str] = (), passive: Collection[Any] = ()
) -> "Myna":
    """Add Myna to a python-telegram-bot Application, less the commands named in without.

    passive holds handlers of yours that only look, so that Myna answers what they match too.
    """
    from bot.telegram.plugin import Plugin

    return Plugin(application, without, passive).install()


def __getattr__(name: str) -> object:
    """The models and the database are imported only when they are needed."""
    if name != "Myna":
        raise AttributeError(f"module 'bot' has no attribute {name!r}")
    from bot.myna import Myna

    return Myna
