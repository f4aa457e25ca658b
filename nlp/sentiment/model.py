"""Serves a sentiment network: a shipped one, or one from myna train-sentiment."""

from collections.abc import Sequence

import numpy as np

from nlp.encoder.bilstm import run_in_batches
from nlp.models.arrays import Floats, softmax
from nlp.models.folder import SHIPPED, ModelFolder

SHIPPED_SENTIMENT = SHIPPED / "sentiment"


class SentimentModel:
    def __init__(self, folder: ModelFolder, words: ModelFolder | None = None) -> None:
        """words has the word vectors, if the network has none of its own."""
        self._session, self._words = folder.session("read"), words or folder
        self.labels: list[str] = folder.settings["labels"]
        self.vocabulary = self._words.vocabulary

    def run(self, rows: Sequence[Sequence[int]]) -> tuple[Floats, list[Floats]]:
        """Probabilities (N, labels), and the attention on each row's tokens and any padding."""
        logits = np.empty((len(rows), len(self.labels)), np.float32)
        weights: dict[int, Floats] = {}
        for batch, (its_logits, attention, *_) in run_in_batches(self._session, self._words, rows):
            logits[batch] = its_logits
            weights.update(zip(batch, attention, strict=True))
        return softmax(logits), [weights[row] for row in range(len(rows))]
