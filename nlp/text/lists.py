"""Word lists kept as plain files: a [section] line, then one entry a line."""

import re
from functools import cache
from pathlib import Path


@cache
def sections(path: Path) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for line in path.read_text("utf-8").splitlines():
        if re.fullmatch(r"\[[a-z][a-z -]+\]", line):
            entries = found.setdefault(line[1:-1], [])
        elif line and not line.startswith("#"):
            entries.append(line)
    return found


@cache
def pattern(path: Path, section: str, start: str = "", end: str = "") -> re.Pattern[str]:
    """Any of a section's regular expressions, compiled on first use to keep start-up short."""
    return re.compile(f"{start}(?:{'|'.join(sections(path)[section])}){end}")
