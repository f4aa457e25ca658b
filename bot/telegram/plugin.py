"""Myna as a guest in someone else's python-telegram-bot Application."""

import asyncio
from collections.abc import Awaitable, Callable, Collection, Coroutine
from contextlib import AsyncExitStack
from typing import Any

from telegram import Update
from telegram.ext import Application, TypeHandler

from bot.conversation import open_conversation
from bot.settings import Settings
from bot.telegram.dispatcher import Dispatcher, dispatching

Host = Application[Any, Any, Any, Any, Any, Any]
Hook = Callable[[Host], Coroutine[Any, Any, None]]

_FAR_GROUP = 10**9


class Plugin:
    def __init__(self, host: Host, without: Collection[str]) -> None:
        self._host, self._without = host, {name.lstrip("/") for name in without}
        self._settings = Settings.load(current_folder=False)
        self._opened, self._lock = AsyncExitStack(), asyncio.Lock()
        self._dispatcher: Dispatcher | None = None
        self._watcher: asyncio.Task[None] | None = None

    def install(self) -> None:
        self._host.add_handler(TypeHandler(Update, self._look, block=True), -_FAR_GROUP)
        self._host.add_handler(TypeHandler(Update, self._take, block=True), _FAR_GROUP)
        self._host.post_init = _after(self._host.post_init, self._open)
        self._host.post_stop = _after(self._host.post_stop, self._close)

    async def _look(self, update: Update, context: Any) -> None:
        """Runs before the host's handlers, since running changes what a conversation matches."""
        context.host_answers = any(
            handler.check_update(update) not in (None, False)
            for group in self._host.handlers.values()
            for handler in group
            if not isinstance(handler, TypeHandler)  # these see everything: logs and guards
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
                conversation = await enter(open_conversation(self._settings))
                self._dispatcher = await enter(
                    dispatching(conversation, self._host.bot, self._settings, self._without)
                )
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
