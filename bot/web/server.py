"""Puts the page and the API together, and serves them."""

import asyncio
import signal
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from urllib.parse import quote

from aiohttp import web

from bot.conversation import TERMINAL_CHAT, open_conversation
from bot.settings import Settings
from bot.web.access import Access, add_headers
from bot.web.api import LARGEST_BODY, Api
from bot.web.chat_views import ChatViews
from bot.web.pages import Pages
from bot.web.training_views import TrainingViews
from nlp.errors import NlpError


def serve(settings: Settings) -> None:
    """Runs until SIGTERM or Ctrl-C."""

    async def run() -> None:
        async with serving(settings) as access:
            host = settings.web.host
            name = (
                "localhost" if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
            )
            address = f"http://{name}:{settings.web.port}"
            print(f"The admin's page: {address}/?token={quote(access.token, safe='')}")
            print(f"The API: {address}/v1 with the key {access.api_key}", flush=True)
            await asyncio.Future()

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        asyncio.run(run())


@asynccontextmanager
async def serving(settings: Settings) -> AsyncIterator[Access]:
    async with open_conversation(settings) as conversation:
        services = conversation.services
        await services.store.usage.list_group(TERMINAL_CHAT.id, "")
        access, pages = Access.of(settings.web, services.store.database.cipher), Pages(services)
        app = web.Application(
            middlewares=[access.guard, pages.show_errors], client_max_size=LARGEST_BODY
        )
        app.on_response_prepare.append(add_headers)
        for part in (Api(services), ChatViews(services, pages), TrainingViews(services, pages)):
            app.add_routes(part.routes())
        app.router.add_static("/static", Path(__file__).with_name("static"))
        runner = web.AppRunner(app, access_log=None, shutdown_timeout=2)
        await runner.setup()
        try:
            await _listen(runner, settings.web.host, settings.web.port)
            yield access
        finally:
            await runner.cleanup()


async def _listen(runner: web.AppRunner, host: str, port: int) -> None:
    try:
        await web.TCPSite(runner, host, port).start()
    except OSError as error:
        raise NlpError(
            f"Cannot listen on {host}:{port}: {error.strerror}. Change web.host or web.port."
        ) from None
