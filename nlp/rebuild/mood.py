"""Trains the small sentiment model for English, on labels and on the encoder's opinions."""

import random
from collections.abc import Iterator
from pathlib import Path

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from nlp.encoder.bilstm import Encoder
from nlp.models.arrays import padded
from nlp.rebuild.labeller import targets
from nlp.rebuild.reading import LONGEST, REPEATS, joined
from nlp.rebuild.words import open_texts, varied
from nlp.sentiment.network import MoodNetwork
from nlp.text.segment import has_han, words
from nlp.training.batches import Batches
from nlp.training.loop import Plan, train

_PASSES = 9
_LABELS_SHARE = 0.4  # of a labelled line's target; the rest is the encoder's opinion
_SPLICED = (
    250_000  # lines made of two others and rare words, which show the encoder's view of those
)
_ATTENTION_WEIGHT = 0.1  # so that both models stress the same words

Example = tuple[list[int], Tensor | None]  # tokens, and the labeller's probabilities


def rebuild_mood(data: Path, cache: Path, encoder: Encoder, target: Path) -> None:
    examples = [each for each in _examples(data, cache, encoder) if each[0]]
    rows = [ids[:LONGEST] for ids, _ in examples]
    theirs = encoder.run(rows)
    wanted = torch.from_numpy(theirs.probabilities)
    for row, (_, labelled) in enumerate(examples):
        if labelled is not None:
            wanted[row].lerp_(labelled, _LABELS_SHARE)
    network, batches = MoodNetwork(encoder.width), Batches(list(map(len, rows)), tokens=4000)

    def loss_at(step: int) -> Tensor:
        chosen = batches.rows(step).tolist()
        ids, lengths = padded([rows[row] for row in chosen])
        vectors = torch.from_numpy(encoder.folder.embed(ids))
        logits, attention = network(vectors, torch.from_numpy(lengths))
        stressed = [torch.from_numpy(theirs.weights[row]) for row in chosen]
        surprise: Tensor = (
            -torch.nn.utils.rnn.pad_sequence(stressed, True) * (attention + 1e-9).log()
        )
        return cross_entropy(logits, wanted[chosen]) + _ATTENTION_WEIGHT * surprise.sum(1).mean()

    train(network, loss_at, Plan("Learning mood", _PASSES * len(batches), 4e-3))
    network.save(target)


def _examples(data: Path, cache: Path, encoder: Encoder) -> Iterator[Example]:
    chance, vocabulary, typed = random.Random(0), encoder.vocabulary, []
    lines = [line for line in targets(data, cache) if not line.held_out]
    for line in [*lines, *joined(lines)]:
        if not has_han(line.text):
            for ids in varied(line.text, REPEATS.get(line.source, 1), vocabulary, chance):
                typed.append(ids)
                yield ids, line.mood
    for text in open_texts(data):
        if not has_han(text):
            yield vocabulary.encode(words(text)), None
    tokens = [id_ for id_, token in enumerate(vocabulary.tokens) if not has_han(token)]
    for _ in range(_SPLICED):
        first, second = chance.sample(typed, 2)
        ids = first[: chance.randint(0, len(first))] + second[len(second) // 3 :]
        for _ in range(chance.randint(0, 4)):
            ids.insert(chance.randint(0, len(ids)), chance.choice(tokens))
        yield ids, None
