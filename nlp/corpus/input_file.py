"""A user's file as text: unpacked, decoded, within limits, and able to name its lines."""

import gzip
import io
import lzma
import zlib
from collections import Counter
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, contextmanager
from functools import cached_property, partial
from itertools import islice
from pathlib import Path
from typing import IO, Any

import chardet

from nlp.errors import NlpError

MAX_LINE = 1_000_000
MAX_UNPACKED, MAX_UNPACKED_RATIO = 256 << 20, 50
_UNPACKERS: dict[str, Callable[[IO[bytes]], Any]] = {".gz": gzip.open, ".xz": lzma.open}
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
_ENCODINGS += ["gb18030", "big5hkscs", "cp1252"]
_BLOCK = 1 << 16


def inner_suffix(path: Path) -> str:
    """The extension under any .gz or .xz."""
    return (path.with_suffix("") if path.suffix.lower() in _UNPACKERS else path).suffix.lower()


class _Repaired(io.RawIOBase):
    def __init__(self, stream: IO[bytes], repair: Callable[[bytes], bytes]) -> None:
        self._stream, self._repair, self._waiting = stream, repair, io.BytesIO()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if not (count := self._waiting.readinto(buffer)):
            whole_lines = self._stream.read(_BLOCK) + self._stream.readline(MAX_LINE)
            self._waiting = io.BytesIO(self._repair(whole_lines))
        return count or self._waiting.readinto(buffer)


class InputFile:
    def __init__(
        self,
        path: Path,
        encoding: str | None = None,
        chosen_format: str | None = None,
        content: bytes | None = None,
    ) -> None:
        """With content, path is only its name."""
        self.path, self.suffix, self._content = path, inner_suffix(path), content
        self.size = path.stat().st_size if content is None else len(content)
        self.left_out: Counter[str] = Counter()
        self.position: Callable[[], int] = lambda: 0  # how many bytes of the file have been read
        self._encoding, self.chosen_format = encoding, chosen_format
        self.repair: Callable[[bytes], bytes] | None = None  # of whole lines, before decoding
        if content is None and not path.is_file():
            raise self.error("is not an ordinary file. Save the text to one, and name that")
        if path.suffix.lower() in _UNPACKERS:
            with self.binary() as stream:
                self.check_unpacked(stream.seek(self._most_unpacked + 1))

    def error(self, problem: str, line: int | None = None) -> NlpError:
        return NlpError(f"{self.path}{f' line {line}' if line else ''} {problem}.")

    @property
    def _most_unpacked(self) -> int:
        return max(MAX_UNPACKED, MAX_UNPACKED_RATIO * self.size)

    def check_unpacked(self, size: int) -> None:
        if size > self._most_unpacked:
            raise self.error(f"unpacks to over {self._most_unpacked >> 20} MB. Split it up")

    @contextmanager
    def binary(self) -> Iterator[IO[bytes]]:
        unpack = _UNPACKERS.get(self.path.suffix.lower())
        with self.path.open("rb") if self._content is None else io.BytesIO(self._content) as raw:
            self.position = lambda: self.size if raw.closed else raw.tell()
            try:
                stream = unpack(raw) if unpack else raw
                yield io.BufferedReader(_Repaired(stream, self.repair)) if self.repair else stream
            except (EOFError, gzip.BadGzipFile, lzma.LZMAError, zlib.error) as error:
                raise self.error(f"cannot be unpacked ({error}). Pack or fetch it again") from None

    @cached_property
    def first_bytes(self) -> bytes:
        with self.binary() as stream:
            return stream.read(_BLOCK)

    @cached_property
    def encoding(self) -> str:
        if self._encoding:
            return self._encoding
        with self.binary() as stream:
            # Plain ASCII says nothing about the encoding, and would drown the lines that do.
            blocks = iter(partial(stream.read, _BLOCK), b"")
            sample = next((b for b in blocks if not b.isascii() or b"\0" in b), b"")
            sample += stream.read(_BLOCK)
        if b"\0" not in sample:
            sample = b"\n".join(line for line in sample.splitlines() if not line.isascii())
        found = chardet.detect(
            sample, include_encodings=_ENCODINGS, no_match_encoding="utf-8", compat_names=False
        )
        if not found["encoding"]:
            raise self.error("is not text. If it is packed, unpack it, or name it .gz or .xz")
        return found["encoding"]

    def chunks(self) -> Generator[tuple[int, str]]:
        """Numbered lines with their ends. One over MAX_LINE comes in parts."""
        number, fenced = 1, False
        with self.binary() as stream:
            try:
                with io.TextIOWrapper(stream, self.encoding) as text:
                    for chunk in iter(partial(text.readline, MAX_LINE + 1), ""):
                        # Files that were joined together have a byte order mark at each seam.
                        line = chunk.lstrip("\ufeff")
                        if fenced or number == 1:  # as copied from a chat or a README
                            is_fence = line.startswith("```")
                            fenced, line = fenced or is_fence, "\n" if is_fence else line
                        yield number, line
                        number += chunk[-1] == "\n"
            except LookupError:
                raise NlpError(f"{self.encoding} is not an encoding. Try gbk or utf-8.") from None
            except UnicodeError as error:
                if isinstance(error, UnicodeDecodeError):
                    number += error.object[: error.start].count(b"\n")
                problem = f"is not {self.encoding} text. Save it as UTF-8, or give --encoding"
                raise self.error(problem, number) from None

    def lines(self) -> Iterator[tuple[int, str]]:
        for number, line in self.chunks():
            if len(line) > MAX_LINE:
                raise self.error(f"is over {MAX_LINE:,} characters long. Split it up", number)
            yield number, line

    @cached_property
    def head(self) -> list[str]:
        """The start of the first lines that are not blank."""
        with closing(self.chunks()) as chunks:
            return list(islice((line[:_BLOCK] for _, line in chunks if line.strip()), 200))
