"""myna train-sentiment with its defaults, beside fastText."""

import sys
from pathlib import Path
from statistics import fmean

from benchmarks.peers import peers, run_in
from benchmarks.public import MYNA, fresh_home, rows, seconds_of
from benchmarks.table import faster, lasting, row
from nlp import SentimentAnalyzer
from nlp.text.segment import words

TASKS = {"zh": ("zh_chnsenticorp", "test"), "en": ("en_sst2", "dev")}
# The settings of its tutorial on text classification.
FASTTEXT = """
import fasttext, pathlib
pathlib.Path("train").write_text("\\n".join(given["train"]))
started = time.perf_counter()
model = fasttext.train_supervised("train", lr=1.0, epoch=25, wordNgrams=2, thread=2, verbose=0)
seconds = time.perf_counter() - started
result = seconds, [found[0].removeprefix("__label__") for found in model.predict(given["test"])[0]]
"""


def main(data: Path, name: str, split: str) -> None:
    trained, tested = (rows(data, f"sentiment/{name}.{part}") for part in ("train", split))
    with fresh_home():
        seconds = seconds_of(MYNA, "train-sentiment", data / f"sentiment/{name}.train.jsonl.gz")
        found = SentimentAnalyzer.load().analyze([each["text"] for each in tested])
    given = {
        "train": [" ".join([f"__label__{e['label']}", *words(e["text"])]) for e in trained],
        "test": [" ".join(words(each["text"])) for each in tested],
    }
    peer_seconds, peer_labels = run_in(peers(), FASTTEXT, given)
    seen = {each["text"] for each in trained}

    def accuracy(labels: list[str]) -> str:
        right = [(e["text"], e["label"] == got) for e, got in zip(tested, labels, strict=True)]
        whole = f"{fmean(is_right for _, is_right in right):.1%}"
        new = [is_right for text, is_right in right if text not in seen]
        return whole if len(new) == len(right) else f"{whole} ({fmean(new):.1%} on {len(new)} new)"

    row(
        f"Trained, accuracy on `{name}.{split}`",
        f"{accuracy([each.label for each in found])} in {lasting(seconds)}",
        f"fastText {accuracy(peer_labels)} in {lasting(peer_seconds)}",
        faster(seconds, peer_seconds),
    )


if __name__ == "__main__":
    for language in sys.argv[2:] or TASKS:
        main(Path(sys.argv[1]), *TASKS[language])
