"""myna corpus: the dialogs that the admin gives the bot."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from nlp.console import tell
from nlp.errors import NlpError

app = typer.Typer(help="Add, list and remove what the bot learns from.", no_args_is_help=True)

Format = StrEnum("Format", "pairs lines turns table json yaml conv subtitles telegram")


@app.command()
def add(
    files: Annotated[list[Path], typer.Argument(help="Files or folders. Each is one source.")],
    format: Annotated[Format | None, typer.Option(help="If Myna guesses wrong.")] = None,
    encoding: Annotated[str | None, typer.Option(help="Such as gbk or big5.")] = None,
    speaker: Annotated[
        list[str] | None,
        typer.Option(help="Telegram export: the name or id of someone who agreed. Repeatable."),
    ] = None,
    all_speakers: Annotated[
        bool, typer.Option("--all-speakers", help="Telegram export: everyone in it agreed.")
    ] = False,
    share: Annotated[
        bool, typer.Option("--share", help="Telegram export: strangers may hear their words.")
    ] = False,
) -> None:
    """Add dialogs: text, spreadsheets, JSON, YAML, subtitles or a Telegram export."""
    from bot.settings import Settings
    from nlp.corpus.adding import add_export, add_files
    from nlp.corpus.origin import Origin

    settings = Settings.load()
    if speaker and all_speakers:
        raise NlpError("Give --speaker or --all-speakers, not both.")
    origins = [Origin(path, format and format.value, encoding) for path in files]
    exports = [origin.export() for origin in origins]
    if (speaker or all_speakers or share) and not any(exports):
        raise NlpError(
            "--speaker, --all-speakers and --share are for Telegram exports, and this is not one. "
            "Other files are used in every chat: if that is right, leave these options out."
        )
    token = settings.telegram.token
    bot_id = token.get_secret_value().partition(":")[0] if token else ""
    for origin, export in zip(origins, exports, strict=True):
        if export:
            add_export(settings, export, speaker or [], all_speakers, share, bot_id)
        else:
            add_files(settings, origin)


@app.command("list")
def list_sources() -> None:
    """List the sources: name, pairs, where they are used, and the path they came from."""
    from nlp.corpus.shared import imports
    from nlp.corpus.sources import sources
    from nlp.settings import Settings

    settings = Settings.load()
    rows = [(source.pairs, "every chat", source.origin) for source in sources(settings.home)]
    for export in imports(settings):
        scope = f"personal, {export.shared} shared" if export.shared else "personal, own chat"
        rows.append((export.pairs, scope, export.origin))
    for pairs, scope, origin in rows:
        print(f"{Path(origin).name}\t{pairs} pairs\t{scope}\t{origin}")
    if not rows:
        tell(f"No sources in {settings.home} yet. Add one with myna corpus add FILE.")


@app.command()
def remove(source: Annotated[str, typer.Argument(help="Its name or its path.")]) -> None:
    """Remove a source and all its pairs."""
    from nlp.corpus.shared import remove_source
    from nlp.settings import Settings

    print(f"Removed {remove_source(Settings.load(), source)}.")


@app.command()
def search(text: str) -> None:
    """Print the id, source, prompt and reply of each shared pair that holds TEXT."""
    from nlp.corpus import shared
    from nlp.corpus.cleaning import one_line
    from nlp.settings import Settings

    pair = None
    for pair in shared.search(Settings.load(), text):
        print(*map(one_line, pair), sep="\t")
    if pair is None:
        tell("No shared pair holds that text.")


@app.command()
def drop(id: Annotated[str, typer.Argument(help="From search or /why.")]) -> None:
    """Never use one pair again, even if its source is added again."""
    from nlp.corpus import shared
    from nlp.settings import Settings

    shared.drop(Settings.load(), id)
    print(f"Dropped {id}.")


@app.command()
def export() -> None:
    """Print the shared corpus without the starter, one JSON line a pair."""
    import json

    from nlp.corpus import shared
    from nlp.settings import Settings

    encode = json.JSONEncoder(ensure_ascii=False).encode
    for pair in shared.export(Settings.load()):
        print(encode({"turns": [pair.prompt, pair.reply]}))
