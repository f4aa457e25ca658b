"""Training beside Joey NMT 2.3 on one core, at the same width, on the same tokens.

Both start from random weights, though Myna's network also reads the shipped sentence encoder.
Neither is charged for preparing the tokens or for validating.
"""

import argparse
import lzma
import time
from dataclasses import dataclass
from itertools import islice, pairwise
from pathlib import Path

import torch
from torch import Tensor

from benchmarks.peers import joey, run_in
from benchmarks.public import on_one_core
from benchmarks.table import faster, lasting, row
from nlp.encoder.bilstm import load_encoder
from nlp.seq2seq.cut import CutExchanges
from nlp.seq2seq.examples import Examples
from nlp.seq2seq.exchange import Exchange
from nlp.seq2seq.network import Seq2SeqNetwork, Shape
from nlp.text.vocabulary import Vocabulary
from nlp.training.loop import Plan, keep_more_kernels, train

WIDTH, HIDDEN, WORDS, HELD_OUT = 200, 256, 30_000, 2_000
LONGEST = 30  # characters, so that neither side cuts a line short
JOEY = """
import pathlib, torch
from joeynmt.config import parse_global_args, set_validation_args
from joeynmt.prediction import prepare
from joeynmt.training import TrainManager

torch.set_num_threads(1)
pathlib.Path("model").mkdir()
for name, lines in given["files"].items():
    pathlib.Path(name).write_text("\\n".join(lines) + "\\n")
side = {"level": "word", "voc_file": "vocabulary"}
rnn = {"type": "recurrent", "rnn_type": "lstm", "num_layers": 1, "dropout": 0.0,
       "embeddings": {"embedding_dim": given["width"]}}
config = {
    "name": "peer", "model_dir": "model", "use_cuda": False,
    "data": {"train": "train", "dev": "dev", "dataset_type": "plain",
             "src": {"lang": "q", **side}, "trg": {"lang": "a", **side}},
    "training": {"optimizer": "adam", "learning_rate": 0.002, "clip_grad_norm": 1.0,
                 "batch_size": 64, "epochs": 1000, "validation_freq": 10**9,
                 "scheduling": "exponential", "decrease_factor": 0.9},
    "testing": {},
    "model": {"encoder": {**rnn, "hidden_size": given["width"], "bidirectional": True},
              "decoder": {**rnn, "hidden_size": given["hidden"], "attention": "luong",
                          "init_hidden": "bridge"}},
}
args = parse_global_args(config, mode="train")
model, training, dev, _ = prepare(args, rank=0, mode="train")
trainer = TrainManager(0, model, args.model_dir, args.device, autocast=args.autocast,
                       train_args=args.train, dev_args=set_validation_args(args.test))
step, result = trainer._train_step, {"pairs": 0}

def timed_step(batch):
    result["seconds"] = time.perf_counter() - started
    if result["seconds"] > given["seconds"]:
        raise KeyboardInterrupt  # which Joey takes as the end of training
    result["pairs"] += batch.nseqs
    return step(batch)

trainer._train_step, started = timed_step, time.perf_counter()
trainer.train_and_validate(training, dev)
model.eval()
nats = tokens = 0
with torch.no_grad():
    for batch in dev.make_iter(64, pad_index=model.pad_index, eos_index=model.eos_index):
        batch.sort_by_src_length()
        nats += float(model(return_type="loss", **vars(batch))[0])
        tokens += int(batch.ntokens)
result["loss"] = nats / tokens
"""


@dataclass
class Outcome:
    pairs: int = 0
    seconds: float = 0.0
    reached: float | None = None  # the seconds after which the held-out loss was at the target


def subtitles(data: Path, lines: int) -> tuple[CutExchanges, CutExchanges]:
    """To train on, and the last pairs to check on."""
    with lzma.open(data / "dialog/zh_subtitles_3m.txt.xz", "rt", encoding="utf-8") as file:
        turns = [line.strip().replace(" ", "") for line in islice(file, lines)]
    found = [Exchange(*p) for p in pairwise(turns) if all(0 < len(t) <= LONGEST for t in p)]
    return CutExchanges(found[:-HELD_OUT]), CutExchanges(found[-HELD_OUT:])


def as_numbers(cut: CutExchanges, column: int, vocabulary: Vocabulary) -> list[str]:
    lines = (vocabulary.encode(cut.words(line)) for line in cut.rows[:, column].tolist())
    return [" ".join(map(str, ids)) for ids in lines]


def ours(lesson: Examples, check: Examples, words: int, seconds: float, target: float) -> Outcome:
    torch.manual_seed(0)
    network = Seq2SeqNetwork(Shape(words, load_encoder().width, WIDTH, HIDDEN))
    outcome, started = Outcome(), time.perf_counter()

    def loss_at(step: int) -> Tensor:
        outcome.pairs += len(lesson.batches.rows(step))
        return lesson.loss(network, step)

    def validate() -> float:
        nonlocal started
        outcome.seconds += time.perf_counter() - started
        if (loss := check.mean_loss(network)) <= target and outcome.reached is None:
            outcome.reached = outcome.seconds
        started = time.perf_counter()
        return loss

    train(network, loss_at, Plan("Myna", 10**9, 2e-3, seconds, patience=10), validate)
    return outcome


def measure(data: Path, lines: int, seconds: float) -> None:
    training, held_out = subtitles(data, lines)
    vocabulary = Vocabulary.build(training.counts(), WORDS)
    files = {"vocabulary": list(map(str, range(len(vocabulary))))}
    for name, cut in (("train", training), ("dev", held_out)):
        files[f"{name}.q"], files[f"{name}.a"] = (as_numbers(cut, c, vocabulary) for c in (1, 2))
    given = {"files": files, "width": WIDTH, "hidden": HIDDEN, "seconds": seconds}
    peer = run_in(joey(), JOEY, given)
    rate = peer["pairs"] / peer["seconds"]
    for share in (0.1, 0.2, 0.5, 1):  # a schedule must know its length, so try the shortest first
        lesson, check = (Examples(c, vocabulary, load_encoder()) for c in (training, held_out))
        run = ours(lesson, check, len(vocabulary), seconds * share, peer["loss"])
        if run.reached:
            break
    speed = run.pairs / run.seconds
    row(
        f"Pairs trained a second, {len(vocabulary):,} words, {WIDTH}/{HIDDEN} wide",
        f"{speed:,.0f}",
        f"Joey NMT {rate:,.0f}",
        faster(1 / speed, 1 / rate),
    )
    row(
        f"Time to a validation loss of {peer['loss']:.2f}",
        lasting(run.reached) if run.reached else "not reached",
        f"Joey NMT {lasting(seconds)}",
        faster(run.reached, seconds) if run.reached else "",
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--lines", type=int, default=500_000)
    parser.add_argument("--seconds", type=float, default=600, help="of Joey's training")
    on_one_core()
    keep_more_kernels()  # as a retrain does for a corpus of this size
    torch.set_num_threads(1)
    measure(**vars(parser.parse_args()))
