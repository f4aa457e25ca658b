"""Serves the vectors output, which writes a word vector where the words output has a softmax."""

import numpy as np

from nlp.models.arrays import Floats, Ids
from nlp.models.folder import ModelFolder
from nlp.text.vocabulary import END, SPECIALS

THRESHOLD = 0.4  # a reply is cut before a word whose cosine is lower
_SHARPNESS = 12  # the ranker needs probabilities, and gets a softmax over the cosines times this
_LAST_RESORT = 5.0  # ending early is so unlikely that a search does it only to stop a stutter


class NearestWords:
    def __init__(self, folder: ModelFolder) -> None:
        self._session = folder.session("regress")
        self._table = _unit(folder.embed(np.arange(len(folder.vocabulary))))

    def cosines(self, inputs: dict[str, Floats], targets: Ids) -> Floats:
        """Between each output and its word of targets (B, T)."""
        cosines: Floats = (self._outputs(inputs)[0] * self._table[targets]).sum(axis=2)
        return cosines

    def score(self, inputs: dict[str, Floats], targets: Ids) -> Floats:
        """The log-probabilities of targets (B, T)."""
        rows = zip(self._outputs(inputs)[0], targets, strict=True)
        return np.stack([_log_probability(outputs @ self._table.T, ids) for outputs, ids in rows])

    def step(self, inputs: dict[str, Floats]) -> tuple[Ids, Floats, Floats, Floats]:
        """The nearest word and the end token (B, 2), their log-probabilities, and the state."""
        outputs, hidden, cell = self._outputs(inputs)
        cosines = outputs[:, 0] @ self._table.T
        nearest = cosines.argmax(axis=1)
        nearest[(cosines.max(axis=1) < THRESHOLD) | (nearest < len(SPECIALS))] = END
        score = _log_probability(cosines, nearest)
        choices = np.stack([nearest, np.full_like(nearest, END)], axis=1)
        return choices, np.stack([score, score - _LAST_RESORT], axis=1), hidden, cell

    def _outputs(self, inputs: dict[str, Floats]) -> tuple[Floats, Floats, Floats]:
        outputs, hidden, cell = self._session.run(None, inputs)
        return _unit(outputs), hidden, cell


def _unit(vectors: Floats) -> Floats:
    unit: Floats = vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(1e-8)
    return unit


def _log_probability(cosines: Floats, ids: Ids) -> Floats:
    """Of ids (N,), from the cosines (N, V) with every word."""
    logits = cosines * _SHARPNESS
    picked: Floats = logits[np.arange(len(ids)), ids] - np.log(np.exp(logits).sum(axis=1))
    return picked
