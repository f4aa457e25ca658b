"""The tuned model: the base, briefly trained on the shared pairs."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from nlp.knowledge import Models
from nlp.models.allocator import return_freed_memory
from nlp.retrain.material import familiar, for_both_tasks, sample
from nlp.seq2seq.examples import Examples
from nlp.seq2seq.exchange import Exchange
from nlp.seq2seq.finish import finish
from nlp.seq2seq.model import Seq2Seq
from nlp.seq2seq.network import Seq2SeqNetwork
from nlp.seq2seq.starter import held_out_exchanges, spare_exchanges
from nlp.settings import Settings
from nlp.starter import situations
from nlp.training.loop import Plan, train

_PASSES, _FEWEST_STEPS, _MOST_SECONDS = 3, 24, 50
_TOKENS_A_BATCH = 400  # small, since tuning shares a small machine with the bot
_FORGETTING = 0.015  # the rise in loss on old data, for each token, that tuning may cause
_STRENGTHS = (1.0, 0.7, 0.5, 0.35, 0.2, 0.1, 0.03)


def tune(
    base: Seq2Seq,
    shared: Sequence[Exchange],
    settings: Settings,
    models: Models,
    seconds: float,
    target: Path,
) -> None:
    """The vocabulary stays the base's, so that no personal word is ever written to the disk."""
    return_freed_memory()
    torch.manual_seed(0)
    network = Seq2SeqNetwork.load(base.folder, dropout=0.1)
    old_pairs = familiar(settings, models, max(500, 2 * len(shared)))
    new, old, check = (
        Examples(exchanges, base.vocabulary, base.encoder, _TOKENS_A_BATCH)
        for exchanges in (
            for_both_tasks(shared),
            old_pairs or shared,
            for_both_tasks(sample(held_out_exchanges(), 300)),
        )
    )
    spares = spare_exchanges()
    situations.cache_clear()

    def loss_at(step: int) -> Tensor:
        return new.loss(network, step, noise=0.3) + old.loss(network, step, noise=0.6)

    steps = max(_FEWEST_STEPS, _PASSES * len(new.batches))
    curves = train(network, loss_at, Plan("Tuning", steps, 6e-4, min(seconds, _MOST_SECONDS)))
    _hold_back(network, Seq2SeqNetwork.load(base.folder).eval(), check)
    about = base.folder.settings | {"tuning": curves}
    finish(network, base.vocabulary, base.encoder, spares, target, about)


@torch.no_grad()
def _hold_back(network: Seq2SeqNetwork, before: Seq2SeqNetwork, old: Examples) -> None:
    """Move the weights back towards the base until old data is about as likely as it was."""
    limit = _loss_in_either_task(before, old) + _FORGETTING
    tuned = [parameter.clone() for parameter in network.parameters()]
    for strength in _STRENGTHS:
        for now, start, end in zip(network.parameters(), before.parameters(), tuned, strict=True):
            now.copy_(start.lerp(end, strength))
        if _loss_in_either_task(network, old) <= limit:
            return


def _loss_in_either_task(network: Seq2SeqNetwork, in_both: Examples) -> float:
    """What the release is judged by. In a plain mean, one task's gain hides the other's loss."""
    each, tokens = in_both.likelihoods(network)
    return -float(np.logaddexp(each[::2], each[1::2]).sum()) / (tokens / 2)
