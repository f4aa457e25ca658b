"""Writes that a crash cannot leave half done."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def staged_folder(target: Path) -> Iterator[Path]:
    """An empty folder that takes the place of target if the block ends well."""
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".staging-", dir=target.parent) as scratch:
        stage = Path(scratch, "new")
        stage.mkdir()
        yield stage
        for path in stage.rglob("*"):
            if path.is_file():
                with path.open("rb+") as file:
                    os.fsync(file.fileno())
        if target.exists():
            target.rename(Path(scratch, "old"))
        stage.rename(target)


def remove_folder(target: Path) -> None:
    """Readers see the folder whole or not at all."""
    if target.exists():
        with tempfile.TemporaryDirectory(prefix=".staging-", dir=target.parent) as scratch:
            shutil.move(target, scratch)


def numbered_folders(parent: Path) -> list[Path]:
    found = (path for path in parent.glob("[0-9]*") if path.name.isdigit())
    return sorted(found, key=lambda path: int(path.name))
