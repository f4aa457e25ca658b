"""How right the served sentiment model is: python -m benchmarks.sentiment_quality DATA"""

import sys
from pathlib import Path

import numpy as np

from benchmarks.public import rows
from nlp.sentiment.analyzer import SentimentAnalyzer
from nlp.sentiment.encoder import shipped_encoder
from nlp.sentiment.figures import macro_f1
from nlp.text.lists import sections

SUITE = Path(__file__).parent / "data" / "sentiment_behaviour.txt"


def calibration_error(confidences: list[float], right: list[bool]) -> float:
    """The expected calibration error over 15 bins of equal width."""
    bins = (np.array(confidences) * 15).astype(int)
    return float(np.abs(np.bincount(bins, np.subtract(confidences, right))).sum() / len(right))


def main(data: Path) -> None:
    analyzer = SentimentAnalyzer(shipped_encoder())
    sets = {
        name: [(row["text"], row["label"]) for row in rows(data, f"sentiment/{name}")]
        for name in ("zh_weibo.dev", "en_tweets.dev", "en_goemotions.dev")
    }
    sets["behaviour suite"] = [
        (t, label) for label, texts in sections(SUITE).items() for t in texts
    ]
    print(f"{'':20}{'lines':>6}{'macro-F1':>10}{'accuracy':>10}{'ECE':>7}")
    for name, labelled in sets.items():
        texts, truths = zip(*labelled, strict=True)
        found = analyzer.analyze(texts)
        right = [each.label == truth for each, truth in zip(found, truths, strict=True)]
        score = macro_f1(truths, [each.label for each in found])
        error = calibration_error([each.confidence for each in found], right)
        print(f"{name:20}{len(texts):6}{score:10.1%}{np.mean(right):10.1%}{error:7.3f}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
