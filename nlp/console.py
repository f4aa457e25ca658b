"""What every command does alike: --config, messages on standard error, one-line failures."""

import argparse
import codecs
import io
import os
import re
import sys
from collections.abc import Callable, Iterator
from importlib.util import find_spec
from pathlib import Path

from nlp.errors import NlpError
from storage.errors import StorageError

_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_LONGEST_LINE = 1_000_000


def tell(message: str) -> None:
    print(message, file=sys.stderr)


def printable(text: str) -> str:
    """People's text must not be able to steer the terminal. The length stays the same."""
    return _CONTROLS.sub(" ", text)


def input_batches() -> Iterator[list[str]]:
    """The lines of standard input, as many at a time as have arrived."""
    decoder, rest = codecs.getincrementaldecoder("utf-8-sig")(), ""
    try:
        while chunk := os.read(sys.stdin.fileno(), 1 << 17):
            *lines, rest = (rest + decoder.decode(chunk)).split("\n")
            if len(rest) > _LONGEST_LINE:
                raise NlpError(f"An input line is longer than {_LONGEST_LINE:,} characters.")
            if lines:
                yield [line.removesuffix("\r") for line in lines]
        if rest := rest + decoder.decode(b"", final=True):
            yield [rest]
    except UnicodeError:
        raise NlpError(
            "The input is not UTF-8. Convert it first, for example with iconv."
        ) from None


def input_lines() -> Iterator[str]:
    return (line for batch in input_batches() for line in batch)


def run_command(app: Callable[[list[str]], object]) -> None:
    # Taken out here, so that it works before or after a command and reaches child processes.
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("--config", type=Path)
    options, arguments = parser.parse_known_args()
    if options.config:
        os.environ["MYNA_CONFIG"] = str(options.config.absolute())
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    try:
        app(arguments)
    except (NlpError, StorageError) as error:
        sys.exit(str(error))
    except OSError as error:
        sys.exit(f"{error.filename or 'Cannot go on'}: {error.strerror or error}.")


def lower_priority() -> None:
    """For long work, so that a bot on the same machine gets the processor first."""
    if sys.platform != "win32":
        os.nice(10)


def require_training() -> None:
    if not all(find_spec(name) for name in ("torch", "onnx")):
        raise NlpError(
            "Training needs the train extra: run make retrain, or pip install '.[train]' in "
            "Myna's folder. To save gigabytes, first get torch's CPU-only build with "
            "pip install 'torch==2.13.*' --index-url https://download.pytorch.org/whl/cpu"
        )


def require_word2vec() -> None:
    if not find_spec("gensim"):
        raise NlpError(
            "--from-scratch needs gensim for its word vectors, and gensim has no wheel for "
            "Python 3.14 or later. Use an earlier Python, or build it with pip install gensim."
        )
