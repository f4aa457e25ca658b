"""Serves the BiLSTM, which reads mood, danger and meaning in one pass."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from onnxruntime import InferenceSession

from nlp.encoder.reading import DANGER_LABELS, Reading
from nlp.models.arrays import Floats, by_length, padded, softmax
from nlp.models.folder import SHIPPED, ModelFolder
from nlp.text.segment import words
from nlp.text.vocabulary import PAD
from nlp.text.window import window

KIND = "sentiment"  # of its folder, which has the form of one from myna train-sentiment
SHIPPED_ENCODER = SHIPPED / "encoder"
LABELS = ["negative", "neutral", "positive"]
_TOKENS_A_BATCH = 768  # small enough for the processor's cache


@dataclass(frozen=True, slots=True)
class Outputs:
    probabilities: Floats  # (N, labels)
    weights: list[Floats]  # for each text, the attention on each token
    vectors: Floats  # (N, width), of length one
    dangers: Floats  # (N, DANGER_LABELS) logits; zeros from a model that has no such head


class Encoder:
    def __init__(self, path: Path) -> None:
        self.folder = ModelFolder(path, KIND)
        self.vocabulary, self.fingerprint = self.folder.vocabulary, self.folder.fingerprint
        self.labels: list[str] = self.folder.settings["labels"]
        self.width: int = self.folder.settings["shape"]["width"]
        self._session = self.folder.session("read")

    def read(self, texts: Sequence[str]) -> list[Reading]:
        """Of a long text, only its two ends. Needs the three usual labels."""
        cut, found = [words(window(text)) for text in texts], {}
        rows = list(map(self.vocabulary.encode, cut))
        for batch, (logits, _, vectors, *rest) in run_in_batches(self._session, self.folder, rows):
            for place, (negative, _, positive) in enumerate(softmax(logits).tolist()):
                row, danger = batch[place], rest[0][place] if rest else None
                found[row] = Reading(
                    texts[row], cut[row], vectors[place], positive - negative, danger
                )
        return [found[row] for row in range(len(texts))]

    def run_on_words(self, texts: Sequence[Sequence[str]]) -> Outputs:
        return self.run([self.vocabulary.encode(its_words) for its_words in texts])

    def run(self, rows: Sequence[Sequence[int]]) -> Outputs:
        logits = np.empty((len(rows), len(self.labels)), np.float32)
        vectors = np.empty((len(rows), self.width), np.float32)
        dangers = np.zeros((len(rows), len(DANGER_LABELS)), np.float32)
        weights: dict[int, Floats] = {}
        for batch, outputs in run_in_batches(self._session, self.folder, rows):
            logits[batch], attention, vectors[batch], *danger = outputs
            weights.update(zip(batch, attention, strict=True))
            if danger:
                dangers[batch] = danger[0]
        trimmed = [weights[index][: len(row)] for index, row in enumerate(rows)]
        return Outputs(softmax(logits), trimmed, vectors, dangers)


def run_in_batches(
    session: InferenceSession, words: ModelFolder, rows: Sequence[Sequence[int]]
) -> Iterator[tuple[list[int], list[Floats]]]:
    """The numbers of some rows of like length, and a BiLSTM's outputs for them."""
    for batch in by_length(rows, _TOKENS_A_BATCH):
        ids, lengths = padded([rows[row] or [PAD] for row in batch])
        yield batch, session.run(None, {"words": words.embed(ids), "lengths": lengths})


@cache
def load_encoder() -> Encoder:
    """The shipped one. Whatever starts a job loads it, and passes it on."""
    return Encoder(SHIPPED_ENCODER)
