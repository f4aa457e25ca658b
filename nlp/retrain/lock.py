from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from nlp.errors import NlpError


@contextmanager
def retrain_lock(home: Path) -> Iterator[None]:
    """Held by whatever adds or removes model folders. A killed process lets go of it."""
    try:
        held = FileLock(home / "retrain.lock").acquire(timeout=0)
    except Timeout:
        raise NlpError(
            "Another retrain, backup or restore is running. Wait for it to end."
        ) from None
    with held:
        yield
