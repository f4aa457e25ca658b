"""The one training loop: schedule, early stopping and resuming, in one process or several."""

import copy
import os
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from pathlib import Path
from statistics import fmean

import torch
from torch import Tensor, nn
from torch.nn.parallel import DistributedDataParallel

from nlp.progress import Progress
from nlp.training import KERNELS_KEPT, distributed
from nlp.training.checkpoint import read_checkpoint, write_checkpoint

_WARM_UP = 0.03
_SECONDS_A_CHECKPOINT = 60
CHECKS = 10
_POINTS = 50  # on the curve of the training loss

Curves = dict[str, list[tuple[int, float]]]  # by name, the loss after so many steps


@dataclass(frozen=True, slots=True)
class Plan:
    title: str
    steps: int  # batches, over all processes together
    rate: float
    seconds: float = float("inf")  # the schedule follows the clock when that is ahead of the steps
    patience: int = 3  # checks without a new best before stopping
    word_rate: float = 1.0  # the embeddings' learning rate, as a share of rate
    decay: float = 0.01
    checkpoint: Path | None = None  # resumed from if it is there. The caller removes it.


@dataclass(slots=True)
class _Place:
    step: int = 0
    done: float = 0.0
    lowest: float = float("inf")
    checks_since_lowest: int = 0
    curves: Curves = field(default_factory=lambda: {"training": [], "held-out": []})


def train(
    network: nn.Module,
    loss_at: Callable[[int], Tensor],
    plan: Plan,
    validate: Callable[[], float] | None = None,
) -> Curves:
    """Minimise loss_at(step), and leave network with the weights that validated lowest."""
    run = _Run(network, loss_at, plan)
    place, losses = run.place, []
    first_step, done_before = place.step, place.done
    started = saved = time.monotonic()
    with Progress(plan.title, done_before) as progress:
        try:
            while place.done < 1 and place.checks_since_lowest < plan.patience:
                losses.append(run.step())
                by_steps = (place.step - first_step) / max(1, plan.steps - first_step)
                share = distributed.broadcast(
                    max(by_steps, (time.monotonic() - started) / plan.seconds)
                )
                was, news = place.done, ""
                place.done = 1.0 if share >= 1 else done_before + (1 - done_before) * share
                if int(place.done * _POINTS) > int(was * _POINTS):
                    place.curves["training"].append((place.step, round(fmean(losses), 4)))
                    losses.clear()
                if validate and int(place.done * CHECKS) > int(was * CHECKS):
                    news = f"held-out loss {run.check(validate):.3f}"
                progress.update(place.done, news)
                if time.monotonic() - saved > _SECONDS_A_CHECKPOINT:
                    run.save()
                    saved = time.monotonic()
        except KeyboardInterrupt:
            run.save()
            raise
    run.save()
    if run.best:
        network.load_state_dict(run.best)
    network.eval()
    return place.curves


class _Loss(nn.Module):
    """DistributedDataParallel must see the whole way from the weights to the loss."""

    def __init__(self, network: nn.Module, loss_at: Callable[[int], Tensor]) -> None:
        super().__init__()
        self.network, self._loss_at = network, loss_at

    def forward(self, step: int) -> Tensor:
        with torch.autocast("cpu", torch.bfloat16, enabled=has_fast_arithmetic()):
            return self._loss_at(step)


class _Run:
    def __init__(self, network: nn.Module, loss_at: Callable[[int], Tensor], plan: Plan) -> None:
        self._network, self._plan, self._optimizers = network, plan, _optimizers(network, plan)
        self.place = _Place()
        self.best: dict[str, Tensor] = {}
        if plan.checkpoint:
            self._resume(plan.checkpoint)
        self._loss: nn.Module = _Loss(network.train(), loss_at)
        if distributed.size() > 1:
            self._loss = DistributedDataParallel(self._loss)

    def step(self) -> float:
        loss = self._loss(self.place.step + distributed.rank())
        loss.backward()
        nn.utils.clip_grad_norm_(self._optimizers[0].param_groups[0]["params"], 1.0)
        share = min((self.place.done + 1 / self._plan.steps) / _WARM_UP, 1.02 - self.place.done)
        for optimizer in self._optimizers:
            optimizer.param_groups[0]["lr"] = optimizer.defaults["lr"] * share
            optimizer.step()
            optimizer.zero_grad()
        self.place.step += distributed.size()
        return float(loss.detach())

    @torch.no_grad()
    def check(self, validate: Callable[[], float]) -> float:
        self._network.eval()
        place, loss = self.place, distributed.broadcast(validate())
        self._network.train()
        place.curves["held-out"].append((place.step, round(loss, 4)))
        place.checks_since_lowest += 1
        if loss < place.lowest:
            self.best = copy.deepcopy(self._network.state_dict())
            place.lowest, place.checks_since_lowest = loss, 0
        return loss

    def save(self) -> None:
        if not self._plan.checkpoint:
            return
        groups = {"network": self._network.state_dict(), "best": self.best}
        for name, parameter in self._network.named_parameters():
            for optimizer in self._optimizers:
                if parameter in optimizer.state:
                    groups[name] = optimizer.state[parameter]
        write_checkpoint(self._plan.checkpoint, asdict(self.place), groups)

    def _resume(self, path: Path) -> None:
        if not (
            found := distributed.broadcast(read_checkpoint(path) if distributed.is_main() else None)
        ):
            return
        note, groups = found
        self.place, self.best = _Place(**note), groups.get("best", {})
        self._network.load_state_dict(groups["network"])
        names = {parameter: name for name, parameter in self._network.named_parameters()}
        for optimizer in self._optimizers:
            owned = (names[parameter] for parameter in optimizer.param_groups[0]["params"])
            state = {index: groups[name] for index, name in enumerate(owned) if name in groups}
            optimizer.load_state_dict(optimizer.state_dict() | {"state": state})


def _optimizers(network: nn.Module, plan: Plan) -> list[torch.optim.Optimizer]:
    """A batch uses few of the words, so only their rows of the embeddings are updated."""
    tables = [m.weight for m in network.modules() if isinstance(m, nn.Embedding) and m.sparse]
    dense = [p for p in network.parameters() if all(p is not table for table in tables)]
    optimizers: list[torch.optim.Optimizer] = [
        torch.optim.AdamW(dense, plan.rate, (0.9, 0.98), weight_decay=plan.decay, fused=True)
    ]
    if tables:
        optimizers.append(torch.optim.SparseAdam(tables, plan.rate * plan.word_rate))
    return optimizers


def has_fast_arithmetic() -> bool:
    """bfloat16 doubles the speed where the processor has it, and is very slow elsewhere."""
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def keep_more_kernels() -> None:
    """For a long run: a quarter more speed for 300 MB. It counts only before torch's first use."""
    if has_fast_arithmetic():
        os.environ[KERNELS_KEPT] = "1024"
