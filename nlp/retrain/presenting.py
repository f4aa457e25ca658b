"""The retrain at a terminal: runs a job, and prints what it gave back."""

import json
import os
import sys
import time
from dataclasses import asdict, replace

from nlp.console import tell
from nlp.corpus.cleaning import one_line
from nlp.reply import PairId
from nlp.retrain import job, review
from nlp.retrain.options import Options
from nlp.retrain.outcome import describe, describe_harvest, describe_rollback
from nlp.retrain.prompting import ask_before_retrain
from nlp.settings import Settings
from storage.store import Store


async def retrain(
    settings: Settings, store: Store, options: Options, approve_all: bool, as_json: bool
) -> None:
    if approve_all:
        tell(f"Approved {await review.approve_all(settings, store):,} waiting pairs.")
    elif sys.stdin.isatty() and not os.environ.get("WORLD_SIZE"):
        await ask_before_retrain(settings, store)
        options = replace(options, started=time.monotonic())
    outcome = await job.retrain(settings, store, options)
    print(json.dumps(asdict(outcome), ensure_ascii=False) if as_json else describe(outcome))
    if outcome.report:
        tell(f"Report: {outcome.report}")


async def preview(settings: Settings, store: Store, approve_all: bool) -> None:
    found = await job.preview(settings, store, with_waiting=approve_all)
    for pair in found.taken:
        print(PairId(pair.id), pair.kind, one_line(pair.prompt), one_line(pair.reply), sep="\t")
    waiting = 0 if approve_all else len(await review.passing(settings, store))
    print(describe_harvest(len(found.taken), found.reasons(), waiting))
    print("Nothing has changed. To leave a pair out for good: myna corpus drop ID")


async def roll_back(settings: Settings, store: Store) -> None:
    print(describe_rollback(await job.roll_back(settings, store)))
