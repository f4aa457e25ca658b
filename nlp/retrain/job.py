"""The retrain, its preview and its undoing."""

import hashlib
import secrets
import shutil
import time
from collections.abc import Sequence
from pathlib import Path

from nlp.console import printable, tell
from nlp.corpus.sources import sources
from nlp.errors import NlpError
from nlp.files import staged_folder
from nlp.reply.knowledge import BASE_MODELS, Knowledge, Published
from nlp.reply.responder import Responder
from nlp.retrain.compare import Verdict, base_figures, perplexities, whole_replies
from nlp.retrain.harvest import Harvest, harvest
from nlp.retrain.lock import retrain_lock
from nlp.retrain.material import corpus_sample, sample, split_shared
from nlp.retrain.options import Options
from nlp.retrain.report import write_report
from nlp.seq2seq.exchange import Exchange
from nlp.seq2seq.model import Seq2Seq
from nlp.seq2seq.starter import held_out_exchanges, spare_exchanges
from nlp.settings import Settings
from storage.errors import ErasedMeanwhile
from storage.settings import TUNED_MODELS
from storage.store import Store
from storage.values import Pair, Release

_PUBLISHED = "Published. A running bot uses it from its next reply; --rollback goes back."
_WORSE = (
    "Not published: it is worse than the live release, which stays in service. "
    "Look through the pairs with --dry-run."
)
_WORSE_BASE = (
    "The base model stays as it was: training on the corpus files cost more than it gained. "
    "Their pairs are answered all the same. Give it more --minutes, or use --from-scratch."
)


async def retrain(settings: Settings, store: Store, options: Options) -> None:
    with retrain_lock(settings.home):
        live = await Published.live(store)
        needs_base = options.from_scratch or _corpus_changed(settings, live)
        base = _new_base(settings, live, options) if needs_base else live.base
        if (
            base != live.base
            and not options.from_scratch
            and (worse := _worse_base(settings, base))
        ):
            print(f"{worse.summary()}\n{_WORSE_BASE}")
            shutil.rmtree(options.checkpoints(settings.home), ignore_errors=True)
            await _sweep(settings.home, store)
            base, needs_base = live.base, False
        # Harvested after the base, which can take hours, so that the consent is fresh.
        found = await _harvest(settings, store)
        print(found.summary(), flush=True)
        if not needs_base and _is_in_service(found.taken, live):
            await _explain_nothing_new(store, found)
            return
        try:
            candidate = _tuned(settings, base, found.taken, options)
            verdict = _compare(settings, live, candidate)
            print(verdict.summary())
            if verdict.is_no_worse or options.from_scratch:
                await store.releases.publish(
                    base, candidate.tuned_model, [p.id for p in found.taken]
                )
                outcome = _PUBLISHED
            else:
                outcome = _WORSE
            print(outcome)
            shutil.rmtree(options.checkpoints(settings.home), ignore_errors=True)
            tell(f"Report: {write_report(settings, live, candidate, found, verdict, outcome)}")
        except (NlpError, OSError):
            # An erasure deletes the model folder from under a retrain.
            if not {p.id for p in found.taken} <= {p.id for p in await store.pairs.shared()}:
                raise ErasedMeanwhile from None
            raise
        finally:
            await _sweep(settings.home, store, keep=base)


async def preview(settings: Settings, store: Store) -> None:
    found = await _harvest(settings, store)
    for pair in found.taken:
        prompt, reply = (" ".join(printable(text).split()) for text in (pair.prompt, pair.reply))
        print(f"p{pair.id}\t{pair.kind}\t{prompt}\t{reply}")
    print(found.summary())
    if found.taken:
        print("Nothing has changed. To leave a pair out for good: myna corpus drop ID")
    else:
        await _explain_nothing_new(store, found)


async def roll_back(settings: Settings, store: Store) -> None:
    with retrain_lock(settings.home):
        if not (release := await store.releases.live()):
            raise NlpError("There is nothing to roll back: the shipped model is in service.")
        await store.releases.withdraw(release.id)
        await _sweep(settings.home, store)
        if earlier := await store.releases.live():
            when = time.strftime("%Y-%m-%d %H:%M", time.localtime(earlier.at))
            print(f"Rolled back to the release of {when}.")
        else:
            print("Rolled back to the shipped model.")


async def _harvest(settings: Settings, store: Store) -> Harvest:
    return harvest(await store.pairs.shared(), await store.pairs.withheld(), settings)


def _corpus_fingerprint(settings: Settings) -> str:
    joined = "".join(sorted(source.fingerprint for source in sources(settings.home)))
    return joined and hashlib.sha256(joined.encode()).hexdigest()[:16]


def _corpus_changed(settings: Settings, live: Published) -> bool:
    trained_on = Seq2Seq(live.base_path(settings.home)).folder.settings["corpus"]
    return bool(trained_on != _corpus_fingerprint(settings))


def _new_base(settings: Settings, live: Published, options: Options) -> str:
    """The folder name of a base for today's corpus files. Without any, that is the shipped one."""
    from nlp.retrain.base import train_base

    corpus = _corpus_fingerprint(settings)
    if not corpus and not options.from_scratch:
        return ""
    name = f"{corpus or 'starter'}-{secrets.token_hex(4) if options.from_scratch else 'continued'}"
    # One that is there already was trained by a run that did not get to publish it.
    if not (folder := settings.home / BASE_MODELS / name).exists():
        with staged_folder(folder) as stage:
            train_base(Seq2Seq(live.base_path(settings.home)), settings, options, corpus, stage)
    return name


def _is_in_service(pairs: Sequence[Pair], live: Published) -> bool:
    same = {pair.id for pair in pairs} == {pair.id for pair in live.pairs}
    return same and (not pairs or live.tuned_model is not None)


async def _explain_nothing_new(store: Store, found: Harvest) -> None:
    people = await store.people.counts_by_level()
    print(
        "Nothing new to learn" + (": all of these are in service already." if found.taken else ".")
    )
    print(
        "People at each consent level: "
        + ", ".join(f"{k.name.lower()} {n}" for k, n in people.items())
    )
    print(
        "Next: ask people to send /learn share and then chat or /teach, "
        "or add dialogs with myna corpus add FILE."
    )


def _tuned(settings: Settings, base: str, pairs: Sequence[Pair], options: Options) -> Published:
    from nlp.retrain.tune import tune

    (settings.home / TUNED_MODELS).mkdir(parents=True, exist_ok=True)
    candidate = Published(
        Release(0, time.time(), base, secrets.token_hex(8) if pairs else None), pairs
    )
    if pairs:
        model = Seq2Seq(candidate.base_path(settings.home))
        # Nothing reads the folder before it is published, and a sweep removes it if it never is.
        tune(
            model,
            split_shared(pairs)[0],
            settings,
            options.seconds_left() / 2,
            candidate.model_path(settings.home),
        )
    return candidate


def _compare(settings: Settings, live: Published, candidate: Published) -> Verdict:
    replies = settings.replies.model_copy(update={"mode": "hybrid"})
    before, after = (Responder(replies, Knowledge(settings, each)) for each in (live, candidate))
    models = (
        before.knowledge.seq2seq,
        after.knowledge.seq2seq,
        Seq2Seq(candidate.base_path(settings.home)),
    )
    shared = [Exchange(pair.prompt, pair.reply) for pair in candidate.pairs]
    spares = spare_exchanges() if settings.replies.starter else []
    files = corpus_sample(settings, 100)
    writing = replies.model_copy(update={"mode": "generate", "min_confidence": 0})
    writers = Responder(writing, before.knowledge), Responder(writing, after.knowledge)
    # A new base is meant to write differently, and is judged by its own figures.
    written = spares if candidate.base == live.base else []
    return Verdict(
        (base_figures(models[2]) if candidate.base != live.base else [])
        + perplexities("old data", *models, sample(held_out_exchanges(), 300))
        + perplexities("new data", *models, split_shared(candidate.pairs)[1])
        + whole_replies("old prompts", before, after, sample(spares, 100) + files, spares + files)
        + whole_replies("new prompts", before, after, shared, shared)
        + whole_replies("old prompts, by the seq2seq alone", *writers, written, written, slack=0.2)
    )


def _worse_base(settings: Settings, base: str) -> Verdict | None:
    verdict = Verdict(base_figures(Seq2Seq(settings.home / BASE_MODELS / base)) if base else [])
    return None if verdict.is_no_worse else verdict


async def _sweep(home: Path, store: Store, keep: str = "") -> None:
    await store.releases.sweep()
    needed = {keep, *await store.releases.bases()}
    for folder in (home / BASE_MODELS).glob("*"):
        if folder.name not in needed:
            shutil.rmtree(folder)
