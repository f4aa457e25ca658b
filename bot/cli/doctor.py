"""myna doctor: checks an installation, without making a key or a database."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from nlp.errors import NlpError
from storage.errors import StorageError

if TYPE_CHECKING:
    from bot.settings import Settings

Findings = Iterator[str]


def doctor() -> None:
    """Check the settings, key, database, models and Telegram set-up."""
    from bot.settings import Settings
    from nlp.home import home_folder
    from nlp.settings import config_path

    print(f"Home folder: {home_folder()}")
    settings = Settings.load()
    print(
        f"ok       Settings: {config_path() or 'no config.toml, so defaults and MYNA_ variables'}"
    )
    checks = (_storage, _models, _telegram, _shadowing)
    if problems := sum(not _passes(check, settings) for check in checks):
        typer.echo(f"Problems found: {problems}.", err=True)
        raise typer.Exit(1)


def _passes(check: Callable[["Settings"], Findings], settings: "Settings") -> bool:
    try:
        for finding in check(settings):
            print(f"ok       {finding}")
    except (NlpError, StorageError, OSError) as error:
        print(f"PROBLEM  {error}")
        return False
    return True


def _storage(settings: "Settings") -> Findings:
    import asyncio

    from storage.database import inspect
    from storage.keys import key_location, key_path, load_cipher
    from storage.settings import DATABASE

    storage, path = settings.storage, settings.home / DATABASE
    _, key_check = inspect(path)
    if key_check is None and not storage.key and not key_path(storage).exists():
        yield f"Key: none yet. The first start makes {key_location(storage)}."
    else:
        load_cipher(storage, settings.home, key_check)
        yield f"Key: in {key_location(storage)}. Keep a copy, apart from the backups."
    if key_check is None:
        yield "Database: none yet. The first start makes it."
        return
    outcomes = asyncio.run(_examine(settings))
    yield f"Database: {path} is whole."
    if outcomes:
        yield "Recent updates: " + ", ".join(f"{name} {count}" for name, count in outcomes.items())


async def _examine(settings: "Settings") -> dict[str, int]:
    from storage.store import open_store

    async with open_store(settings.home, settings.storage, canonical=str) as store:
        await store.database.run(store.database.verify)
        return await store.inbox.outcomes()


def _models(settings: "Settings") -> Findings:
    from nlp import Responder, SentimentAnalyzer

    Responder.load()
    SentimentAnalyzer.load()
    yield "Models: the responder and the sentiment classifier load."


def _telegram(settings: "Settings") -> Findings:
    from bot.telegram.checks import findings

    if not settings.telegram.token:
        yield "Telegram: no token, so Myna chats in the terminal only. @BotFather gives one."
        return
    yield from findings(settings.telegram)


def _shadowing(_settings: "Settings") -> Findings:
    for name in ("bot", "nlp", "storage"):
        if (script := Path(f"{name}.py")).exists():
            raise NlpError(
                f"{script.absolute()} hides Myna's package {name} from programs in this folder. "
                "Rename it before you use Myna as a plug-in."
            )
    yield from ()
