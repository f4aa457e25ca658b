"""The retrain command's arguments. Its imports wait, since myna --help reads this too."""

from typing import Annotated

import typer

from nlp.console import require_training, tell
from nlp.errors import NlpError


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
) -> None:
    """Learn from shared dialogs and corpus files, and publish the result if it is no worse."""
    import asyncio

    from nlp.retrain.options import Options

    options = Options(from_scratch, minutes)
    if rollback and (dry_run or from_scratch):
        raise NlpError("--rollback takes no other option.")
    if not (dry_run or rollback):
        require_training()

    from nlp.retrain import job
    from nlp.settings import Settings
    from nlp.text.normalize import gist
    from storage.store import open_store

    settings = Settings.load()
    tell(f"Home folder: {settings.home}")

    async def run() -> None:
        async with open_store(settings.home, settings.storage, gist) as store:
            if dry_run:
                await job.preview(settings, store)
            elif rollback:
                await job.roll_back(settings, store)
            else:
                await job.retrain(settings, store, options)

    asyncio.run(run())
