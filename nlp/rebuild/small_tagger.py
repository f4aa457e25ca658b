"""The tagger that ships: a small one that learns to read as the full-sized one does.

It starts from parts of the full-sized one, and copies it on ten times the labelled messages.
"""

import random
from collections.abc import Iterator, Sequence
from pathlib import Path

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from nlp.encoder.transformer_network import Layer, Size, TaggerNetwork
from nlp.encoder.transformers import dialog_ids
from nlp.models.arrays import padded
from nlp.models.folder import ModelFolder
from nlp.rebuild.labeller import Target
from nlp.rebuild.talk_labels import Message, known_messages, tagged_messages
from nlp.talk.grammar import moves
from nlp.text.segment import has_han, words
from nlp.text.window import window
from nlp.training.batches import Batches
from nlp.training.layers import real_tokens
from nlp.training.loop import Plan, train

SIZE = Size(layers=4, inner=512)
_STEPS, _RATE = 12_000, 6e-4
_LABELLED_REPEATS = 4  # the labelled messages are the most like what people say to a bot
_WITHOUT_CONTEXT = 0.3  # the share of messages that are read without the turn before
_UNLABELLED = {True: 110_000, False: 110_000}  # in Chinese, and not
_SAMPLE = 500  # messages, on which the busiest units of a layer are found
_STATES_WEIGHT, _DANGER_WEIGHT = 6.0, 3.0  # beside the moves and phrases


def shrink(
    full: TaggerNetwork, table: ModelFolder, data: Path, dangers: Sequence[Target], cache: Path
) -> TaggerNetwork:
    def encoded(message: Message) -> tuple[list[int], list[int]]:
        text, before = words(window(message.text)), words(window(message.before))
        return dialog_ids(table.vocabulary, text, before)

    messages = _messages(data)
    talk = list(map(encoded, messages))
    risky = [encoded(each)[0] for each in _after_any_turn(dangers, messages)]
    talk_batches = Batches([len(ids) for ids, _ in talk], tokens=900)
    danger_batches = Batches([len(ids) for ids in risky], tokens=340)

    def inputs(rows: Sequence[Sequence[int]]) -> tuple[Tensor, Tensor]:
        ids, lengths = padded(rows)
        return torch.from_numpy(table.embed(ids)), torch.from_numpy(lengths)

    small = _cut_down(full, *inputs([ids for ids, _ in talk[:_SAMPLE]]))
    full.requires_grad_(False).eval().bfloat16()

    def loss_at(step: int) -> Tensor:
        batch = [talk[row] for row in talk_batches.rows(step)]
        in_message = torch.from_numpy(padded([[at + 1 for at in each] for _, each in batch])[0] > 0)
        loss = _copying_loss(small, full, *inputs([ids for ids, _ in batch]), in_message)
        rows = danger_batches.rows(step).tolist()
        truths = torch.stack([dangers[row].danger for row in rows])
        logits = small(*inputs([risky[row] for row in rows]))[2]
        return loss + _DANGER_WEIGHT * cross_entropy(logits, truths)

    checkpoint = cache / "small-tagger.safetensors"
    train(small, loss_at, Plan("Shrinking the tagger", _STEPS, _RATE, checkpoint=checkpoint))
    checkpoint.unlink()
    return small


def _messages(data: Path) -> list[Message]:
    chance, by_language = random.Random(0), {True: list[Message](), False: list[Message]()}
    for message in dict.fromkeys(known_messages(data)):
        by_language[has_han(message.text)].append(message)
    chosen = [each.message for each in tagged_messages(data)] * _LABELLED_REPEATS
    for is_chinese, messages in by_language.items():
        chosen += chance.sample(messages, _UNLABELLED[is_chinese])
    chance.shuffle(chosen)
    return [
        Message("", each.text) if chance.random() < _WITHOUT_CONTEXT else each
        for each in chosen
        if not each.held_out
    ]


def _after_any_turn(dangers: Sequence[Target], talk: Sequence[Message]) -> Iterator[Message]:
    """The turn before must not sway the reading of danger, even if it speaks of danger itself."""
    chance, turns = random.Random(0), {True: list[str](), False: list[str]()}
    for text in [*(each.text for each in dangers), *(each.before for each in talk)]:
        turns[has_han(text)].append(text)
    for line in dangers:
        has_context = chance.random() < 0.5
        yield Message(chance.choice(turns[has_han(line.text)]) if has_context else "", line.text)


@torch.no_grad()
def _cut_down(full: TaggerNetwork, vectors: Tensor, lengths: Tensor) -> TaggerNetwork:
    """Evenly spaced layers, the first and the last among them, with their busiest units."""
    layers = list(full.body.layers)
    kept = torch.linspace(0, len(layers) - 1, SIZE.layers).round().int().tolist()
    activity: dict[torch.nn.Module, Tensor] = {}
    real = real_tokens(lengths, vectors)

    def record(down: torch.nn.Module, given: tuple[Tensor, ...]) -> None:
        activity[down] = given[0][real].std(dim=0)

    hooks = [layer.get_submodule("down").register_forward_pre_hook(record) for layer in layers]
    full(vectors, lengths)
    for hook in hooks:
        hook.remove()
    small = TaggerNetwork(full.move_names, SIZE)
    outside_layers = {k: v for k, v in full.state_dict().items() if ".layers." not in k}
    small.load_state_dict(outside_layers, strict=False)
    for ours, number in zip(small.body.layers, kept, strict=True):
        theirs = layers[number]
        assert isinstance(theirs, Layer)
        units = (activity[theirs.down] * theirs.down.weight.norm(dim=0)).topk(SIZE.inner).indices
        narrowed = {
            "up.weight": theirs.up.weight[units],
            "up.bias": theirs.up.bias[units],
            "down.weight": theirs.down.weight[:, units],
        }
        ours.load_state_dict(theirs.state_dict() | narrowed)
    return small


def _copying_loss(
    small: TaggerNetwork, full: TaggerNetwork, vectors: Tensor, lengths: Tensor, in_message: Tensor
) -> Tensor:
    """in_message is (B, T), True on the tokens where a phrase can start or end."""
    ours, theirs = small.body(vectors, lengths), full.body(vectors.bfloat16(), lengths)
    states = (ours.float() - theirs)[real_tokens(lengths, vectors)].square().mean()
    (logits, edges, _), (wanted, wanted_edges, _) = (
        network.heads(each, lengths) for network, each in ((small, ours), (full, theirs))
    )
    chances = wanted.sigmoid()
    by_move = binary_cross_entropy_with_logits(logits, chances, reduction="sum")
    outside = ~in_message[:, :, None, None]
    surprise = -edges.masked_fill(outside, -1e4).log_softmax(dim=1)
    by_phrase = (surprise * wanted_edges.masked_fill(outside, -1e4).softmax(dim=1)).sum(dim=(1, 3))
    has_slot = torch.tensor([moves()[name].has_slot for name in full.move_names])
    phrases = (by_phrase * chances * has_slot).sum()
    loss: Tensor = (by_move + phrases) / len(lengths) + _STATES_WEIGHT * states
    return loss
