"""What the benchmarks share: the public data folder, an empty home folder, and gauges."""

import gzip
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from typing import Any

MYNA = Path(sys.executable).with_name("myna")


def rows(data: Path, name: str) -> list[Any]:
    with gzip.open(data / f"{name}.jsonl.gz", "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def pairs(data: Path, name: str) -> list[tuple[str, str]]:
    dialogs = (row["turns"] for row in rows(data, name))
    return [pair for turns in dialogs for pair in pairwise(turns)]


@contextmanager
def fresh_home(**environment: str) -> Iterator[Path]:
    """An empty home folder and default settings, for this process and its children."""
    with tempfile.TemporaryDirectory() as folder:
        for name in [name for name in os.environ if name.startswith("MYNA_")]:
            del os.environ[name]
        os.environ.update(
            environment,
            MYNA_HOME=f"{folder}/home",
            MYNA_CONFIG=os.devnull,
            MYNA_STORAGE__KEY_FILE=f"{folder}/key",
        )
        yield Path(folder, "home")


def on_one_core() -> None:
    """Children inherit it, so a peer gets the same core."""
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})


def seconds_of(*command: str | Path, stdin: str = "") -> float:
    started = time.perf_counter()
    done = subprocess.run(command, input=stdin, capture_output=True, encoding="utf-8")
    if done.returncode:
        sys.exit(f"{command} failed: {done.stderr}")
    return time.perf_counter() - started


def megabytes(process: int | str = "self", kind: str = "VmHWM") -> int:
    """Resident memory: its peak, or with VmRSS what it is now."""
    status = Path(f"/proc/{process}/status").read_text()
    return int(re.findall(rf"{kind}:\s*(\d+)", status)[0]) // 1024


def processor_seconds(process: int) -> float:
    """Of all its threads so far."""
    threads = Path(f"/proc/{process}/task").glob("*/schedstat")
    return sum(int(each.read_text().split()[0]) for each in threads) / 1e9


def chat_lines(data: Path) -> list[str]:
    """Different lines of real chat, Chinese and English by turns, that no model has trained on."""
    chinese, english = (
        dict.fromkeys(" ".join(prompt.split()) for prompt, _ in pairs(data, f"dialog/{name}"))
        for name in ("zh_weibo.train", "en_byu.dev")
    )
    lines = (line for both in zip(chinese, english, strict=False) for line in both)
    return [line for line in lines if line[:1].isalpha() and not {"|", "｜"} & set(line)]
