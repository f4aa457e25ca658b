"""Myna as a NoneBot2 plugin: nonebot.load_plugin("bot.nonebot")."""

import asyncio
from contextlib import AsyncExitStack
from typing import Any
from weakref import WeakValueDictionary

from nonebot import get_driver, on_message
from nonebot.adapters import Bot, Event
from nonebot.matcher import current_event
from nonebot.plugin import PluginMetadata

from bot.commands import COMMANDS
from bot.conversation import Conversation, open_conversation
from bot.names import Names
from bot.nonebot.messages import read, send
from bot.settings import Settings

__plugin_meta__ = PluginMetadata(
    name="Myna",
    description="A chat bot that learns to talk from your chats, in Chinese and English",
    usage="Talk to the bot in private, or mention it in a group. /help lists the commands.",
    type="application",
)

_settings = Settings.load(current_folder=False)
_names = Names(_settings.replies)
_commands = COMMANDS.keys() - {name.lstrip("/") for name in _settings.nonebot.without}
_opened = AsyncExitStack()
_conversation: Conversation
# NoneBot runs each event as a task of its own. Entries go when their last user does.
_turns: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
_answered: WeakValueDictionary[int, Event] = WeakValueDictionary()


@get_driver().on_startup
async def _open() -> None:
    global _conversation
    _conversation = await _opened.enter_async_context(open_conversation(_settings))


@get_driver().on_shutdown
async def _close() -> None:
    await _opened.aclose()


@Bot.on_calling_api
async def _note_answer(bot: Bot, api: str, data: dict[str, Any]) -> None:
    """Other plugins' commands do not block later matchers, so see whether one has answered."""
    if api.startswith("send") and (event := current_event.get(None)):
        _answered[id(event)] = event


@on_message(priority=999, block=False).handle()
async def _talk(bot: Bot, event: Event) -> None:
    if id(event) in _answered or not (message := read(bot, event, _names, _commands)):
        return
    async with _turns.setdefault(message.chat.id, asyncio.Lock()):
        if response := await _conversation.handle(message):
            sent = await send(bot, event, response)
            if response.turn is not None and sent is not None:
                await _conversation.sent(message.chat, response.turn, sent)
            if response.then:
                await send(bot, event, response.then)
