"""Serves the exported BiLSTM."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from nlp.models.folder import SHIPPED, Floats, ModelFolder, padded
from nlp.text.vocabulary import PAD

KIND = "sentiment"
LABELS = ["negative", "neutral", "positive"]
_TOKENS_A_BATCH = 1024  # small enough for the processor's cache


@dataclass(frozen=True, slots=True)
class Readings:
    probabilities: Floats  # (N, labels)
    weights: list[Floats]  # for each text, the attention on each token
    vectors: Floats  # (N, width), of length one


class Encoder:
    def __init__(self, path: Path) -> None:
        self.folder = ModelFolder(path, KIND)
        self.vocabulary = self.folder.vocabulary
        self.labels: list[str] = self.folder.settings["labels"]
        self.width: int = self.folder.settings["shape"]["width"]
        self._session = self.folder.session("read")

    def read(self, texts: Sequence[Sequence[str]]) -> Readings:
        """Read texts that are already cut into words."""
        return self.read_ids([self.vocabulary.encode(words) for words in texts])

    def read_ids(self, rows: Sequence[Sequence[int]]) -> Readings:
        logits = np.empty((len(rows), len(self.labels)), np.float32)
        vectors = np.empty((len(rows), self.width), np.float32)
        weights: dict[int, Floats] = {}
        for batch in _by_length(rows):
            ids, lengths = padded([rows[row] or [PAD] for row in batch])
            inputs = {"words": self.folder.embed(ids), "lengths": lengths}
            logits[batch], attention, vectors[batch] = self._session.run(None, inputs)
            weights.update(zip(batch, attention, strict=True))
        odds = np.exp(logits - logits.max(axis=1, keepdims=True))
        trimmed = [weights[index][: len(row)] for index, row in enumerate(rows)]
        return Readings(odds / odds.sum(axis=1, keepdims=True), trimmed, vectors)


@cache
def shipped_encoder() -> Encoder:
    return Encoder(SHIPPED / KIND)


def _by_length(rows: Sequence[Sequence[int]]) -> Iterator[list[int]]:
    batch: list[int] = []
    for index in sorted(range(len(rows)), key=lambda index: len(rows[index])):
        if batch and (len(batch) + 1) * max(1, len(rows[index])) > _TOKENS_A_BATCH:
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch
