"""What every command does alike: --config, messages on standard error, one-line failures."""

import argparse
import io
import os
import sys
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path

from nlp.errors import NlpError
from storage.errors import StorageError


def tell(message: str) -> None:
    print(message, file=sys.stderr)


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


def require_training() -> None:
    if not all(find_spec(name) for name in ("torch", "onnx", "gensim")):
        raise NlpError(
            "Training needs the train extra: run make retrain, or pip install '.[train]' in "
            "Myna's folder. To save gigabytes, first get torch's CPU-only build with "
            "pip install torch --index-url https://download.pytorch.org/whl/cpu"
        )
