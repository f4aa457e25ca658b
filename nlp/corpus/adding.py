"""Adding a source, and telling the admin what came of it."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import islice, pairwise

from rich.console import Console
from rich.live import Live
from rich.progress import Progress

from nlp.console import tell
from nlp.corpus import sources
from nlp.corpus.cleaning import one_line
from nlp.corpus.input_file import InputFile
from nlp.corpus.origin import Origin, describe
from nlp.corpus.personal import Export, user_id
from nlp.corpus.shared import with_store
from nlp.errors import NlpError
from nlp.settings import Settings
from storage.values import Level

_SHOWN = 3


def add_files(settings: Settings, origin: Origin) -> None:
    from nlp.recall.disk import index_source, sweep_indexes

    path = origin.path.resolve()
    replaces = any(source.origin == str(path) for source in sources.sources(settings.home))
    with ExitStack() as reading:
        reading.enter_context(_progress(origin))

        def index(source: sources.Source) -> None:
            reading.close()
            index_source(settings.home, source, show_progress=True)

        source, is_new = sources.add(settings.home, path, origin.dialogs(), index)
    if is_new:
        done = f"{'Replaced' if replaces else 'Added'} {source.name}: {_count(source.pairs)}"
        pairs = (pair for turns in source.dialogs() for pair in pairwise(turns))
        _report(f"{done}, read as {' and '.join(origin.formats)}.", origin.left_out, pairs)
    else:
        print(f"Nothing to add: {source.name} already holds these {_count(source.pairs)}.")
    sweep_indexes(settings.home)


def add_export(
    settings: Settings, file: InputFile, names: list[str], everyone: bool, share: bool, bot_id: str
) -> None:
    with Console(stderr=True).status("Reading"):
        export = Export(file, settings, bot_id)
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
    origin = str(file.path.resolve())
    with Console(stderr=True).status("Encrypting"):
        found = export.pairs(agreed, share)
        changes = with_store(settings, lambda store: store.imports.replace(origin, found))
    if changes.added or changes.removed:
        shared = sum(pair.level == Level.SHARE for pair in changes.held)
        done = f"Added {file.path.name}: {_count(changes.added)}"
        done += f", and removed {changes.removed:,} added before" if changes.removed else ""
        done += f". It holds {len(changes.held) - shared:,} for their own chat only"
        done += f", and {shared:,} to be shared by the next retrain." if share else "."
    else:
        done = f"Nothing to add: {file.path.name} has no new pairs."
    pairs = ((pair.prompt, pair.reply) for pair in changes.held if changes.added)
    _report(done, file.left_out + changes.left_out, pairs)


def _report(done: str, left_out: Counter[str], pairs: Iterable[tuple[str, str]]) -> None:
    print(done)
    if +left_out:
        print(f"Left out {describe(left_out)}.")
    for prompt, reply in islice(pairs, _SHOWN):
        print(f"  {one_line(prompt)[:60]} → {one_line(reply)[:60]}", flush=True)


def _count(pairs: int) -> str:
    return f"{pairs:,} pair{'' if pairs == 1 else 's'}"


@contextmanager
def _progress(origin: Origin) -> Iterator[None]:
    """A bar that asks how far the file has been read, so that readers need not report it."""
    bar, console = Progress(), Console(stderr=True)
    task = bar.add_task("Reading", total=sum(path.stat().st_size for path in origin.files()))

    def refreshed() -> Progress:
        bar.update(task, completed=origin.bytes_read())
        return bar

    with Live(console=console, get_renderable=refreshed, transient=True):
        yield
