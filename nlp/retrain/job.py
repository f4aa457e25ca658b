"""The retrain, its preview and its undoing."""

import asyncio
import secrets
import shutil
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from nlp.corpus.published import BASE_MODELS, Published
from nlp.errors import NlpError
from nlp.knowledge import Models, load_models
from nlp.retrain import review
from nlp.retrain.bases import choose_base
from nlp.retrain.compare import compare
from nlp.retrain.harvest import Harvest, harvest
from nlp.retrain.lock import retrain_lock
from nlp.retrain.material import split_shared
from nlp.retrain.options import Options
from nlp.retrain.outcome import Outcome, Status
from nlp.retrain.report import write_report
from nlp.seq2seq.model import Seq2Seq
from nlp.settings import Settings
from storage.errors import ErasedMeanwhile
from storage.settings import TUNED_MODELS
from storage.store import Store
from storage.values import Pair, Release


async def retrain(settings: Settings, store: Store, options: Options) -> Outcome:
    """It trains in the calling thread. A server calls bot.admin.retrain instead."""
    models, home = load_models(), settings.home
    with retrain_lock(home):
        live = await Published.live(store)
        base, rejected = choose_base(settings, models, live, options)
        # Harvested after the base, which can take hours, so that the consent is fresh.
        found = await preview(settings, store)
        outcome = await _nothing_new(settings, store, found)
        outcome = replace(outcome, rejected_base=rejected)
        try:
            if base == live.base and _is_in_service(found.taken, live):
                return outcome
            candidate = _tuned(settings, models, base, found.taken, options)
            figures = compare(settings, models, live, candidate)
            is_published = options.from_scratch or not any(each.is_worse for each in figures)
            if is_published:
                ids = [pair.id for pair in found.taken]
                await store.releases.publish(base, candidate.tuned_model, ids)
            status = Status.PUBLISHED if is_published else Status.WORSE
            outcome = replace(outcome, status=status, figures=figures)
            shutil.rmtree(options.checkpoints(home), ignore_errors=True)
            report = write_report(settings, models, live, candidate, outcome)
            return replace(outcome, report=str(report))
        except (NlpError, OSError):
            # An erasure deletes the model folder from under a retrain.
            if not {p.id for p in found.taken} <= {p.id for p in await store.review.approved()}:
                raise ErasedMeanwhile from None
            raise
        finally:
            await _sweep(home, store, keep=base)


async def preview(settings: Settings, store: Store, with_waiting: bool = False) -> Harvest:
    """The pairs that a retrain would take now."""
    pairs, withheld = await store.review.approved(), await store.review.withheld()
    if with_waiting:
        pairs = sorted([*pairs, *await store.review.waiting()], key=lambda pair: pair.id)
    return await asyncio.to_thread(harvest, pairs, withheld, settings, load_models())


async def roll_back(settings: Settings, store: Store) -> Release | None:
    """Gives the release that serves now, or None for the shipped model."""
    with retrain_lock(settings.home):
        if not (release := await store.releases.live()):
            raise NlpError("There is nothing to roll back: the shipped model is in service.")
        await store.releases.withdraw(release.id)
        await _sweep(settings.home, store)
        return await store.releases.live()


async def _nothing_new(settings: Settings, store: Store, found: Harvest) -> Outcome:
    """The outcome so far."""
    waiting, left = len(await review.passing(settings, store)), found.reasons()
    if unfit := len(await store.review.waiting()) - waiting:
        left["unapproved, and would not pass the filters"] = unfit
    people = await store.people.counts_by_level()
    by_name = {level.name.lower(): count for level, count in people.items()}
    return Outcome(Status.NOTHING_NEW, len(found.taken), left, waiting, people=by_name)


def _is_in_service(pairs: Sequence[Pair], live: Published) -> bool:
    same = {pair.id for pair in pairs} == {pair.id for pair in live.pairs}
    return same and (not pairs or live.tuned_model is not None)


def _tuned(
    settings: Settings, models: Models, base: str, pairs: Sequence[Pair], options: Options
) -> Published:
    from nlp.retrain.tune import tune

    home, name = settings.home, secrets.token_hex(8) if pairs else None
    (home / TUNED_MODELS).mkdir(parents=True, exist_ok=True)
    candidate = Published(Release(0, time.time(), base, name), pairs)
    if pairs:
        model, trained_on = (
            Seq2Seq(candidate.base_path(home), models.encoder),
            split_shared(pairs)[0],
        )
        # Nothing reads the folder before it is published, and a sweep removes it if it never is.
        target = candidate.model_path(home)
        tune(model, trained_on, settings, models, options.seconds_left() / 2, target)
    return candidate


async def _sweep(home: Path, store: Store, keep: str = "") -> None:
    await store.releases.sweep()
    needed = {keep, *await store.releases.bases()}
    for folder in (home / BASE_MODELS).glob("*"):
        if folder.name not in needed:
            shutil.rmtree(folder)
