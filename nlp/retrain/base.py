"""The base model: trained on the admin's files and the starter, never on anything personal."""

import hashlib
import math
import shutil
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import torch

from nlp import starter
from nlp.corpus.sources import dropped, sources
from nlp.encoder.bilstm import Encoder, load_encoder
from nlp.errors import NlpError
from nlp.evaluation import surprise
from nlp.knowledge import Models
from nlp.models.folder import amend_settings
from nlp.progress import note, track
from nlp.retrain import starting
from nlp.retrain.forecast import LONG_RUN, forecast, most_pairs
from nlp.retrain.material import sample
from nlp.retrain.mix import TrainingMix
from nlp.retrain.options import Options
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
from nlp.training import distributed
from nlp.training.checkpoint import read_checkpoint, write_checkpoint
from nlp.training.loop import CHECKS, Curves, Plan, keep_more_kernels, train

_RATE, _SETTLED = 2e-3, 1_000  # a continued run of fewer steps has no time to mend what it breaks
_FEWEST_STEPS_FROM_SCRATCH = 300
_FEWEST_HELD_OUT, _MEASURED = 20, 200
_SECONDS_TO_PUBLISH, _MOST_SECONDS_TO_TUNE = 15, 60
_WHOLE = 0.98  # of a file: with this much trained on, it counts as learned
_WORD2VEC_SHARE = 0.2  # of the time


@dataclass(frozen=True, slots=True)
class _Order:
    """All that a process needs to take part in the training."""

    previous: Path
    mix: TrainingMix
    held_out: list[Exchange]
    options: Options
    checkpoints: Path


def train_base(
    previous: Seq2Seq,
    settings: Settings,
    models: Models,
    options: Options,
    corpus: str,
    target: Path,
) -> None:
    if options.vectors:
        file_width(options.vectors)  # a wrong file is refused before any long work
    if not options.from_scratch:
        previous = models.writer if _has_lost_a_file(previous, settings) else previous
    learned = {} if options.from_scratch else _learned(previous)
    start = models.encoder if options.from_scratch else previous
    checkpoints = _checkpoints(start.folder.fingerprint, settings, options)
    mix = TrainingMix.plan(settings, learned, options.from_scratch, _most(checkpoints, options))
    if not (opening := list(islice(mix.exchanges(), 400))):
        raise NlpError("There is nothing to train on. Add dialogs with myna corpus add FILE.")
    note(forecast(mix, opening, options))
    held_out = mix.held_out() if mix.parts else spare_exchanges()
    checked = max(_MEASURED, mix.pairs // 200)  # so that checking takes little of the time
    held_out = sample(held_out, checked if len(held_out) >= _FEWEST_HELD_OUT else 0)
    order = _Order(previous.folder.path, mix, held_out, options, checkpoints)
    with distributed.process_group():
        network, vocabulary, encoder, curves, share = _learn(distributed.broadcast(order))
    done = {p.source.fingerprint: p.done + share * p.pairs / p.source.pairs for p in mix.parts}
    about = {
        "corpus": corpus,
        "files": {part.source.fingerprint: part.source.origin for part in mix.parts},
        "unfinished": {file: part for file, part in done.items() if part < _WHOLE},
        "training": {
            "curves": curves,
            "starter": mix.starter,
            "parts": [(p.source.name, p.source.pairs, p.pairs) for p in mix.parts],
        },
    }
    usual = held_out or (spare_exchanges() if settings.replies.starter else opening)
    finish(network.cpu(), vocabulary, encoder, usual, target, about)
    model, name = (
        Seq2Seq(target, models.encoder),
        "held-out dialogs" if held_out else "the files' pairs",
    )
    figures = {name: _perplexities(previous, model, held_out or opening)}
    if settings.replies.starter:
        figures["held-out small talk"] = _perplexities(previous, model, held_out_exchanges())
    amend_settings(target, {"perplexities": list(figures.items())})


def assist() -> None:
    """The whole job of each process but the first under torchrun."""
    with distributed.process_group():
        if order := distributed.broadcast(None):
            _learn(order)


def _learn(order: _Order) -> tuple[Seq2SeqNetwork, Vocabulary, Encoder, Curves, float]:
    """The last value is the share of the mix that there was time for."""
    encoder = load_encoder()  # each process under torchrun has its own
    mix, options = order.mix, order.options
    if is_long := mix.pairs >= LONG_RUN:
        keep_more_kernels()
    cut = CutExchanges(track("Reading", mix.exchanges(), mix.pairs))
    torch.manual_seed(distributed.rank())
    if options.from_scratch:
        seconds = _seconds(options) * _WORD2VEC_SHARE
        network, vocabulary = starting.from_scratch(
            options, encoder, cut, mix.passes, seconds, order.checkpoints
        )
    else:
        previous = Seq2Seq(order.previous, encoder)
        encoder = previous.encoder
        network, vocabulary = starting.continued(previous, cut, mix.passes)
    network.to(distributed.device())
    # A short run learns more from many small steps, and a long one is faster in large ones.
    examples = Examples(cut, vocabulary, encoder, 1200 if is_long else 500)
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
    # Training also ends early once it has stopped gaining, and that counts as all of it.
    has_stopped_gaining = bool(order.held_out) and len(curves["held-out"]) < CHECKS
    share = 1.0 if has_stopped_gaining else curves["training"][-1][0] / steps
    return network, vocabulary, encoder, curves, share


def _seconds(options: Options) -> float:
    """What training may take, so that the export, tuning and comparison still fit."""
    left = options.seconds_left()
    return max(left / 5, left - _SECONDS_TO_PUBLISH - min(left / 10, _MOST_SECONDS_TO_TUNE))


def _learned(model: Seq2Seq) -> dict[str, float]:
    about = model.folder.settings
    return dict.fromkeys(about.get("files", {}), 1.0) | dict(about.get("unfinished", {}))


def _has_lost_a_file(previous: Seq2Seq, settings: Settings) -> bool:
    """Training cannot take a file out of a model."""
    present = {mark for s in sources(settings.home) for mark in (s.fingerprint, s.origin)}
    for fingerprint, origin in previous.folder.settings.get("files", {}).items():
        if present.isdisjoint((fingerprint, origin)):
            note(f"{origin} was removed, so training starts from the shipped model.")
            return True
    return False


def _checkpoints(start: str, settings: Settings, options: Options) -> Path:
    """A folder that only this very training finds again. start is a model's fingerprint."""
    inputs = (
        start,
        [source.fingerprint for source in sources(settings.home)],
        sorted(dropped(settings.home)),
        settings.replies.starter and [*map(starter.fingerprint, starter.LANGUAGES)],
        options.output,
        options.vectors and (options.vectors.resolve(), options.vectors.stat().st_mtime_ns),
    )
    name = hashlib.sha256(repr(inputs).encode()).hexdigest()[:16]
    if (folder := options.checkpoints(settings.home) / name).exists():
        note("Resuming the training that was interrupted.")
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
