"""myna corpus: the dialogs that the admin gives the bot."""

from collections import Counter
from collections.abc import Iterable
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from nlp.console import tell
from nlp.errors import NlpError

if TYPE_CHECKING:
    from bot.settings import Settings
    from nlp.corpus.adding import AddedFile
    from nlp.corpus.input_file import InputFile

app = typer.Typer(help="Add, list and remove what the bot learns from.", no_args_is_help=True)

Format = StrEnum("Format", "pairs lines turns table faq json yaml conv subtitles telegram")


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
    kind: Annotated[
        Literal["answers", "dialog"] | None,
        typer.Option("--as", help="Questions with answers, or material for small talk."),
    ] = None,
) -> None:
    """Add dialogs: text, spreadsheets, JSON, YAML, subtitles or a Telegram export."""
    import asyncio

    from bot.settings import Settings
    from nlp.corpus.adding import add_files
    from nlp.corpus.input_path import InputPath
    from nlp.corpus.sources import SourceKind
    from nlp.progress_bar import showing_progress

    settings = Settings.load()
    if speaker and all_speakers:
        raise NlpError("Give --speaker or --all-speakers, not both.")
    origins = [InputPath(path, format and format.value, encoding) for path in files]
    exports = [origin.export() for origin in origins]
    if (speaker or all_speakers or share) and not any(exports):
        raise NlpError(
            "--speaker, --all-speakers and --share are for Telegram exports, and this is not one. "
            "Other files are used in every chat: if that is right, leave these options out."
        )
    if kind == "answers" and any(exports):
        raise NlpError("A chat export is people's talk, and never has the authority of answers.")
    for origin, export in zip(origins, exports, strict=True):
        if export:
            _add_export(settings, export, speaker or [], all_speakers, share)
        else:
            with showing_progress():
                added = asyncio.run(add_files(settings, origin, SourceKind(kind) if kind else None))
            _show_added(added)


def _show_added(added: "AddedFile") -> None:
    name, pairs = added.source.name, _count(added.source.pairs)
    if not added.is_new:
        print(f"Nothing to add: {name} already holds these {pairs}.")
        return
    use = (
        "They are answers, given when a question matches. --as dialog makes them small talk."
        if added.source.kind == "answers"
        else "They are dialog, used in small talk. --as answers makes them answers."
    )
    done = f"{'Replaced' if added.has_replaced else 'Added'} {name}: {pairs}"
    _report(
        f"{done}, read as {' and '.join(added.formats)}.\n{use}", added.left_out, added.examples
    )


def _add_export(
    settings: "Settings", file: "InputFile", names: list[str], everyone: bool, share: bool
) -> None:
    import asyncio

    from nlp.corpus.adding import add_export
    from nlp.corpus.cleaning import one_line
    from nlp.corpus.personal import Export, user_id

    token = settings.telegram.token
    export = Export(file, settings, token.get_secret_value().partition(":")[0] if token else "")
    if not (names or everyone):
        tell(f"{'messages':>8}  {'user id':<12}  name")
        for (person, name), count in export.speakers.most_common():
            tell(f"{count:>8,}  {user_id(person):<12}  {one_line(name)}")
        raise NlpError(
            f"{file.path} is a Telegram export, and holds people's own words. Ask them, then name "
            "each who agreed with --speaker NAME, or give --all-speakers. Their pairs stay in "
            "their own chat unless you add --share."
        )
    agreed = export.people_named(names) if names else {person for person, _ in export.speakers}
    result = asyncio.run(add_export(settings, export, agreed, share))
    done = f"Nothing to add: {file.path.name} has no new pairs."
    if result.added or result.removed:
        done = f"Added {file.path.name}: {_count(result.added)}"
        done += f", and removed {result.removed:,} added before" if result.removed else ""
        done += f". It holds {result.own_chat:,} for their own chat only"
        done += f", and {result.shared:,} to be shared by the next retrain." if share else "."
    _report(done, result.left_out, result.examples)


def _report(done: str, left_out: Counter[str], examples: Iterable[tuple[str, str]]) -> None:
    from nlp.corpus.cleaning import one_line
    from nlp.corpus.input_path import describe

    print(done)
    if +left_out:
        print(f"Left out {describe(left_out)}.")
    for prompt, reply in examples:
        print(f"  {one_line(prompt)[:60]} → {one_line(reply)[:60]}", flush=True)


def _count(pairs: int) -> str:
    return f"{pairs:,} pair{'' if pairs == 1 else 's'}"


@app.command("list")
def list_sources() -> None:
    """List the sources: name, pairs, where they are used, their path, and their kind."""
    import asyncio

    from nlp.corpus import manage
    from nlp.settings import Settings

    settings = Settings.load()
    for origin, pairs, kind, shared in (found := asyncio.run(manage.list_sources(settings))):
        personal = f"personal, {shared} shared" if shared else "personal, own chat"
        scope = "every chat" if kind else personal
        print(Path(origin).name, f"{pairs} pairs", scope, origin, kind or "dialog", sep="\t")
    if not found:
        tell(f"No sources in {settings.home} yet. Add one with myna corpus add FILE.")


@app.command()
def remove(source: Annotated[str, typer.Argument(help="Its name or its path.")]) -> None:
    """Remove a source and all its pairs."""
    import asyncio

    from nlp.corpus import manage
    from nlp.settings import Settings

    print(f"Removed {asyncio.run(manage.remove_source(Settings.load(), source))}.")


@app.command()
def search(text: str) -> None:
    """Print the id, source, prompt and reply of each shared pair that holds TEXT."""
    import asyncio

    from nlp.corpus import manage
    from nlp.corpus.cleaning import one_line
    from nlp.settings import Settings

    pair = None
    for pair in asyncio.run(manage.search(Settings.load(), text)):
        print(pair.id, *map(one_line, pair[1:]), sep="\t")
    if pair is None:
        tell("No shared pair holds that text.")


@app.command()
def drop(id: Annotated[str, typer.Argument(help="From search or /why.")]) -> None:
    """Never use one pair again, even if its source is added again."""
    import asyncio

    from nlp.corpus import manage
    from nlp.reply import PairId
    from nlp.settings import Settings

    asyncio.run(manage.drop(Settings.load(), PairId.parse(id)))
    print(f"Dropped {id}.")


@app.command()
def export() -> None:
    """Print the shared corpus without the starter, one JSON line a pair."""
    import asyncio
    import json

    from nlp.corpus import manage
    from nlp.settings import Settings

    encode = json.JSONEncoder(ensure_ascii=False).encode
    for pair in asyncio.run(manage.export(Settings.load())):
        print(encode({"turns": [pair.prompt, pair.reply]}))
