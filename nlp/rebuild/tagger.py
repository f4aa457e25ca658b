"""Trains a full-sized tagger on moves, their phrases and danger, for the small one to copy."""

import random
from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy, dropout

from nlp.encoder.transformer_network import TaggerNetwork
from nlp.encoder.transformers import Embedder, Tagger, dialog_ids
from nlp.models.arrays import padded
from nlp.progress import note
from nlp.rebuild.labeller import Target, targets
from nlp.rebuild.pretrained import load_pretrained
from nlp.rebuild.small_tagger import shrink
from nlp.rebuild.talk_labels import Tagged, tagged_messages
from nlp.talk.grammar import moves
from nlp.text.segment import words
from nlp.training.batches import Batches
from nlp.training.loop import Plan, train

_PASSES = 4  # over the moves; the danger lines get what time that gives them
_LATER_GENERIC = 0.8  # the target for a generic move that fits, but was not named first
_HARMLESS_LINES = 14_000  # ordinary talk, among the danger lines


def rebuild_tagger(data: Path, cache: Path, embedder: Embedder, target: Path) -> None:
    every, names, table = tagged_messages(data), list(moves()), embedder.folder
    tagged = [each for each in every if not each.message.held_out]
    talk = [
        dialog_ids(table.vocabulary, words(each.message.text), words(each.message.before))
        for each in tagged
    ]
    dangers = _danger_lines(data, cache)
    alone = [dialog_ids(table.vocabulary, words(line.text), ())[0] for line in dangers]
    talk_batches = Batches([len(ids) for ids, _ in talk], tokens=1100)
    danger_batches = Batches([len(ids) for ids in alone], tokens=520)
    wanted = torch.stack([_wanted_moves(each, names) for each in tagged])
    network = TaggerNetwork(names)
    load_pretrained(network.body)
    with torch.no_grad():
        network.moves.bias.copy_(wanted.mean(dim=0).clamp(min=1e-4).logit())

    def read(rows: Sequence[Sequence[int]]) -> tuple[Tensor, Tensor, Tensor]:
        ids, lengths = padded(rows)
        vectors = dropout(torch.from_numpy(table.embed(ids)), 0.1)
        return network.forward(vectors, torch.from_numpy(lengths))

    def loss_at(step: int) -> Tensor:
        rows = talk_batches.rows(step).tolist()
        logits, edges, _ = read([talk[row][0] for row in rows])
        loss = binary_cross_entropy_with_logits(logits, wanted[rows], reduction="sum")
        for its_edges, row in zip(edges, rows, strict=True):
            loss += _phrase_loss(its_edges, talk[row][1], tagged[row], names)
        others = danger_batches.rows(step).tolist()
        truths = torch.stack([dangers[row].danger for row in others])
        danger = cross_entropy(read([alone[row] for row in others])[2], truths)
        return loss / len(rows) + 3 * danger

    steps = _PASSES * len(talk_batches)
    plan = Plan("Training the tagger", steps, 3e-4, checkpoint=cache / "tagger.safetensors")
    train(network, loss_at, plan)
    shrink(network, table, data, dangers, cache).save(target)
    (cache / "tagger.safetensors").unlink()
    _report(Tagger(target, embedder), [each for each in every if each.message.held_out])


def _danger_lines(data: Path, cache: Path) -> list[Target]:
    lines = [line for line in targets(data, cache) if not line.held_out]
    written = [line for line in lines if line.source.endswith(("danger", "psysuicide"))]
    others = [line for line in lines if not line.source.endswith(("danger", "psysuicide"))]
    doubtful = [line for line in others if line.danger[0] < 0.7 and len(line.text) < 120]
    chance = random.Random(0)
    sampled = chance.sample(doubtful, min(len(doubtful), _HARMLESS_LINES // 2))
    return written * 3 + sampled + chance.sample(others, _HARMLESS_LINES)


def _wanted_moves(tagged: Tagged, names: list[str]) -> Tensor:
    wanted = torch.zeros(len(names))
    for place, name in enumerate(tagged.generic):
        wanted[names.index(name)] = _LATER_GENERIC if place else 1
    if tagged.specific:
        wanted[names.index(tagged.specific)] = 1
    return wanted


def _phrase_loss(edges: Tensor, places: list[int], tagged: Tagged, names: list[str]) -> Tensor:
    """edges is (T, moves, 2), and places gives each token's word."""
    if not (tagged.specific and tagged.phrase and tagged.phrase[0] in places):
        return torch.zeros(())
    tokens = [place for place in places if place >= 0]
    first, last = tagged.phrase
    truths = torch.tensor([tokens.index(first), len(tokens) - 1 - tokens[::-1].index(last)])
    logits = edges[1 : 1 + len(tokens), names.index(tagged.specific)].T
    return cross_entropy(logits, truths, reduction="sum")


def _report(tagger: Tagger, held_out: Sequence[Tagged]) -> None:
    generic = specific = 0
    for each in held_out:
        chances = tagger.tag(words(each.message.text), words(each.message.before)).moves
        ranked = sorted(chances, key=chances.__getitem__, reverse=True)
        generic += next(name for name in ranked if not moves()[name].has_slot) in each.generic
        specific += next(name for name in ranked if moves()[name].has_slot) == each.specific
    with_phrase = sum(each.specific is not None for each in held_out)
    note(f"Held-out generic moves that are among the labelled: {generic / len(held_out):.1%}")
    note(f"Held-out specific moves that are the labelled one: {specific / with_phrase:.1%}")
