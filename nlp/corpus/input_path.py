"""The dialogs of a file, or of a folder of files."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path

from nlp.corpus.cleaning import clean_dialogs
from nlp.corpus.formats import BY_SUFFIX, READERS, TELEGRAM, format_of, is_read_in_a_folder
from nlp.corpus.input_file import InputFile, inner_suffix
from nlp.errors import NlpError


@dataclass(slots=True)
class InputPath:
    """A file or a folder, and what was met while reading it."""

    path: Path
    format: str | None = None
    encoding: str | None = None
    content: bytes | None = None  # of an uploaded file, whose path is only its name
    formats: Counter[str] = field(default_factory=Counter)
    left_out: Counter[str] = field(default_factory=Counter)
    _done: int = 0
    _open: InputFile | None = None

    def size(self) -> int:
        return (
            sum(path.stat().st_size for path in self.files())
            if self.content is None
            else len(self.content)
        )

    def bytes_read(self) -> int:
        return self._done + (self._open.position() if self._open else 0)

    def files(self) -> list[Path]:
        if not self.path.is_dir():
            return [self.path]
        found = (path for path in sorted(self.path.rglob("*")) if path.is_file())
        # Hidden files and Office's lock files are never the admin's own.
        return [
            path
            for path in found
            if not any(part.startswith((".", "~$")) for part in path.relative_to(self.path).parts)
        ]

    def export(self) -> InputFile | None:
        """The Telegram export that this is, if it is one."""
        path = self.path / "result.json" if self.path.is_dir() else self.path
        pages = (self.path / name for name in ("messages.html", "export_results.html"))
        if not path.exists():  # an export in the wrong form, which format_of explains
            path = next((page for page in pages if page.exists()), path)
        if path == self.path or path.exists():
            file = InputFile(path, self.encoding, self.format, self.content)
            if format_of(file) == TELEGRAM:
                return file
        return None

    def dialogs(self) -> Iterator[Iterable[str]]:
        dialogs = chain.from_iterable(self._by_file())
        if (first := next(dialogs, None)) is None:
            raise no_pairs(self.path, self.left_out, "A pair needs two turns, one after the other")
        yield first
        yield from dialogs

    def _by_file(self) -> Iterator[Iterator[Iterable[str]]]:
        for path in self.files():
            is_tried = path == self.path or inner_suffix(path) in {".txt", ".md", *BY_SUFFIX}
            file = InputFile(path, self.encoding, self.format, self.content) if is_tried else None
            if file is None or (path != self.path and not is_read_in_a_folder(file)):
                self.left_out["files of other kinds"] += 1
                continue
            name = format_of(file)
            if name == TELEGRAM:
                raise file.error("is a Telegram export, which is personal. Add it on its own")
            self.formats[name] += 1
            file.left_out, self._open = self.left_out, file
            yield clean_dialogs(READERS[name](file), self.left_out)
            self._done, self._open = self._done + file.size, None


def describe(left_out: Counter[str]) -> str:
    return "; ".join(f"{reason}: {count:,}" for reason, count in (+left_out).most_common())


def no_pairs(path: Path, left_out: Counter[str], fix: str) -> NlpError:
    why = f" (left out {describe(left_out)})" if +left_out else ""
    return NlpError(f"{path} gives no pairs{why}. {fix}.")
