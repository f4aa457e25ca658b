"""What myna doctor finds out from Telegram. It only reads, so a running bot is not disturbed."""

import asyncio
from collections.abc import Iterator
from urllib.parse import urlsplit

from telegram.error import InvalidToken, TelegramError

from bot.settings import TelegramSettings
from bot.telegram.client import REJECTED_TOKEN, Client
from nlp.errors import NlpError


def findings(settings: TelegramSettings) -> Iterator[str]:
    client = Client(settings)
    with asyncio.Runner() as runner:
        try:
            runner.run(client.initialize())
            webhook = runner.run(client.get_webhook_info())
        except InvalidToken:
            raise NlpError(REJECTED_TOKEN) from None
        except TelegramError as error:
            raise NlpError(
                f"Cannot reach Telegram: {error}. Check the network and telegram.proxy."
            ) from None
        finally:
            runner.run(client.shutdown())
    yield f"Token: accepted, for {client.name}."
    if client.bot.can_read_all_group_messages:
        yield "Privacy mode: off, so in groups the bot hears its name and mentions."
    else:
        yield (
            f"Privacy mode: on, so in groups the bot is sure to get only replies to it and "
            f"/command{client.name}. To change that, send /setprivacy to @BotFather and add the "
            "bot to the group again."
        )
    if webhook.url and webhook.url != settings.webhook_url:
        raise NlpError(  # only the host, as paths often hold the token
            f"A webhook at {urlsplit(webhook.url).hostname} gets this bot's updates, and myna run "
            "will take them from it. If that program is still in use, give Myna its own token."
        )
    if webhook.url and webhook.pending_update_count and webhook.last_error_message:
        raise NlpError(
            f"Telegram cannot deliver to the webhook: {webhook.last_error_message}. "
            f"Have your web server pass it to {settings.webhook_host}:{settings.webhook_port}."
        )
    yield "Webhook: none in the way."
