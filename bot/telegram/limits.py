"""Telegram's flood limits, and the matching limit on what one person may ask."""

import asyncio
import time
from collections import Counter, OrderedDict, deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from bot.telegram.event import Event

CHAT_GAP = 1.0
GROUP_PER_MINUTE = 20
_OVERALL_GAP = 1 / 29  # just under 30 a second, since calls bunch up on the way


class Pacer:
    def __init__(self) -> None:
        # Times of the last sends in each chat. The chat that has been quiet longest is first.
        self._sent: OrderedDict[int, deque[float]] = OrderedDict()
        self._gate, self._gate_opens = asyncio.Lock(), 0.0

    @asynccontextmanager
    async def turn(self, chat: int) -> AsyncIterator[None]:
        """Waits until a message may go to the chat. Other chats pass meanwhile."""
        if sent := self._sent.get(chat):
            due = sent[-1] + CHAT_GAP
            if chat < 0 and len(sent) == GROUP_PER_MINUTE:
                due = max(due, sent[0] + 60)
            await asyncio.sleep(due - time.monotonic())
        async with self._gate:
            await asyncio.sleep(self._gate_opens - time.monotonic())
            self._gate_opens = time.monotonic() + _OVERALL_GAP
        try:
            yield
        finally:
            self._note(chat, time.monotonic())

    def _note(self, chat: int, now: float) -> None:
        self._sent.setdefault(chat, deque(maxlen=GROUP_PER_MINUTE)).append(now)
        self._sent.move_to_end(chat)
        while next(iter(self._sent.values()))[-1] < now - 60:
            self._sent.popitem(last=False)


class PersonLimit:
    """Nobody may ask more in a minute than Telegram lets the bot answer in that chat."""

    def __init__(self) -> None:
        self._minute = 0
        self._asked: Counter[tuple[int, int | None, bool]] = Counter()

    def allows(self, event: Event) -> bool:
        # By the time of writing, so that a backlog does not count as a flood.
        if event.date // 60 != self._minute:
            self._minute = event.date // 60
            self._asked.clear()
        # Counted apart, so that someone who has talked too much can still withdraw.
        asker = (event.chat, event.user, event.changes_consent)
        self._asked[asker] += 1
        return self._asked[asker] <= (60 / CHAT_GAP if event.private else GROUP_PER_MINUTE)
