"""How a long job is getting on. Jobs report here, and whoever started one may listen."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Self, TypeVar

T = TypeVar("T")
_ITEMS_AN_UPDATE = 500


@dataclass(frozen=True, slots=True)
class Update:
    stage: str  # empty for news that belongs to no stage
    done: float = 0.0  # from 0 to 1
    news: str = ""
    has_ended: bool = False


_listener = ContextVar[Callable[[Update], None]]("listener", default=lambda _: None)


@contextmanager
def listening(listener: Callable[[Update], None]) -> Iterator[None]:
    """For jobs started in this block, also in other threads through asyncio.to_thread."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def report(update: Update) -> None:
    _listener.get()(update)


def note(news: str) -> None:
    report(Update("", news=news))


def track(stage: str, items: Iterable[T], total: int) -> Iterator[T]:
    with Progress(stage) as progress:
        for count, item in enumerate(items, 1):
            if count % _ITEMS_AN_UPDATE == 0:
                progress.update(count / total)
            yield item


class Progress:
    """One stage of a job."""

    def __init__(self, stage: str, done: float = 0.0) -> None:
        self._stage, self._listener = stage, _listener.get()
        self.update(done)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._listener(Update(self._stage, has_ended=True))

    def update(self, done: float, news: str = "") -> None:
        self._listener(Update(self._stage, done, news))


def duration(seconds: float) -> str:
    if seconds < 100:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 6000 else f"{seconds / 3600:.1f} h"
