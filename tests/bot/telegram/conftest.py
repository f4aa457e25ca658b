import asyncio
from contextlib import asynccontextmanager, suppress

import pytest

from bot.commands import Commands
from bot.events import Response
from bot.settings import Settings
from bot.telegram import client, serve
from storage.store import open_store
from tests.fake_telegram import FakeTelegram


class Echo:
    """Stands in for the conversation core, over the real store, and notes what it is given."""

    def __init__(self):
        self.heard, self.receipts, self.reactions, self.opted_in = [], [], [], set()
        self.scripts = {}  # a message's text -> a Response, or a coroutine function that gives one
        self.is_open = False

    @asynccontextmanager
    async def open(self, settings, commands=None, skills=None):
        self.commands = commands or Commands()
        async with open_store(settings.home, settings.storage, str) as self.store:
            self.is_open = True
            try:
                yield self
            finally:
                self.is_open = False

    async def may_store(self, message):
        return message.addressed or bool(message.sender and message.sender.id in self.opted_in)

    async def handle(self, message):
        self.heard.append(message)
        if script := self.scripts.get(message.text):
            return await script(message) if callable(script) else script
        return Response(f"echo {message.text}") if message.addressed else None

    async def sent(self, chat, turn, message):
        self.receipts.append((chat.id, turn, message))

    async def react(self, chat, person, message, approves, is_admin):
        self.reactions.append((person.id, message, approves))

    async def joined(self, chat, locale, handle):
        return Response(f"I am {handle}")

    async def moved(self, old, new):
        await self.store.people.move_chat(old, new)

    def hold(self, text):
        """Keep a message in hand until the returned event is set."""
        release = asyncio.Event()

        async def held(message):
            await release.wait()
            return Response(f"echo {text}")

        self.scripts[text] = held
        return release

    async def outcomes(self):
        """Once nothing waits."""
        async with asyncio.timeout(30):
            while "waiting" in (outcomes := await self.store.inbox.outcomes()):
                await asyncio.sleep(0.01)
        return outcomes


@pytest.fixture
def core(monkeypatch):
    echo = Echo()
    monkeypatch.setattr(serve, "open_conversation", echo.open)
    monkeypatch.setattr("bot.myna.open_conversation", echo.open)
    monkeypatch.setattr(client, "FIRST_PAUSE", 0.01)
    return echo


@pytest.fixture
async def telegram(monkeypatch):
    async with FakeTelegram() as fake:
        for name, value in fake.environment.items():
            monkeypatch.setenv(name, value)
        yield fake


@pytest.fixture
def serving(telegram, core, monkeypatch):
    """async with serving(owners="1"): the standalone bot, with those Telegram settings."""

    @asynccontextmanager
    async def start(**settings):
        for name, value in settings.items():
            monkeypatch.setenv(f"MYNA_TELEGRAM__{name.upper()}", str(value))
        task = asyncio.create_task(serve.run(Settings.load()))
        try:
            await telegram.until(lambda: core.is_open or task.done())
            yield task
        finally:
            task.cancel()
            with suppress(asyncio.CancelledError):
                await task

    return start


@pytest.fixture
async def myna(serving):
    async with serving():
        yield
