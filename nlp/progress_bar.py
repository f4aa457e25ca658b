"""Shows progress on standard error: a bar in a terminal, and a line now and then in a log."""

import json
import time
from contextlib import AbstractContextManager
from dataclasses import asdict, replace

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeRemainingColumn

from nlp.console import printable, tell
from nlp.progress import Update, duration, listening

_SECONDS_A_LINE = 30


def showing_progress() -> AbstractContextManager[None]:
    return listening(_Display().show)


def progress_as_json() -> AbstractContextManager[None]:
    """A line for each hundredth of a stage, for another program to read."""
    last = None

    def write(update: Update) -> None:
        nonlocal last
        if (rounded := replace(update, done=round(update.done, 2))) != last:
            tell(json.dumps(asdict(last := rounded)))

    return listening(write)


class _Display:
    def __init__(self) -> None:
        self._console = Console(stderr=True)
        self._bar: Progress | None = None
        self._stage, self._done_at_start, self._started, self._said = "", 0.0, 0.0, 0.0

    def show(self, update: Update) -> None:
        if not update.stage:
            self._console.out(printable(update.news), highlight=False)
        elif update.has_ended:
            self._end()
        else:
            if update.stage != self._stage:
                self._begin(update)
            self._advance(update)

    def _begin(self, update: Update) -> None:
        self._end()
        self._stage, self._done_at_start = update.stage, update.done
        self._started = self._said = time.monotonic()
        if self._console.is_terminal:
            columns = ("{task.description}", BarColumn(), TaskProgressColumn())
            self._bar = Progress(
                *columns, TimeRemainingColumn(), console=self._console, transient=True
            )
            self._bar.add_task(update.stage, total=1.0)
            self._bar.start()

    def _advance(self, update: Update) -> None:
        now, done = time.monotonic(), update.done
        if self._bar:
            self._bar.update(self._bar.task_ids[0], completed=done)
        if update.news or (not self._bar and now - self._said > _SECONDS_A_LINE):
            left = (now - self._started) * (1 - done) / max(done - self._done_at_start, 1e-9)
            parts = (f"{self._stage} {done:4.0%}", update.news, f"{duration(left)} left")
            self._console.out("  ".join(filter(None, parts)), highlight=False)
            self._said = now

    def _end(self) -> None:
        if self._bar:
            self._bar.stop()
        self._stage, self._bar = "", None
