"""Reading the public data folder that every benchmark takes as its argument."""

import gzip
import json
from itertools import pairwise
from pathlib import Path
from typing import Any


def rows(data: Path, name: str) -> list[Any]:
    with gzip.open(data / f"{name}.jsonl.gz", "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def pairs(data: Path, name: str) -> list[tuple[str, str]]:
    dialogs = (row["turns"] for row in rows(data, name))
    return [pair for turns in dialogs for pair in pairwise(turns)]
