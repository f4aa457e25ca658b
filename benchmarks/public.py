"""What the benchmarks share: the public data folder, an empty home folder, and the peers."""

import gzip
import json
import os
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from typing import Any


def rows(data: Path, name: str) -> list[Any]:
    with gzip.open(data / f"{name}.jsonl.gz", "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def pairs(data: Path, name: str) -> list[tuple[str, str]]:
    dialogs = (row["turns"] for row in rows(data, name))
    return [pair for turns in dialogs for pair in pairwise(turns)]


@contextmanager
def fresh_home() -> Iterator[Path]:
    """An empty home folder and default settings, for this process and its children."""
    with tempfile.TemporaryDirectory() as folder:
        for name in [name for name in os.environ if name.startswith("MYNA_")]:
            del os.environ[name]
        os.environ.update(
            MYNA_HOME=f"{folder}/home",
            MYNA_CONFIG=os.devnull,
            MYNA_STORAGE__KEY_FILE=f"{folder}/key",
        )
        yield Path(folder, "home")


def on_one_core() -> None:
    """Children inherit it, so a peer gets the same core."""
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})


def run_peer(python: str, code: str, given: Any) -> Any:
    """Runs code in the peers' environment. It finds given, and sets result."""
    script = (
        f"import json, sys, time\ngiven = json.load(sys.stdin)\n{code}\nprint(json.dumps(result))"
    )
    with tempfile.TemporaryDirectory() as folder:
        output = subprocess.check_output(
            [python, "-c", script], input=json.dumps(given), text=True, cwd=folder
        )
    return json.loads(output.splitlines()[-1])
