"""The large models that the shipped ones learn from, behind a cache on disk."""

import hashlib
import json
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from rich.progress import track
from torch import Tensor
from transformers import AutoModel, AutoTokenizer

NAME = "sentence-transformers/paraphrase-multilingual-mpnet-base-v2"
WIDTH = 768
_TONE_LAYER = 8  # keeps the tone and style that the last layer learned to ignore
_LONGEST = 80  # tokens
_SHARD = 10_000
_TOKENS_A_BATCH = 1024

Outputs = NDArray[np.float16]


@cache
def pretrained(name: str) -> Any:
    return AutoModel.from_pretrained(name, dtype=torch.bfloat16).eval()


def token_ids(texts: Sequence[str], name: str = NAME) -> list[list[int]]:
    tokenizer = AutoTokenizer.from_pretrained(name)
    ids: list[list[int]] = tokenizer(texts, truncation=True, max_length=_LONGEST)["input_ids"]
    return ids


def teacher_vectors(texts: Sequence[str], cache: Path) -> Outputs:
    """(N, 2 * WIDTH): each text's sentence vector, then the mean of a middle layer."""

    def vectors(ids: Tensor) -> Tensor:
        layers = pretrained(NAME)(ids, output_hidden_states=True).hidden_states
        return torch.cat([layers[-1], layers[_TONE_LAYER]], 2).float().mean(1)

    return cached_outputs(texts, cache, vectors)


def cached_outputs(
    texts: Sequence[str], cache: Path, model: Callable[[Tensor], Tensor], tokenizer: str = NAME
) -> Outputs:
    """What model makes of each text's token ids. It is run only on texts that cache lacks."""
    cache.mkdir(parents=True, exist_ok=True)
    known = _cached(cache)
    missing = [text for text in dict.fromkeys(texts) if text not in known]
    for start in track(range(0, len(missing), _SHARD), "Asking the teacher"):
        shard = missing[start : start + _SHARD]
        outputs = _run(model, token_ids(shard, tokenizer))
        listing = json.dumps(shard)
        path = cache / hashlib.sha256(listing.encode()).hexdigest()[:16]
        np.save(path.with_suffix(".npy"), outputs)
        path.with_suffix(".json").write_text(listing, "utf-8")
        known.update(zip(shard, outputs, strict=True))
    return np.stack([known[text] for text in texts])


def _cached(cache: Path) -> dict[str, Outputs]:
    known: dict[str, Outputs] = {}
    for listing in cache.glob("*.json"):
        texts = json.loads(listing.read_text("utf-8"))
        known.update(zip(texts, np.load(listing.with_suffix(".npy")), strict=True))
    return known


@torch.inference_mode()
def _run(model: Callable[[Tensor], Tensor], encoded: list[list[int]]) -> Outputs:
    lengths = np.array([len(ids) for ids in encoded])
    outputs: dict[int, Tensor] = {}
    # Texts of one length need no padding, so none of the slow work is wasted.
    for length in np.unique(lengths):
        rows = np.flatnonzero(lengths == length)
        for batch in np.array_split(rows, 1 + len(rows) * length // _TOKENS_A_BATCH):
            found = model(torch.tensor([encoded[row] for row in batch]))
            outputs.update(zip(batch.tolist(), found, strict=True))
    return torch.stack([outputs[row] for row in range(len(encoded))]).half().numpy()
