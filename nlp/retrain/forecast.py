"""A first guess at what training a base model will take. The progress bar soon knows better."""

from collections.abc import Sequence
from statistics import fmean

import torch

from nlp.progress import duration
from nlp.retrain.mix import TrainingMix
from nlp.retrain.options import Options
from nlp.seq2seq.exchange import Exchange
from nlp.seq2seq.model import LONGEST_REPLY
from nlp.text.segment import words
from nlp.training import distributed
from nlp.training.loop import has_fast_arithmetic

LONG_RUN = 100_000  # pairs, from which training spends more memory on speed
_TOKENS_A_SECOND = 3_500  # of replies, on one core without bfloat16
_GPU_AS_CORES = 10
_SHORT_REPLY = 6  # tokens
_FIXED_SECONDS, _WORD2VEC_SHARE = 15, 0.3
_FIXED_BYTES, _KERNEL_BYTES, _BYTES_A_PAIR, _BYTES_A_TOKEN = 1e9, 3e8, 110, 12


def most_pairs(seconds: float) -> float:
    """Errs high: the schedule follows the clock anyway, and reading is cheap."""
    return seconds * _speed() / _SHORT_REPLY


def forecast(mix: TrainingMix, some: Sequence[Exchange], options: Options) -> str:
    tokens = mix.pairs * fmean(min(len(words(e.reply)) + 1, LONGEST_REPLY) for e in some)
    work = 1 + _WORD2VEC_SHARE * (options.from_scratch and not options.vectors)
    seconds = min(_FIXED_SECONDS + work * tokens / _speed(), options.seconds_left())
    memory = _FIXED_BYTES + mix.pairs * _BYTES_A_PAIR + tokens * _BYTES_A_TOKEN
    memory += _KERNEL_BYTES * (mix.pairs >= LONG_RUN and has_fast_arithmetic())
    extent = "a sample that fits the time" if mix.passes < 1 else "repeats included"
    return (
        f"Training the base model on {mix.pairs:,} pairs, {extent}. "
        f"Expect about {duration(seconds)} and {memory / 1e9:.1f} GB of memory."
    )


def _speed() -> float:
    if distributed.device().type == "cuda":
        cores = float(_GPU_AS_CORES)
    else:
        cores = torch.get_num_threads() ** 0.5 * (2 if has_fast_arithmetic() else 1)
    return _TOKENS_A_SECOND * cores * distributed.world_size()
