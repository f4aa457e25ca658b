"""myna web, evaluate, forget, backup and restore."""

import json
import sys
from itertools import islice, pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.talk import AsJson, ModeOption
from nlp.console import tell
from nlp.errors import NlpError

if TYPE_CHECKING:
    from bot.settings import Settings

_MOST_READ = 200_000


def _settings(needs_data: bool = False) -> "Settings":
    from bot.settings import Settings
    from storage.settings import DATABASE

    settings = Settings.load()
    tell(f"Home folder: {settings.home}")
    if needs_data and not any(
        (settings.home / part).exists() for part in (DATABASE, "corpus", "models")
    ):
        raise NlpError("That folder holds no data. Is MYNA_HOME the one that the bot uses?")
    return settings


def web() -> None:
    """Serve the admin's page and the HTTP API, beside a running bot or alone."""
    from bot.web.server import serve

    serve(_settings())


def evaluate(
    file: Annotated[Path, typer.Argument(help="Dialogs in any format that corpus add reads.")],
    mode: ModeOption = None,
    pairs: Annotated[int, typer.Option(min=1, help="How many pairs to sample.")] = 1000,
    as_json: AsJson = False,
) -> None:
    """Measure the live responder on dialogs that it has not seen."""
    from nlp import evaluation
    from nlp.corpus.input_path import InputPath
    from nlp.responder import Responder
    from nlp.seq2seq.exchange import Exchange

    responder = Responder.load(_settings(), mode)
    every_pair = (
        Exchange(*pair) for dialog in InputPath(file).dialogs() for pair in pairwise(dialog)
    )
    if not (exchanges := list(islice(every_pair, _MOST_READ))):
        raise NlpError(f"{file} holds no prompt with a reply.")
    figures = {
        name: round(value, 3)
        for name, value in evaluation.evaluate(responder, exchanges, pairs).items()
    }
    print(json.dumps(figures) if as_json else "\n".join(f"{k:27}{v}" for k, v in figures.items()))


def forget(
    person: Annotated[str, typer.Argument(help='A Telegram user id, PLATFORM:ID, or "terminal".')],
) -> None:
    """Erase a person in every chat, and every model that learned from them."""
    import asyncio

    from bot import admin
    from bot.terminal import terminal_person
    from nlp.corpus.database import store_of

    if person == "terminal":
        person = terminal_person()
    elif person.isdecimal():
        person = f"telegram:{int(person)}"
    elif ":" not in person:
        raise NlpError(f"{person} is not an id. Give the number that /stats shows that person.")
    settings = _settings(needs_data=True)

    async def erase() -> admin.Erased:
        async with store_of(settings) as store:
            return await admin.forget(store, person)

    erased = asyncio.run(erase())
    print(f"Erased {person}: {erased.messages} messages, {erased.learned} learned pairs.")


def backup(
    file: Annotated[Path | None, typer.Argument(help="The zip file to write.")] = None,
) -> None:
    """Save the database, corpus and models. The bot can keep running."""
    import asyncio

    from bot import admin
    from storage.keys import key_location

    settings = _settings(needs_data=True)
    print(asyncio.run(admin.back_up(settings, file or Path())))
    tell(f"The backup is useless without the key, which is in {key_location(settings.storage)}.")


def restore(file: Annotated[Path, typer.Argument(help="A file from myna backup.")]) -> None:
    """Replace the database, corpus and models with a backup's. Erased people stay erased."""
    import asyncio

    from bot import admin
    from storage.settings import DATABASE

    settings = _settings()
    if sys.stdin.isatty() and (settings.home / DATABASE).exists():
        typer.confirm("This replaces what is there now. Go on?", abort=True, err=True)
    asyncio.run(admin.restore(settings, file))
    print(f"Restored {file}.")
