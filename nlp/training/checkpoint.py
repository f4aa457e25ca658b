"""Tensors with a note, in one file that a crash cannot leave half written."""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from safetensors.torch import load, save
from torch import Tensor

from nlp.training import distributed

Groups = dict[str, dict[str, Tensor]]


def write_checkpoint(path: Path, note: Any, groups: Mapping[str, Mapping[str, Any]]) -> None:
    if not distributed.is_main():
        return
    tensors = {
        f"{group}/{name}": torch.as_tensor(value).to("cpu", copy=True)
        for group, values in groups.items()
        for name, value in values.items()
    }
    tensors["note"] = torch.tensor(list(json.dumps(note).encode()), dtype=torch.uint8)
    path.parent.mkdir(parents=True, exist_ok=True)
    with (draft := path.with_suffix(".draft")).open("wb") as file:
        file.write(save(tensors))
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)


def read_checkpoint(path: Path) -> tuple[Any, Groups] | None:
    """None if there is none, or if it is damaged and the work has to be done again."""
    try:
        tensors = load(path.read_bytes())
    except (FileNotFoundError, SafetensorError):
        return None
    note = json.loads(bytes(tensors.pop("note").tolist()))
    groups: Groups = {}
    for key, value in tensors.items():
        group, name = key.split("/", 1)
        groups.setdefault(group, {})[name] = value
    return note, groups
