"""The two threads in which the models run, off the event loop."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from storage.priority import Priority

T = TypeVar("T")

_STEP_SECONDS = 0.002  # about as long as one reply takes


class ModelThreads:
    def __init__(self, priority: Priority) -> None:
        self._priority = priority
        # Only one for replies: they hold the GIL for much of their time, and indexes need no locks.
        self._main = ThreadPoolExecutor(1, "myna-replies")
        self._side = ThreadPoolExecutor(1, "myna-long-work")

    async def run(self, work: Callable[[], T]) -> T:
        """For short work. Only this thread may touch an index in memory."""
        return await asyncio.get_running_loop().run_in_executor(self._main, work)

    async def run_aside(self, work: Callable[[], T]) -> T:
        """For work that may be long, such as reading a long text."""
        return await asyncio.get_running_loop().run_in_executor(self._side, work)

    async def collect(self, lazy: Iterable[T]) -> list[T]:
        """As run, for a map or a generator. Other chats' replies pass between its items."""
        return await self._in_steps(iter(lazy), self.run)

    async def collect_aside(self, lazy: Iterable[T]) -> list[T]:
        return await self._in_steps(iter(lazy), self.run_aside)

    def close(self) -> None:
        self._main.shutdown()
        self._side.shutdown()

    async def _in_steps(
        self, items: Iterator[T], run: Callable[[Callable[[], bool]], Awaitable[bool]]
    ) -> list[T]:
        found: list[T] = []

        def step() -> bool:
            """True if there may be more."""
            deadline = time.monotonic() + _STEP_SECONDS
            for item in items:
                found.append(item)
                if time.monotonic() > deadline:
                    return True
            return False

        while await run(step):
            await self._priority.give_way()
        return found


def in_batches(items: Iterable[T], cost: Callable[[T], int], most: int) -> Iterator[list[T]]:
    """Each batch ends with the item that takes its cost to most."""
    batch, total = [], 0
    for item in items:
        batch.append(item)
        if (total := total + cost(item)) >= most:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch
