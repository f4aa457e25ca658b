import time
from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True)
class Options:
    from_scratch: bool = False
    minutes: float | None = None
    started: float = field(default_factory=time.monotonic)

    def seconds_left(self) -> float:
        if self.minutes is None:
            return float("inf")
        return max(1.0, self.minutes * 60 - (time.monotonic() - self.started))
