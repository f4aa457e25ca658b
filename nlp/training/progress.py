"""How long is left: a bar in a terminal, and a plain line now and then in a log."""

import time
from collections.abc import Iterable, Iterator
from typing import Self, TypeVar

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeRemainingColumn

from nlp.training import team

T = TypeVar("T")
_SECONDS_A_LINE = 30


def duration(seconds: float) -> str:
    if seconds < 100:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 6000 else f"{seconds / 3600:.1f} h"


class Meter:
    def __init__(self, title: str, done: float = 0.0) -> None:
        self._title, self._done_before = title, done
        self._console = Console(stderr=True, quiet=not team.leads())
        columns = ("{task.description}", BarColumn(), TaskProgressColumn(), TimeRemainingColumn())
        self._bar = Progress(*columns, console=self._console, disable=not self._console.is_terminal)
        self._task = self._bar.add_task(title, total=1.0, completed=0)
        self._started = self._said = time.monotonic()

    def __enter__(self) -> Self:
        self._bar.start()
        return self

    def __exit__(self, *_: object) -> None:
        if not self._bar.disable:
            self._bar.stop()

    def track(self, items: Iterable[T], total: int) -> Iterator[T]:
        for index, item in enumerate(items, 1):
            if index % 10_000 == 0:
                self.update(index / total)
            yield item
        self.update(1.0)

    def update(self, done: float, news: str = "") -> None:
        self._bar.update(self._task, completed=done)
        now = time.monotonic()
        if news or (self._bar.disable and now - self._said > _SECONDS_A_LINE):
            left = (now - self._started) * (1 - done) / max(done - self._done_before, 1e-9)
            parts = (f"{self._title} {done:4.0%}", news, f"{duration(left)} left")
            self._console.out("  ".join(filter(None, parts)), highlight=False)
            self._said = now
