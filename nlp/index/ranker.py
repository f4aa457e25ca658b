"""The fitted weights that turn evidence into a confidence."""

from collections.abc import Mapping

from nlp.encoder.bilstm import Encoder
from nlp.index.tfidf import TfIdf
from nlp.models.arrays import Floats
from nlp.models.folder import SHIPPED, ModelFolder

KIND = "ranker"
Evidence = Mapping[str, float]


class Ranker:
    """Linear models by name, each giving log-odds. docs/models.md lists them."""

    def __init__(self, weights: Mapping[str, Evidence], tfidf: TfIdf, follows: Floats) -> None:
        """follows holds, for each language, a map from a message's vector to its reply's."""
        self.weights, self.tfidf, self.follows = weights, tfidf, follows

    @classmethod
    def load(cls, encoder: Encoder) -> "Ranker":
        folder = ModelFolder(SHIPPED / KIND, KIND)
        tfidf = TfIdf(folder.weights["rarity"], encoder)
        return cls(folder.settings, tfidf, folder.weights["follows"])

    def odds(self, model: str, evidence: Evidence) -> float:
        weights = self.weights[model]
        return weights["bias"] + sum(weights.get(name, 0) * e for name, e in evidence.items())
