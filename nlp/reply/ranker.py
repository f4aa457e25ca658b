"""The fitted weights that turn evidence into a choice and a confidence."""

import math
from collections.abc import Mapping, Sequence
from functools import cache

from nlp.models.folder import SHIPPED, Floats, ModelFolder
from nlp.recall.match import Match
from nlp.recall.query import Query
from nlp.recall.shelf import Home
from nlp.recall.wording import Wording
from nlp.reply.signals import fit_signals
from nlp.seq2seq.model import Seq2Seq, State
from nlp.text.language import is_chinese

KIND = "ranker"
Evidence = Mapping[str, float]


class Ranker:
    """Linear models by name, each giving log-odds.

    match: is this stored answer the right one? It never consults the seq2seq, so a retrain
        cannot move the confidence of a recalled reply.
    match starter: the same for the starter, whose phrasings the encoder was trained on.
    fit zh, fit en: does this reply belong to this message?
    choice: what fit and the seq2seq's own draft add to a match.
    draft: is this generated reply a sensible one?
    """

    def __init__(self, weights: Mapping[str, Evidence], rarity: Floats, follows: Floats) -> None:
        self.weights, self.follows = weights, follows
        self.wording = Wording(rarity)

    def odds(self, model: str, evidence: Evidence) -> float:
        weights = self.weights[model]
        return weights["bias"] + sum(weights.get(name, 0) * e for name, e in evidence.items())

    def match_odds(self, match: Match) -> float:
        return self.odds("match starter" if match.home is Home.STARTER else "match", match.evidence)

    def signals(
        self, seq2seq: Seq2Seq, state: State, message: Query, replies: Sequence[Query]
    ) -> list[dict[str, float]]:
        information = seq2seq.information(state, [reply.words for reply in replies])
        usual = seq2seq.standard("information", information)
        follows = self.follows[0 if is_chinese(message.text) else 1]
        return fit_signals(message, replies, usual, follows, self.wording)

    def fit(self, message: Query, signals: Evidence) -> float:
        return self.odds("fit zh" if is_chinese(message.text) else "fit en", signals)


@cache
def shipped_ranker() -> Ranker:
    folder = ModelFolder(SHIPPED / KIND, KIND)
    return Ranker(folder.settings, folder.weights["rarity"], folder.weights["follows"])


def probability(odds: float) -> float:
    return (1 + math.tanh(odds / 2)) / 2
