"""Myna as a guest in someone else's python-telegram-bot Application."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Collection, Coroutine
from contextlib import AsyncExitStack
from typing import Any

from telegram import Update
from telegram.ext import Application, MessageHandler, TypeHandler

from bot.myna import Myna
from bot.telegram.dispatcher import Dispatcher, dispatching

Host = Application[Any, Any, Any, Any, Any, Any]
Hook = Callable[[Host], Coroutine[Any, Any, None]]

_FAR_GROUP = 10**9


class Plugin:
    def __init__(self, host: Host, without: Collection[str], passive: Collection[Any]) -> None:
        self._host, self._myna, self._passive = host, Myna(without), list(passive)
        self._warned_of: list[object] = []
        self._opened, self._lock = AsyncExitStack(), asyncio.Lock()
        self._dispatcher: Dispatcher | None = None
        self._watcher: asyncio.Task[None] | None = None

    def install(self) -> Myna:
        self._host.add_handler(TypeHandler(Update, self._look, block=True), -_FAR_GROUP)
        self._host.add_handler(TypeHandler(Update, self._take, block=True), _FAR_GROUP)
        self._host.post_init = _after(self._host.post_init, self._open)
        self._host.post_stop = _after(self._host.post_stop, self._close)
        return self._myna

    async def _look(self, update: Update, context: Any) -> None:
        """Runs before the host's handlers, since running changes what a conversation matches."""
        matching = [
            handler
            for group in self._host.handlers.values()
            for handler in group
            # A TypeHandler sees everything: it is a log or a guard.
            if not isinstance(handler, TypeHandler) and handler not in self._passive
            if handler.check_update(update) not in (None, False)
        ]
        context.host_answers = bool(matching)
        for handler in matching:
            if isinstance(handler, MessageHandler) and handler not in self._warned_of:
                self._warned_of.append(handler)
                logging.getLogger("myna").warning(
                    "Myna stays quiet on every message that %s matches. If that handler only "
                    "looks, name it in bot.attach(application, passive=[handler]).",
                    handler,
                )

    async def _take(self, update: Update, context: Any) -> None:
        if context.host_answers:
            return
        dispatcher = await self._open()
        await dispatcher.receive([update.to_dict()])
        if not self._host.running:
            await dispatcher.idle()
        elif not self._watcher:
            self._watcher = self._host.create_task(self._close_with_host())

    async def _close_with_host(self) -> None:
        """A host that calls start and stop itself runs no hooks, but stop awaits this task."""
        while self._host.running:
            await asyncio.sleep(0.2)
        await self._host.update_queue.join()
        await self._close()

    async def _open(self) -> Dispatcher:
        async with self._lock:
            if not self._dispatcher:
                enter = self._opened.enter_async_context
                conversation = await (await enter(self._myna)).open()
                settings = self._myna.settings
                self._dispatcher = await enter(dispatching(conversation, self._host.bot, settings))
            return self._dispatcher

    async def _close(self) -> None:
        async with self._lock:
            await self._opened.aclose()
            self._dispatcher = self._watcher = None


def _after(theirs: Hook | None, ours: Callable[[], Awaitable[object]]) -> Hook:
    async def both(host: Host) -> None:
        if theirs:
            await theirs(host)
        await ours()

    return both
