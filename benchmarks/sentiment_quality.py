"""How right the served sentiment model is, beside SnowNLP and VADER."""

import sys
from pathlib import Path

import numpy as np

from benchmarks.peers import peers, run_in
from benchmarks.public import rows
from benchmarks.table import row
from nlp.sentiment.analyzer import shipped_analyzer
from nlp.sentiment.figures import macro_f1
from nlp.text.lists import sections

SUITE = Path(__file__).parent / "data" / "sentiment_behaviour.txt"
SNOWNLP = """
from snownlp import SnowNLP
scores = [SnowNLP(text).sentiments for text in given]
result = ["negative" if s < 0.4 else "positive" if s > 0.6 else "neutral" for s in scores]
"""
VADER = """
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer
scores = [each["compound"] for each in map(SentimentIntensityAnalyzer().polarity_scores, given)]
result = ["negative" if s <= -0.05 else "positive" if s >= 0.05 else "neutral" for s in scores]
"""


def calibration_error(confidences: list[float], right: list[bool]) -> float:
    """The expected calibration error over 15 bins of equal width."""
    bins = (np.array(confidences) * 15).astype(int)
    return float(np.abs(np.bincount(bins, np.subtract(confidences, right))).sum() / len(right))


def main(data: Path) -> None:
    analyzer = shipped_analyzer()
    for name, peer, code in (
        ("zh_weibo.dev", "SnowNLP", SNOWNLP),
        ("en_tweets.dev", "VADER", VADER),
        ("en_goemotions.dev", "VADER", VADER),
    ):
        labelled = rows(data, f"sentiment/{name}")
        texts, truths = ([each[key] for each in labelled] for key in ("text", "label"))
        found = analyzer.analyze(texts)
        right = [each.label == truth for each, truth in zip(found, truths, strict=True)]
        ours = macro_f1(truths, [each.label for each in found])
        theirs = macro_f1(truths, run_in(peers(), code, texts))
        error = calibration_error([each.confidence for each in found], right)
        row(
            f"Macro-F1 on `{name}`",
            f"{ours * 100:.1f}, calibration error {error:.3f}",
            f"{peer} {theirs * 100:.1f}",
            f"{(ours - theirs) * 100:+.1f} points",
        )
    suite = sections(SUITE).items()
    right = [each.label == label for label, texts in suite for each in analyzer.analyze(texts)]
    row(f"Right on the behaviour suite, {len(right)} lines", f"{np.mean(right):.1%}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
