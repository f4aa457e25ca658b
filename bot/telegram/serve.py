"""The standalone Telegram bot."""

import asyncio
import gc
import logging
import signal
import sys
from contextlib import suppress
from functools import partial

from filelock import FileLock, Timeout
from telegram.error import InvalidToken, TelegramError

from bot.commands import Commands
from bot.conversation import open_conversation
from bot.first_start import prepare_apart
from bot.settings import Settings
from bot.telegram.client import REJECTED_TOKEN, Client, persist
from bot.telegram.dispatcher import dispatching
from bot.telegram.intake import listen, poll
from nlp.errors import NlpError
from nlp.knowledge import load_models
from nlp.models.allocator import return_freed_memory
from nlp.text.language import Language

if sys.platform == "win32":
    from asyncio import run as run_loop
else:
    from uvloop import run as run_loop  # a tenth less processor time for each update

log = logging.getLogger(__name__)

# Telegram's menus go by two-letter codes, so one has to serve both Chinese scripts.
_MENUS: dict[str | None, Language] = {None: "en", "zh": "zh-Hans"}


def serve(settings: Settings) -> None:
    """Runs until SIGTERM or Ctrl-C."""
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    logging.getLogger("bot").setLevel(logging.INFO)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # until the loop takes over
    with suppress(KeyboardInterrupt):
        if settings.telegram.token:
            return_freed_memory()
            prepare_apart(settings)
            load_models().warm_up()
            gc.freeze()  # or each full collection would stop all chats to look through the imports
        run_loop(_until_signal(settings))


async def run(settings: Settings) -> None:
    """Runs until cancelled, and then finishes the work in hand."""
    client = Client(settings.telegram)
    try:
        async with open_conversation(settings) as conversation:
            # Two bots on one inbox would both answer what waits in it.
            with FileLock(settings.home / "telegram.lock", timeout=0):
                await persist(client.initialize)
                async with dispatching(conversation, client, settings) as dispatcher:
                    log.info("Serving as %s, with data in %s.", client.name, settings.home)
                    menus = asyncio.create_task(_register_menus(client, conversation.commands))
                    try:
                        if settings.telegram.webhook_url:
                            await listen(client, dispatcher, settings.telegram)
                        else:
                            await poll(client, dispatcher)
                    finally:
                        menus.cancel()
    except Timeout:
        raise NlpError(
            f"Myna is already running on {settings.home}. Stop that one first."
        ) from None
    except InvalidToken:
        raise NlpError(REJECTED_TOKEN) from None  # the error's own text quotes the token
    except TelegramError as error:
        raise NlpError(f"Telegram refused the bot: {error}. Run myna doctor.") from None
    finally:
        await client.shutdown()


async def _until_signal(settings: Settings) -> None:
    task, loop = asyncio.create_task(run(settings)), asyncio.get_running_loop()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: loop.call_soon_threadsafe(task.cancel))
    with suppress(asyncio.CancelledError):
        await task
    log.info("Stopped.")


async def _register_menus(client: Client, commands: Commands) -> None:
    for code, language in _MENUS.items():
        try:
            await persist(
                partial(client.set_my_commands, commands.menu(language), language_code=code)
            )
        except TelegramError as error:
            log.warning("The command menu was not registered: %s.", error)
