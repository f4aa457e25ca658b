"""Myna's conversation core, and the adapters that bring it to chat platforms."""

from collections.abc import Collection
from typing import Any


def attach(application: Any, without: Collection[str] = ()) -> None:
    """Add Myna to a python-telegram-bot Application, less the commands named in without."""
    from bot.telegram.plugin import Plugin

    Plugin(application, without).install()
