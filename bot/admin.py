"""What an owner does with the whole bot. Each function gives values, for any interface to show."""

import asyncio
import os
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import TypeAdapter, ValidationError

from bot.worker import run_apart
from nlp import progress
from nlp.corpus.database import store_of
from nlp.corpus.sources import corpus_lock, sources
from nlp.errors import NlpError
from nlp.retrain.lock import retrain_lock
from nlp.retrain.outcome import Outcome
from nlp.settings import CONFIG_VARIABLE, Settings
from nlp.text.normalize import canonical
from storage import backup
from storage.copies import PersonalCopy
from storage.store import Store
from storage.values import Level

if TYPE_CHECKING:
    from nlp.retrain.review import Waiting

_UPDATE = TypeAdapter(progress.Update)


@dataclass(frozen=True, slots=True)
class Stats:
    turns: int
    people: dict[Level, int]
    shared: int  # pairs
    waiting: int
    in_service: int
    corpus: int
    retrained: float | None


@dataclass(frozen=True, slots=True)
class Erased:
    messages: int
    learned: int


@dataclass(frozen=True, slots=True)
class Decision:
    """An owner's verdict in the review."""

    names: Sequence[str]
    scope: str  # "pair", "person" or "group"
    approved: bool
    platform: str = ""  # that a bare id belongs to


@dataclass(frozen=True, slots=True)
class Queue:
    groups: "list[Waiting]"
    pairs: int  # in all


class RetrainFailed(NlpError):
    def __init__(self, status: int, cause: str) -> None:
        super().__init__(cause or f"The retrain stopped with status {status}.")
        self.status, self.cause = status, cause


async def stats(settings: Settings, store: Store) -> Stats:
    release = await store.releases.live()
    return Stats(
        await store.log.size(),
        await store.people.counts_by_level(),
        *await store.review.counts(),
        await store.releases.size(release.id) if release else 0,
        sum(source.pairs for source in sources(settings.home)),
        release.at if release else None,
    )


async def forget(store: Store, person: str) -> Erased:
    copy = PersonalCopy(store.database, person)
    erased = Erased(await copy.count("messages"), await copy.count("learned"))
    await store.eraser.forget(person)
    return erased


async def review(settings: Settings, most: int, decision: Decision | None = None) -> Queue:
    """Applies any decision, and gives the first groups of what still waits.

    In a process of its own, since the filters read every shared pair.
    """
    return await run_apart(_review, settings, most, decision)


async def _review(settings: Settings, most: int, decision: Decision | None) -> Queue:
    from nlp.retrain import review as reviews

    async with store_of(settings) as store:
        if decision:
            scope = reviews.Scope(decision.scope)
            await reviews.decide(
                settings, store, decision.names, scope, decision.approved, decision.platform
            )
        groups = await reviews.waiting(settings, store) if most else []
    return Queue(groups[:most], sum(len(group.pairs) for group in groups))


async def back_up(settings: Settings, target: Path) -> Path:
    """target is the file to write, or a folder to write it in. Gives the file."""
    if target.is_dir():
        target /= time.strftime("myna-%Y%m%d-%H%M%S.zip")
    elif not target.parent.is_dir():
        raise NlpError(f"There is no folder {target.parent} to write the backup to.")
    async with store_of(settings):  # checks the key
        with retrain_lock(settings.home), corpus_lock(settings.home):
            await asyncio.to_thread(backup.back_up, settings.home, target)
    return target


async def restore(settings: Settings, file: Path) -> None:
    with retrain_lock(settings.home), corpus_lock(settings.home):
        await backup.restore(settings.home, file, settings.storage, canonical)


async def retrain(settings: Settings, *options: str) -> Outcome:
    """In a process of its own, so that serving needs no torch and outlives a crash."""
    environment = os.environ | {"MYNA_HOME": str(settings.home)}
    if settings.file:
        environment[CONFIG_VARIABLE] = str(settings.file)
    if settings.storage.key_file:
        environment["MYNA_STORAGE__KEY_FILE"] = str(settings.storage.key_file)
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-m", "nlp.retrain", "--json", *options),
        cwd=settings.home,
        env=environment,
        stdin=asyncio.subprocess.DEVNULL,
        stdout=asyncio.subprocess.PIPE,
        stderr=asyncio.subprocess.PIPE,
    )
    assert process.stdout and process.stderr
    printed, last_line = asyncio.create_task(process.stdout.read()), ""
    async for line in process.stderr:
        try:
            progress.report(_UPDATE.validate_json(line))
        except ValidationError:
            last_line = line.decode(errors="replace").strip() or last_line
    outcome = await printed
    if status := await process.wait():
        raise RetrainFailed(status, last_line if status > 0 else "")  # a signal leaves no word
    return TypeAdapter(Outcome).validate_json(outcome)
