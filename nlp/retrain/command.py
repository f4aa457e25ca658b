"""The retrain command's arguments. Its imports wait, since myna --help reads this too."""

import os
import signal
from pathlib import Path
from typing import Annotated

import typer

from nlp.console import lower_priority, require_training, require_word2vec, tell
from nlp.errors import NlpError
from nlp.retrain.options import Options, Output


def retrain(
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="List the pairs it would take.")
    ] = False,
    from_scratch: Annotated[
        bool,
        typer.Option(
            "--from-scratch", help="Replace the base model with one trained on your files."
        ),
    ] = False,
    minutes: Annotated[
        float | None, typer.Option(min=0.05, help="Fit the job into this time.")
    ] = None,
    rollback: Annotated[bool, typer.Option("--rollback", help="Go back one release.")] = False,
    output: Annotated[
        Output, typer.Option(help="From scratch: a softmax, or regression onto word vectors.")
    ] = "words",
    vectors: Annotated[
        Path | None,
        typer.Option(
            exists=True, dir_okay=False, help="From scratch: word2vec vectors, as text or .bin."
        ),
    ] = None,
    approve_all: Annotated[
        bool, typer.Option("--approve-all", help="Approve all that waits and passes the filters.")
    ] = False,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print progress and outcome as JSON.")
    ] = False,
) -> None:
    """Learn from shared dialogs and corpus files, and publish the result if it is no worse."""
    import asyncio

    options = Options(from_scratch, minutes, output, vectors)
    if not from_scratch and (vectors or output != "words"):
        raise NlpError("--output and --vectors shape a new model, so they need --from-scratch.")
    if rollback and (dry_run or from_scratch or approve_all):
        raise NlpError("--rollback takes no other option.")
    if not (dry_run or rollback):
        require_training()
    if from_scratch:
        require_word2vec()
    if os.environ.get("WORLD_SIZE") and os.environ.get("RANK", "0") != "0":
        from nlp.retrain.base import assist

        assist()
        return

    from nlp.corpus.database import store_of
    from nlp.progress_bar import progress_as_json, showing_progress
    from nlp.retrain import presenting
    from nlp.settings import Settings

    lower_priority()
    settings = Settings.load()
    tell(f"Home folder: {settings.home}")

    async def run() -> None:
        # asyncio would put Ctrl-C off until training ends.
        for stop in (signal.SIGINT, signal.SIGTERM):
            signal.signal(stop, signal.default_int_handler)
        async with store_of(settings) as store:
            if dry_run:
                await presenting.preview(settings, store, approve_all)
            elif rollback:
                await presenting.roll_back(settings, store)
            else:
                await presenting.retrain(settings, store, options, approve_all, as_json)

    try:
        with progress_as_json() if as_json else showing_progress():
            asyncio.run(run())
    except KeyboardInterrupt:
        tell("Stopped. The same command goes on from here.")
        raise
    if os.environ.get("WORLD_SIZE"):
        from nlp.training import distributed

        distributed.dismiss()
