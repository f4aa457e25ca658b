"""The one training loop: schedule, progress and early stopping."""

import copy
import time
from collections.abc import Callable
from dataclasses import dataclass

import torch
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeRemainingColumn
from torch import Tensor, nn

_WARM_UP = 0.03


@dataclass(frozen=True, slots=True)
class Plan:
    title: str
    steps: int
    rate: float
    seconds: float = float("inf")  # the schedule follows the clock when that is ahead of the steps
    checks: int = 10
    patience: int = 3  # checks without a new best before stopping
    word_rate: float = 1.0  # the embeddings' learning rate, as a share of rate
    decay: float = 0.01


def train(
    network: nn.Module,
    loss_at: Callable[[int], Tensor],
    plan: Plan,
    validate: Callable[[], float] | None = None,
) -> None:
    """Minimise loss_at(step), and leave network with the weights that validated lowest."""
    optimizers = _optimizers(network, plan)
    dense = optimizers[0].param_groups[0]["params"]
    best = _Best(network)
    started, step, done, checks = time.monotonic(), 0, 0.0, 0
    columns = ("{task.description}", BarColumn(), TaskProgressColumn(), TimeRemainingColumn())
    with Progress(*columns, console=Console(stderr=True)) as progress:
        task = progress.add_task(plan.title, total=1.0)
        while done < 1 and best.checks_since < plan.patience:
            network.train()
            with _fast_arithmetic():
                loss = loss_at(step)
            loss.backward()
            nn.utils.clip_grad_norm_(dense, 1.0)
            for optimizer in optimizers:
                share = min((done + 1 / plan.steps) / _WARM_UP, 1.02 - done)
                optimizer.param_groups[0]["lr"] = optimizer.defaults["lr"] * share
                optimizer.step()
                optimizer.zero_grad()
            step += 1
            elapsed = time.monotonic() - started
            done = min(1.0, max(step / plan.steps, elapsed / plan.seconds))
            progress.update(task, completed=done)
            if validate and int(done * plan.checks) > checks:
                checks = int(done * plan.checks)
                network.eval()
                with torch.no_grad():
                    best.offer(held_out := validate())
                left = elapsed / done - elapsed
                progress.print(f"{done:4.0%}  held-out loss {held_out:.3f}  {left:.0f} s left")
    best.restore()
    network.eval()


class _Best:
    def __init__(self, network: nn.Module) -> None:
        self._network, self._loss = network, float("inf")
        self._state: dict[str, Tensor] | None = None
        self.checks_since = 0

    def offer(self, loss: float) -> None:
        self.checks_since += 1
        if loss < self._loss:
            self._loss, self.checks_since = loss, 0
            self._state = copy.deepcopy(self._network.state_dict())

    def restore(self) -> None:
        if self._state:
            self._network.load_state_dict(self._state)


def _optimizers(network: nn.Module, plan: Plan) -> list[torch.optim.Optimizer]:
    """A batch uses few of the words, so only their rows of the embeddings are updated."""
    tables = [module.weight for module in network.modules() if isinstance(module, nn.Embedding)]
    dense = [p for p in network.parameters() if all(p is not table for table in tables)]
    return [
        torch.optim.AdamW(dense, plan.rate, (0.9, 0.98), weight_decay=plan.decay, fused=True),
        torch.optim.SparseAdam(tables, plan.rate * plan.word_rate),
    ]


def _fast_arithmetic() -> torch.autocast:
    """bfloat16 doubles the speed where the processor has it, and is very slow elsewhere."""
    native = bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    return torch.autocast("cpu", torch.bfloat16, enabled=native)
