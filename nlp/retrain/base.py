"""The base model: trained on the admin's files and the starter, never on anything personal."""

import hashlib
import math
import shutil
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import torch

from nlp import starter
from nlp.console import printable, tell
from nlp.corpus.sources import dropped, sources
from nlp.errors import NlpError
from nlp.evaluation import surprise
from nlp.models.folder import amend_settings
from nlp.reply.knowledge import SHIPPED_SEQ2SEQ
from nlp.retrain import starting
from nlp.retrain.forecast import forecast, most_pairs
from nlp.retrain.material import sample
from nlp.retrain.options import Options
from nlp.retrain.syllabus import Syllabus
from nlp.sentiment.encoder import Encoder, shipped_encoder
from nlp.seq2seq.cut import CutExchanges
from nlp.seq2seq.examples import Examples
from nlp.seq2seq.exchange import Exchange
from nlp.seq2seq.finish import finish
from nlp.seq2seq.model import Seq2Seq
from nlp.seq2seq.network import Seq2SeqNetwork
from nlp.seq2seq.starter import held_out_exchanges, spare_exchanges
from nlp.seq2seq.words import file_width
from nlp.settings import Settings
from nlp.text.vocabulary import Vocabulary
from nlp.training import team
from nlp.training.checkpoint import read_checkpoint, write_checkpoint
from nlp.training.loop import Curves, Plan, train
from nlp.training.progress import Meter

_RATE, _SETTLED = 2e-3, 1_000  # a continued run of fewer steps has no time to mend what it breaks
_FEWEST_STEPS_FROM_SCRATCH = 300
_FEWEST_HELD_OUT, _MEASURED = 20, 200
_SECONDS_TO_PUBLISH, _MOST_SECONDS_TO_TUNE = 15, 60
_WORD2VEC_SHARE = 0.2  # of the time


@dataclass(frozen=True, slots=True)
class _Order:
    """All that a process needs to take part in the training."""

    previous: Path
    syllabus: Syllabus
    held_out: list[Exchange]
    options: Options
    checkpoints: Path


def train_base(
    previous: Seq2Seq, settings: Settings, options: Options, corpus: str, target: Path
) -> None:
    if options.vectors:
        file_width(options.vectors)  # a wrong file is refused before any long work
    if not options.from_scratch:
        previous = _without_removed_files(previous, settings)
    learned = {} if options.from_scratch else previous.folder.settings.get("files", {})
    checkpoints = _checkpoints(previous, settings, options)
    syllabus = Syllabus.plan(settings, learned, options.from_scratch, _most(checkpoints, options))
    if not (opening := list(islice(syllabus.exchanges(), 400))):
        raise NlpError("There is nothing to train on. Add dialogs with myna corpus add FILE.")
    tell(forecast(syllabus, opening, options))
    held_out = syllabus.held_out() if syllabus.parts else spare_exchanges()
    checked = max(_MEASURED, syllabus.pairs // 200)  # so that checking takes little of the time
    held_out = sample(held_out, checked if len(held_out) >= _FEWEST_HELD_OUT else 0)
    order = _Order(previous.folder.path, syllabus, held_out, options, checkpoints)
    with team.gathered():
        network, vocabulary, encoder, curves = _learn(team.agreed(order))
    about = {
        "corpus": corpus,
        "files": {part.source.fingerprint: part.source.origin for part in syllabus.parts},
        "training": {
            "curves": curves,
            "starter": syllabus.starter,
            "parts": [(p.source.name, p.source.pairs, p.pairs) for p in syllabus.parts],
        },
    }
    usual = held_out or (spare_exchanges() if settings.replies.starter else opening)
    finish(network.cpu(), vocabulary, encoder, usual, target, about)
    model, name = Seq2Seq(target), "held-out dialogs" if held_out else "the files' pairs"
    figures = {name: _perplexities(previous, model, held_out or opening)}
    if settings.replies.starter:
        figures["held-out small talk"] = _perplexities(previous, model, held_out_exchanges())
    amend_settings(target, {"perplexities": list(figures.items())})


def assist() -> None:
    """The whole job of each process but the first under torchrun."""
    with team.gathered():
        if order := team.agreed(None):
            _learn(order)


def _learn(order: _Order) -> tuple[Seq2SeqNetwork, Vocabulary, Encoder, Curves]:
    syllabus, options = order.syllabus, order.options
    with Meter("Reading") as meter:
        cut = CutExchanges(meter.track(syllabus.exchanges(), syllabus.pairs))
    torch.manual_seed(team.rank())
    if options.from_scratch:
        encoder, seconds = shipped_encoder(), _seconds(options) * _WORD2VEC_SHARE
        network, vocabulary = starting.from_scratch(
            options, cut, syllabus.passes, seconds, order.checkpoints
        )
    else:
        previous = Seq2Seq(order.previous)
        encoder = previous.encoder
        network, vocabulary = starting.continued(previous, cut, syllabus.passes)
    network.to(team.device())
    # A short run learns more from many small steps, and a long one is faster in large ones.
    examples = Examples(cut, vocabulary, encoder, 500 if syllabus.pairs < 100_000 else 1200)
    check = Examples(order.held_out, vocabulary, encoder)
    steps, rate = len(examples.batches), _RATE
    if options.from_scratch:
        steps = max(steps, _FEWEST_STEPS_FROM_SCRATCH)
    else:
        rate *= min(1.0, math.sqrt(steps / _SETTLED))
    checkpoint = order.checkpoints / "seq2seq.safetensors"
    curves = train(
        network,
        lambda step: examples.loss(network, step, noise=0.3),
        Plan("Training", steps, rate, _seconds(options), checkpoint=checkpoint),
        (lambda: check.mean_loss(network)) if order.held_out else None,
    )
    return network, vocabulary, encoder, curves


def _seconds(options: Options) -> float:
    """What training may take, so that the export, tuning and comparison still fit."""
    left = options.seconds_left()
    return max(left / 5, left - _SECONDS_TO_PUBLISH - min(left / 10, _MOST_SECONDS_TO_TUNE))


def _without_removed_files(previous: Seq2Seq, settings: Settings) -> Seq2Seq:
    """Training cannot take a file out of a model."""
    present = {mark for s in sources(settings.home) for mark in (s.fingerprint, s.origin)}
    for fingerprint, origin in previous.folder.settings.get("files", {}).items():
        if present.isdisjoint((fingerprint, origin)):
            tell(f"{printable(origin)} was removed, so training starts from the shipped model.")
            return Seq2Seq(SHIPPED_SEQ2SEQ)
    return previous


def _checkpoints(previous: Seq2Seq, settings: Settings, options: Options) -> Path:
    """A folder that only this very training finds again."""
    start = shipped_encoder() if options.from_scratch else previous
    inputs = (
        start.folder.fingerprint,
        [source.fingerprint for source in sources(settings.home)],
        sorted(dropped(settings.home)),
        settings.replies.starter and [*map(starter.fingerprint, starter.LANGUAGES)],
        options.output,
        options.vectors and (options.vectors.resolve(), options.vectors.stat().st_mtime_ns),
    )
    name = hashlib.sha256(repr(inputs).encode()).hexdigest()[:16]
    if (folder := options.checkpoints(settings.home) / name).exists():
        tell("Resuming the training that was interrupted.")
    else:
        shutil.rmtree(folder.parent, ignore_errors=True)
    return folder


def _most(checkpoints: Path, options: Options) -> float:
    """The pairs that there is time for. A resumed run keeps the sample that it began with."""
    if saved := read_checkpoint(path := checkpoints / "sample.safetensors"):
        return float(saved[0])
    write_checkpoint(path, most := most_pairs(_seconds(options)), {})
    return most


def _perplexities(before: Seq2Seq, after: Seq2Seq, exchanges: list[Exchange]) -> list[float]:
    """Both for each of the new model's tokens, since the vocabularies differ."""
    old, new = (surprise(model, sample(exchanges, _MEASURED)) for model in (before, after))
    return [math.exp(old.nats / new.tokens), new.perplexity]
