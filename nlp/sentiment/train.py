"""Fine-tunes the shipped sentiment model on a user's labelled rows."""

import random
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, dropout

from nlp.encoder.bilstm import Encoder
from nlp.encoder.bilstm_network import SentimentNetwork
from nlp.errors import NlpError
from nlp.models.arrays import padded
from nlp.text.segment import words
from nlp.text.vocabulary import PAD, Vocabulary
from nlp.training.adversary import with_adversary
from nlp.training.batches import Batches
from nlp.training.loop import Plan, train

Rows = Sequence[tuple[str, str]]

_MOST_LABELS = 100
_MOST_NEW_WORDS = 20_000
_LONGEST = 400
_PASSES, _LEAST_STEPS, _SECONDS = 10, 120, 420
_NUDGE = 0.06  # the adversarial step, as a share of the text's length in embedding space


def split_off_dev(rows: Rows) -> tuple[Rows, Rows]:
    """By text, so that a repeated row is never on both sides. Too few rows check themselves."""
    texts = list(dict.fromkeys(text for text, _ in rows))
    if len(texts) < 100:
        return rows, rows
    held = set(random.Random(0).sample(texts, min(2000, max(20, len(texts) // 16))))
    return [row for row in rows if row[0] not in held], [row for row in rows if row[0] in held]


def fine_tune(rows: Rows, dev: Rows, encoder: Encoder, target: Path) -> None:
    labels = _labels(rows, dev)
    cut = [words(text) for text, _ in rows]
    counts = Counter(word for its_words in cut for word in set(its_words))
    frequent = Counter({word: count for word, count in counts.items() if count > 1})
    vocabulary = encoder.vocabulary.grown(frequent, _MOST_NEW_WORDS)
    torch.manual_seed(0)
    network = SentimentNetwork.continued(encoder, vocabulary, labels, dangers=0, dropout=0.3)
    lesson = _Encoded(cut, rows, vocabulary, labels)
    check = _Encoded([words(text) for text, _ in dev], dev, vocabulary, labels)

    def loss_at(step: int) -> Tensor:
        ids, lengths, truths = lesson.batch(step)
        vectors = dropout(network.embedding(ids), 0.2)
        return with_adversary(
            lambda each: cross_entropy(network(each, lengths)[0], truths), vectors, ids, _NUDGE
        )

    def validate() -> float:
        # Unlike log loss, the Brier score stops no run for a few overconfident misses.
        logits, truths = check.logits(network)
        misses = logits.softmax(dim=1) - nn.functional.one_hot(truths, len(labels))
        return float(misses.square().sum(dim=1).mean())

    steps = max(_LEAST_STEPS, _PASSES * len(lesson.batches))
    train(
        network,
        loss_at,
        Plan("Training", steps, 2e-3, _SECONDS, word_rate=10, patience=4),
        validate,
    )
    if dev is not rows:
        network.calibrate(*check.logits(network))
    network.save(target, vocabulary, labels)


def _labels(rows: Rows, dev: Rows) -> list[str]:
    labels = sorted({label for _, label in rows})
    if not 2 <= len(labels) <= _MOST_LABELS:
        raise NlpError(
            f"Training needs 2 to {_MOST_LABELS} different labels, and found {len(labels)}. "
            "Check the label column."
        )
    if strange := {label for _, label in dev} - set(labels):
        raise NlpError(f"The label {min(strange)!r} has no training rows. Add some, or fix it.")
    return labels


class _Encoded:
    def __init__(
        self, cut: list[list[str]], rows: Rows, vocabulary: Vocabulary, labels: list[str]
    ) -> None:
        self._ids = [_ends(vocabulary.encode(its_words)) or [PAD] for its_words in cut]
        self._truths = torch.tensor([labels.index(label) for _, label in rows])
        self.batches = Batches([len(ids) for ids in self._ids], tokens=2000, most_rows=128)

    def batch(self, step: int) -> tuple[Tensor, Tensor, Tensor]:
        rows = self.batches.rows(step)
        ids, lengths = map(torch.from_numpy, padded([self._ids[row] for row in rows]))
        return ids, lengths, self._truths[rows]

    @torch.no_grad()
    def logits(self, network: SentimentNetwork) -> tuple[Tensor, Tensor]:
        batches = [self.batch(step) for step in range(len(self.batches))]
        logits = [network(network.embedding(ids), lengths)[0] for ids, lengths, _ in batches]
        return torch.cat(logits), torch.cat([truths for _, _, truths in batches])


def _ends(ids: list[int]) -> list[int]:
    return ids if len(ids) <= _LONGEST else ids[: _LONGEST // 2] + ids[-_LONGEST // 2 :]
