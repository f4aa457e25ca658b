"""myna train-sentiment with its defaults: python -m benchmarks.sentiment_training DATA [zh|en]"""

import subprocess
import sys
import time
from pathlib import Path
from statistics import fmean

from benchmarks.public import fresh_home, rows
from nlp import SentimentAnalyzer

MYNA = Path(sys.executable).with_name("myna")
TASKS = {"zh": ("zh_chnsenticorp", "test"), "en": ("en_sst2", "dev")}


def main(data: Path, name: str, split: str) -> None:
    with fresh_home():
        started = time.perf_counter()
        file = data / f"sentiment/{name}.train.jsonl.gz"
        subprocess.run([MYNA, "train-sentiment", file], check=True, stdout=sys.stderr)
        seconds = time.perf_counter() - started
        tested = rows(data, f"sentiment/{name}.{split}")
        found = SentimentAnalyzer.load().analyze([row["text"] for row in tested])
    trained = {row["text"] for row in rows(data, f"sentiment/{name}.train")}
    right = [
        (row["text"], each.label == row["label"]) for row, each in zip(tested, found, strict=True)
    ]
    unseen = [is_right for text, is_right in right if text not in trained]
    print(
        f"{name}.{split}: {fmean(is_right for _, is_right in right):.1%} after {seconds:.0f} s; "
        f"{fmean(unseen):.1%} on the {len(unseen)} texts that are not in the train split"
    )


if __name__ == "__main__":
    for language in sys.argv[2:] or TASKS:
        main(Path(sys.argv[1]), *TASKS[language])
