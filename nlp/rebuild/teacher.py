"""The large sentence encoder that the shipped one learns from, behind a cache on disk."""

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from rich.progress import track
from transformers import AutoModel, AutoTokenizer

NAME = "sentence-transformers/paraphrase-multilingual-mpnet-base-v2"
WIDTH = 768
_TONE_LAYER = 8  # keeps the tone and style that the last layer learned to ignore
_SHARD = 10_000
_TOKENS_A_BATCH = 1024


def teacher_vectors(texts: Sequence[str], cache: Path) -> NDArray[np.float16]:
    """(N, 2 * WIDTH): each text's sentence vector, then the mean of a middle layer."""
    cache.mkdir(parents=True, exist_ok=True)
    known = _cached(cache)
    missing = [text for text in dict.fromkeys(texts) if text not in known]
    if missing:
        _teach(missing, cache)
        known = _cached(cache)
    return np.stack([known[text] for text in texts])


def _cached(cache: Path) -> dict[str, NDArray[np.float16]]:
    known: dict[str, NDArray[np.float16]] = {}
    for listing in cache.glob("*.json"):
        texts = json.loads(listing.read_text("utf-8"))
        known.update(zip(texts, np.load(listing.with_suffix(".npy")), strict=True))
    return known


@torch.inference_mode()
def _teach(texts: list[str], cache: Path) -> None:
    tokenizer = AutoTokenizer.from_pretrained(NAME)
    model = AutoModel.from_pretrained(NAME, dtype=torch.bfloat16).eval()
    for start in track(range(0, len(texts), _SHARD), "Asking the teacher"):
        shard = texts[start : start + _SHARD]
        encoded = tokenizer(shard, truncation=True, max_length=80)["input_ids"]
        lengths = np.array([len(ids) for ids in encoded])
        vectors = np.zeros((len(shard), 2 * WIDTH), np.float16)
        # Texts of one length need no padding, so none of the slow work is wasted.
        for length in np.unique(lengths):
            rows = np.flatnonzero(lengths == length)
            for batch in np.array_split(rows, 1 + len(rows) * length // _TOKENS_A_BATCH):
                ids = torch.tensor([encoded[row] for row in batch])
                layers = model(ids, output_hidden_states=True).hidden_states
                vectors[batch] = torch.cat([layers[-1], layers[_TONE_LAYER]], 2).float().mean(1)
        name = cache / str(abs(hash(tuple(shard))))
        np.save(name.with_suffix(".npy"), vectors)
        name.with_suffix(".json").write_text(json.dumps(shard), "utf-8")
