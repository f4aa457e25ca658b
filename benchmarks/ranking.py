"""True reply first among 20, and what each signal adds.

Each row of the ablation refits the weights without one family of signals.
"""

import random
import sys
from pathlib import Path
from statistics import fmean

from benchmarks.public import fresh_home, pairs
from benchmarks.table import row
from nlp.evaluation import true_reply_first
from nlp.rebuild.ranker import fit_episodes, fit_weights, ranking_episodes
from nlp.responder import Responder
from nlp.seq2seq.exchange import Exchange
from nlp.talk.scoring import FAMILIES

SAMPLES = 3  # of 1,000 pairs each


def main(data: Path, responder: Responder) -> None:
    fitted_on = fit_episodes(data, responder.models)
    for name in ("zh_weibo.dev", "en_byu.dev"):
        every = [Exchange(*pair) for pair in pairs(data, f"dialog/{name}")]
        samples = [random.Random(seed).sample(every, 1000) for seed in range(SAMPLES)]
        shipped = fmean(true_reply_first(responder.score, sample) for sample in samples)
        row(f"True reply first among 20 on `{name}`", f"{shipped:.1%}")
        episodes = [e for sample in samples for e in ranking_episodes(sample, responder.models)]
        for family, names in FAMILIES.items():
            weights = fit_weights(fitted_on[name[:2]], name[:2], names)
            scores = [
                [sum(weights.get(k, 0) * v for k, v in signals.items()) for signals, _ in episode]
                for episode in episodes
            ]
            share = fmean(true > max(rest) for true, *rest in scores)
            row(f"Without {family}", f"{share:.1%}", "", f"{(share - shipped) * 100:+.1f} points")


if __name__ == "__main__":
    with fresh_home():
        main(Path(sys.argv[1]), Responder.load())
