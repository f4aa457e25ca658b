import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

Output = Literal["words", "vectors"]


@dataclass(frozen=True, slots=True)
class Options:
    from_scratch: bool = False
    minutes: float | None = None
    output: Output = "words"
    vectors: Path | None = None
    started: float = field(default_factory=time.monotonic)

    def seconds_left(self) -> float:
        if self.minutes is None:
            return float("inf")
        return max(1.0, self.minutes * 60 - (time.monotonic() - self.started))

    def checkpoints(self, home: Path) -> Path:
        """Two folders, so that a nightly retrain leaves an unfinished one from scratch alone."""
        return home / "checkpoints" / ("scratch" if self.from_scratch else "continued")
