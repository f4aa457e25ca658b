"""The processes that torchrun starts. The first one leads; without torchrun it is alone."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import TypeVar

import torch
from torch import distributed

T = TypeVar("T")


def world_size() -> int:
    """The processes that there are, until they have met."""
    return int(os.environ.get("WORLD_SIZE", 1))


@contextmanager
def process_group() -> Iterator[None]:
    """They meet once. Outside this block, each works alone."""
    if world_size() > 1:
        # NCCL cannot sum the embeddings' sparse gradients. The others wait out word2vec.
        distributed.init_process_group("gloo", timeout=timedelta(hours=12))
    yield
    if size() > 1:
        distributed.barrier()
        distributed.destroy_process_group()
        os.environ["WORLD_SIZE"] = "1"


def dismiss() -> None:
    """Lets the others go, if they are still waiting for work."""
    with process_group():
        broadcast(None)


def size() -> int:
    return distributed.get_world_size() if _is_gathered() else 1


def rank() -> int:
    return distributed.get_rank() if _is_gathered() else 0


def is_main() -> bool:
    return rank() == 0


def broadcast(value: T) -> T:
    """The leader's value. Every process must ask at the same point."""
    box = [value]
    if size() > 1:
        distributed.broadcast_object_list(box)
    return box[0]


def device() -> torch.device:
    if not torch.cuda.is_available():
        return torch.device("cpu")
    return torch.device("cuda", int(os.environ.get("LOCAL_RANK", 0)) % torch.cuda.device_count())


def _is_gathered() -> bool:
    return distributed.is_available() and distributed.is_initialized()
