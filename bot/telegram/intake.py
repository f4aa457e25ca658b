"""The two ways in for updates. Both confirm an update only after the inbox has it."""

import asyncio
import hmac
import logging
import secrets
from functools import partial

from telegram.error import BadRequest, Conflict, InvalidToken, TelegramError

from bot.settings import TelegramSettings
from bot.telegram.client import FIRST_PAUSE, LONGEST_PAUSE, UPDATE_KINDS, Client, persist
from bot.telegram.dispatcher import Dispatcher
from nlp.errors import NlpError
from storage.errors import StorageError

log = logging.getLogger(__name__)


async def poll(client: Client, dispatcher: Dispatcher) -> None:
    offset, pause, has_polled = None, FIRST_PAUSE, False
    while True:
        try:
            updates = await persist(partial(client.raw_updates, offset))
            await dispatcher.receive(updates)
            # Not the highest id so far: after a quiet week, ids start anywhere.
            offset = updates[-1]["update_id"] + 1 if updates else None
            pause, has_polled = FIRST_PAUSE, True
            continue
        except InvalidToken:
            raise
        except Conflict as error:
            log.warning("Another program has this token's updates (409): %s.", error)
            if "webhook" in error.message and not has_polled:
                log.warning("Removing the webhook, since telegram.webhook_url is not set.")
                await persist(client.delete_webhook)
            else:
                log.warning("Stop the other program, or give Myna a token of its own.")
        except (TelegramError, StorageError) as error:
            log.error("Cannot take updates: %s", error)
        except (LookupError, TypeError):
            log.error("The updates are not in the Bot API's form. Check telegram.base_url.")
        await asyncio.sleep(pause)
        pause = min(pause * 2, LONGEST_PAUSE)


async def listen(client: Client, dispatcher: Dispatcher, settings: TelegramSettings) -> None:
    from aiohttp import web  # megabytes that polling has no use for

    secret = secrets.token_urlsafe(32)

    async def take(request: web.BaseRequest) -> web.Response:
        given = request.headers.get("X-Telegram-Bot-Api-Secret-Token", "")
        if not hmac.compare_digest(given.encode(errors="replace"), secret.encode()):
            return web.Response(status=403)
        try:
            update = await request.json()
        except ValueError:
            update = None  # set aside like any unreadable update, or it would come again
        try:
            await dispatcher.receive([update])
        except StorageError as error:
            log.error("Cannot take updates: %s", error)
            return web.Response(status=503)
        return web.Response()

    runner = web.ServerRunner(web.Server(take, access_log=None), shutdown_timeout=1)
    await runner.setup()
    try:
        await web.TCPSite(runner, settings.webhook_host, settings.webhook_port).start()
        url = str(settings.webhook_url)
        await persist(
            partial(client.set_webhook, url, secret_token=secret, allowed_updates=UPDATE_KINDS)
        )
        await asyncio.Future()
    except OSError as error:
        raise NlpError(
            f"Cannot listen on {settings.webhook_host}:{settings.webhook_port}: {error.strerror}. "
            "Change telegram.webhook_host or telegram.webhook_port."
        ) from None
    except BadRequest as error:
        raise NlpError(f"Telegram refused telegram.webhook_url: {error}.") from None
    finally:
        await runner.cleanup()
