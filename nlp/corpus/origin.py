"""The dialogs of a file, or of a folder of files."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path

from nlp.corpus.cleaning import clean_dialogs
from nlp.corpus.formats import BY_SUFFIX, READERS, TELEGRAM, format_of
from nlp.corpus.input_file import InputFile, inner_suffix
from nlp.errors import NlpError


@dataclass(slots=True)
class Origin:
    """A file or a folder, and what was met while reading it."""

    path: Path
    format: str | None = None
    encoding: str | None = None
    formats: Counter[str] = field(default_factory=Counter)
    left_out: Counter[str] = field(default_factory=Counter)
    _done: int = 0
    _open: InputFile | None = None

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
        if path == self.path or path.exists():
            file = InputFile(path, self.encoding)
            if format_of(file, self.format) == TELEGRAM:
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
            if path != self.path and inner_suffix(path) not in {".txt", *BY_SUFFIX}:
                self.left_out["files of other kinds"] += 1
                continue
            file = InputFile(path, self.encoding)
            name = format_of(file, self.format)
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
