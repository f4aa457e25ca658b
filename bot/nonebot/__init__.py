"""Myna as a NoneBot2 plugin: nonebot.load_plugin("bot.nonebot")."""

import re
from functools import partial
from typing import Any
from weakref import WeakValueDictionary

from nonebot import get_driver, logger, on_message
from nonebot.adapters import Bot, Event
from nonebot.matcher import current_event
from nonebot.plugin import PluginMetadata

from bot.myna import Myna
from bot.names import Names
from bot.nonebot.messages import read, send
from bot.settings import Settings

__plugin_meta__ = PluginMetadata(
    name="Myna",
    description="A chat bot that learns to talk from your chats, in Chinese and English",
    usage="Talk to the bot in private, or mention it in a group. /help lists the commands.",
    type="application",
)

# Each adapter has its own names: send_msg, post_group_messages, create_message, message_create.
_SENDING = re.compile(r"^send|^(?:post|create)_.*message|message_create|interaction_response")
_settings = Settings.load(current_folder=False)
myna = Myna(_settings.nonebot.without, _settings)  # for the host's own commands and skills
_names = Names(_settings.replies)
_answered: WeakValueDictionary[int, Event] = WeakValueDictionary()

get_driver().on_startup(myna.open)
get_driver().on_shutdown(myna.close)


def _hide_words(record: Any) -> None:
    """NoneBot logs the text of every event, and people's words may not reach a log."""
    if record["function"] == "handle_event" and record["level"].name == "SUCCESS":
        record["message"] = "An event arrived. Myna keeps its content out of this log."


logger.configure(patcher=_hide_words)


@Bot.on_calling_api
async def _note_answer(bot: Bot, api: str, data: dict[str, Any]) -> None:
    """Other plugins' commands do not block later matchers, so see whether one has answered."""
    if _SENDING.search(api) and (event := current_event.get(None)):
        _answered[id(event)] = event


@on_message(priority=999, block=False).handle()
async def _talk(bot: Bot, event: Event) -> None:
    if id(event) not in _answered and (message := read(bot, event, _names, myna.commands)):
        await myna.answer(message, partial(send, bot, event))
