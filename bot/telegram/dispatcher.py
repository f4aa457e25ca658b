"""Takes updates into the inbox, and works them off in order within each chat."""

import asyncio
import logging
from collections import Counter, deque
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from functools import partial
from typing import Any, NamedTuple, TypeVar

from telegram import Bot
from telegram.error import InvalidToken

from bot.conversation import Conversation
from bot.names import Names
from bot.settings import Settings
from bot.skills import log_failure
from bot.telegram.adapter import Adapter
from bot.telegram.client import LONGEST_PAUSE, REJECTED_TOKEN
from bot.telegram.event import Event, scoped
from bot.telegram.limits import PersonLimit
from bot.telegram.updates import Reader
from storage.errors import StorageError
from storage.inbox import Arrival

T = TypeVar("T")
log = logging.getLogger(__name__)

# Past these, updates stay with Telegram, and talk that may not be stored is let go.
MOST_CHATS, MOST_JOBS, MOST_UNSTORED = 500, 50_000, 2_000
DRAIN_SECONDS, LAST_SECONDS = 5.0, 3.0  # together under the 10 s that Docker allows
STORAGE_PAUSE = 5.0


class _Job(NamedTuple):
    source: int | Event  # a row of the inbox, or an event that may not be stored
    deciding: int | None  # the user whose consent this may change


class Dispatcher:
    def __init__(self, conversation: Conversation, bot: Bot, settings: Settings) -> None:
        self._store, self._bot = conversation.store, bot
        self._adapter = Adapter(conversation, bot, settings.telegram)
        self._reader = Reader(bot.bot, Names(settings.replies), conversation.commands)
        self._limit = PersonLimit() if settings.telegram.rate_limit else None
        self._lanes: dict[int, deque[_Job]] = {}
        self._workers: set[asyncio.Task[None]] = set()
        self._deciding: Counter[int] = Counter()
        self._door, self._progress = asyncio.Lock(), asyncio.Event()
        self._jobs = self._unstored = 0
        self._stopping = False

    async def resume(self) -> None:
        for row in await self._store.inbox.waiting():
            if content := await self._store.inbox.read(row):
                self._queue(Event.model_validate_json(content), row)

    async def receive(self, updates: Sequence[Any]) -> None:
        """Once this returns, Telegram may be told that the updates arrived."""
        async with self._door:
            while len(self._lanes) >= MOST_CHATS or self._jobs >= MOST_JOBS:
                self._progress.clear()
                await self._progress.wait()
            deciding = set(self._deciding)
            sorted_ = [await self._sort(update, deciding) for update in updates]
            rows = await self._store.inbox.add([arrival for _, arrival in sorted_ if arrival])
            for event, arrival in sorted_:
                if event and not arrival:
                    self._queue(event, None)
                elif event and arrival and arrival.key in rows:
                    self._queue(event, rows.pop(arrival.key))

    async def idle(self) -> None:
        while self._workers:
            await asyncio.wait(self._workers)

    async def stop(self) -> None:
        """Finish the work in hand. What takes too long stays in the inbox for the next start."""
        for seconds in (DRAIN_SECONDS, LAST_SECONDS):
            with suppress(TimeoutError):
                await asyncio.wait_for(self.idle(), seconds)
            self._stopping = True
        for worker in self._workers:
            worker.cancel()
        await self.idle()

    async def _sort(self, update: Any, deciding: set[int]) -> tuple[Event | None, Arrival | None]:
        """What is to be handled, and what is to be written down."""
        key = f"{self._bot.id}:{update.get('update_id') if isinstance(update, dict) else ''}"
        try:
            event = self._reader.read(update)
        except (AttributeError, LookupError, TypeError, ValueError) as error:
            log.warning("An unreadable update was set aside (%s).", type(error).__name__)
            return None, Arrival(key, outcome="unreadable")
        if event is None:
            return None, None
        if event.kind == "moved":
            await self._adapter.moved(int(event.id), event.chat)
            return None, None
        key += f":{event.chat}:{event.id}"
        asks = event.addressed and event.kind != "reacted"
        if not self._adapter.is_allowed(event):
            if asks:
                log.info("Chat %d is not in telegram.allowed_chats, so it is ignored.", event.chat)
            return None, Arrival(key, outcome="chat not allowed") if asks else None
        if asks and self._limit and not self._limit.allows(event):
            return None, Arrival(key, outcome="too many messages")
        if user := _deciding(event):
            deciding.add(user)
        # A /learn off that still waits its turn already counts for what follows it.
        in_doubt = not event.addressed and event.user in deciding
        if in_doubt or not await self._adapter.may_store(event):
            return event, None
        person = scoped(event.user) if event.user else None
        return event, Arrival(key, person, event.model_dump_json(exclude_defaults=True))

    def _queue(self, event: Event, row: int | None) -> None:
        if row is None and self._unstored >= MOST_UNSTORED and event.chat in self._lanes:
            return
        if event.chat not in self._lanes:
            self._lanes[event.chat] = deque()
            self._workers.add(worker := asyncio.create_task(self._work(event.chat)))
            worker.add_done_callback(self._workers.discard)
        job = _Job(row or event, _deciding(event))
        self._lanes[event.chat].append(job)
        self._count(job, 1)

    def _count(self, job: _Job, change: int) -> None:
        self._jobs += change
        self._unstored += change * isinstance(job.source, Event)
        if job.deciding:
            self._deciding += Counter({job.deciding: change})  # += drops those at zero

    async def _work(self, chat: int) -> None:
        lane = self._lanes[chat]
        while lane and not self._stopping:
            await self._do(lane[0].source)
            self._count(lane.popleft(), -1)
            self._progress.set()
        del self._lanes[chat]

    async def _do(self, source: int | Event) -> None:
        event = None
        try:
            # Read only now, so that the message of someone just erased is gone.
            if self._stopping or not (event := await _patiently(partial(self._load, source))):
                return
            response = await _patiently(partial(self._adapter.respond, event))
            outcome = await _patiently(partial(self._adapter.deliver, event, response))
        except Exception as error:
            log_failure("An update was set aside after", error)
            outcome = "failed"
        if isinstance(source, int):
            await _patiently(partial(self._finish, source, event, outcome))

    async def _load(self, source: int | Event) -> Event | None:
        if isinstance(source, Event):
            return source
        content = await self._store.inbox.read(source)
        return Event.model_validate_json(content) if content else None

    async def _finish(self, row: int, event: Event | None, outcome: str) -> None:
        was_erased = not await self._store.inbox.finish(row, outcome)
        if was_erased and event and event.user and event.command != "forget":
            # The erasure came while this message was in hand, so it may have been logged after.
            await self._store.eraser.forget(scoped(event.user))


@asynccontextmanager
async def dispatching(
    conversation: Conversation, bot: Bot, settings: Settings
) -> AsyncIterator[Dispatcher]:
    dispatcher = Dispatcher(conversation, bot, settings)
    try:
        await dispatcher.resume()
        yield dispatcher
    finally:
        await dispatcher.stop()


def _deciding(event: Event) -> int | None:
    return event.user if event.changes_consent else None


async def _patiently(step: Callable[[], Awaitable[T]]) -> T:
    """A full disk or a revoked token is no fault of the message, so the message waits."""
    while True:
        try:
            return await step()
        except StorageError as error:
            log.error("%s", error)
            await asyncio.sleep(STORAGE_PAUSE)
        except InvalidToken:
            log.error(REJECTED_TOKEN)
            await asyncio.sleep(LONGEST_PAUSE)
