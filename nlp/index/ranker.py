"""The fitted weights that turn evidence into a confidence."""

import math
import zlib
from collections.abc import Mapping
from itertools import repeat
from operator import mul
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nlp.encoder.bilstm import Encoder
from nlp.index.tfidf import TfIdf
from nlp.models.arrays import Floats
from nlp.models.folder import SHIPPED, ModelFolder

KIND = "ranker"
Evidence = Mapping[str, float]
_USUAL_COSINE = 0.7  # for a situation that was added to the starter after the last rebuild


class Ranker:
    """Linear models by name, each giving log-odds. docs/models.md lists them."""

    def __init__(
        self,
        weights: Mapping[str, Evidence],
        arrays: Mapping[str, NDArray[Any]],
        encoder: Encoder,
    ) -> None:
        self.weights, self.tfidf = weights, TfIdf(arrays["rarity"], encoder)
        # For each language, a map from a message's vector to its reply's.
        self.follows: Floats = arrays["follows"]
        # For each of the starter's situations, what the tagger makes of its prompts on average.
        self._usual_moves = arrays["usual_moves"]
        self._rows = {key: row for row, key in enumerate(arrays["situations"].tolist())}

    @classmethod
    def load(cls, encoder: Encoder) -> "Ranker":
        folder = ModelFolder(SHIPPED / KIND, KIND)
        return cls(folder.settings, folder.weights(), encoder)

    def same_moves(self, situation: str, chances: Floats) -> float:
        """The cosine of a message's moves with those that are usual in the situation."""
        if (row := self._rows.get(situation_number(situation))) is None:
            return _USUAL_COSINE
        usual = self._usual_moves[row].astype(np.float32)
        return float(usual @ chances / math.sqrt((usual @ usual) * (chances @ chances)))

    def odds(self, model: str, evidence: Evidence) -> float:
        weights = self.weights[model]
        its_weights = map(weights.get, evidence, repeat(0.0))
        total: float = sum(map(mul, its_weights, evidence.values()))
        return weights["bias"] + total


def situation_number(key: str) -> int:
    return zlib.crc32(key.encode())
