"""Long jobs go in short steps, and let replies pass between them."""

import asyncio
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

_RIGHT_OF_WAY = 0.03  # seconds; a reply that takes longer is waiting for something else


class _Claim(NamedTuple):
    ended: asyncio.Future[None]
    until: float


class Priority:
    def __init__(self) -> None:
        self._claims: dict[asyncio.Task[Any] | None, _Claim] = {}

    @contextmanager
    def urgent(self) -> Iterator[None]:
        """Long jobs wait while this task is in the block, unless it turns out to be one itself."""
        ended = asyncio.get_running_loop().create_future()
        self._claims[asyncio.current_task()] = _Claim(ended, time.monotonic() + _RIGHT_OF_WAY)
        try:
            yield
        finally:
            self._withdraw()

    async def give_way(self) -> None:
        """Between two steps. It waits only for replies already begun, so no job is stuck."""
        self._withdraw()
        now = time.monotonic()
        if claims := [claim for claim in self._claims.values() if claim.until > now]:
            latest = max(claim.until for claim in claims)
            await asyncio.wait([claim.ended for claim in claims], timeout=latest - now)

    def _withdraw(self) -> None:
        if claim := self._claims.pop(asyncio.current_task(), None):
            claim.ended.set_result(None)
