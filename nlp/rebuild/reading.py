"""The encoder's second stage: it learns mood and danger, and keeps its vectors."""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy, dropout

from nlp.encoder.bilstm import LABELS, Encoder
from nlp.encoder.bilstm_network import SentimentNetwork
from nlp.encoder.reading import DANGER_LABELS
from nlp.models.arrays import padded
from nlp.progress import note
from nlp.rebuild.labeller import Target, targets
from nlp.rebuild.words import is_readable, varied
from nlp.sentiment.figures import macro_f1
from nlp.text.segment import has_han, words
from nlp.text.vocabulary import Vocabulary
from nlp.training.adversary import with_adversary
from nlp.training.batches import Batches
from nlp.training.loop import Plan, train

_NEW_WORDS, LONGEST = 3_000, 72
_PASSES = 5
# How many typings of a line there are in a pass, where that is not one.
REPEATS = {
    **{"zh_brighter": 2, "zh_posts": 4, "zh_chat": 3, "en_posts": 4, "en_chat": 3},
    **{"zh_danger": 4, "en_danger": 4, "zh_psysuicide": 5, "en_goemotions.train": 2},
}
_JOINED = 12_000  # lines run together, of each of two kinds
_MEANING_WEIGHT = 6.0
_NUDGE = 0.04  # the adversarial step, as a share of the text's length in embedding space


@dataclass(frozen=True, slots=True)
class _Example:
    ids: list[int]
    target: Target
    meaning: Tensor  # what the first stage made of it


def teach_reading(data: Path, cache: Path, first_stage: Path, target: Path) -> None:
    first, every = Encoder(first_stage), targets(data, cache)
    lines = [line for line in every if not line.held_out]
    written = (line.text for line in lines if line.source.endswith(("danger", "chat")))
    counts = Counter(word for text in written for word in words(text) if is_readable(word))
    often = Counter({word: count for word, count in counts.items() if count > 1})
    vocabulary = first.vocabulary.grown(often, _NEW_WORDS)
    network = SentimentNetwork.continued(first, vocabulary, LABELS, len(DANGER_LABELS), 0.2)
    examples = list(_examples([*lines, *joined(lines)], vocabulary, first))
    batches = Batches([len(example.ids) for example in examples], tokens=2500)

    def loss_at(step: int) -> Tensor:
        batch = [examples[row] for row in batches.rows(step)]
        ids, lengths = map(torch.from_numpy, padded([example.ids for example in batch]))
        vectors = dropout(network.embedding(ids), 0.1)
        return with_adversary(
            lambda each: _loss(network(each, lengths), batch), vectors, ids, _NUDGE
        )

    steps = int(_PASSES * len(batches))
    train(network, loss_at, Plan("Learning mood and danger", steps, 2e-3, word_rate=3, decay=0.05))
    network.save(target, vocabulary, LABELS)
    _report(Encoder(target), [line for line in every if line.held_out])


def _loss(outputs: Sequence[Tensor], batch: Sequence[_Example]) -> Tensor:
    logits, _, meanings, dangers = outputs
    mood = cross_entropy(logits, torch.stack([e.target.mood for e in batch]))
    danger = cross_entropy(dangers, torch.stack([e.target.danger for e in batch]))
    distance = 1 - (meanings * torch.stack([e.meaning for e in batch])).sum(dim=1).mean()
    return mood + danger + _MEANING_WEIGHT * distance


def _examples(
    lines: Sequence[Target], vocabulary: Vocabulary, first: Encoder
) -> Iterator[_Example]:
    chance = random.Random(0)
    meanings = first.run([first.vocabulary.encode(words(t.text))[:LONGEST] for t in lines]).vectors
    for line, meaning in zip(lines, torch.from_numpy(meanings), strict=True):
        for ids in varied(line.text, REPEATS.get(line.source, 1), vocabulary, chance):
            if ids:
                yield _Example(ids[:LONGEST], line, meaning)


def joined(lines: Sequence[Target]) -> Iterator[Target]:
    """Real messages ramble: one feeling, or one cry for help, among plain talk."""
    chance, neutral = random.Random(0), LABELS.index("neutral")
    plain = [t for t in lines if t.mood[neutral] > 0.7 and t.danger[0] > 0.95 and len(t.text) < 70]
    fillers = {zh: [t.text for t in plain if has_han(t.text) == zh] for zh in (True, False)}
    for sources in (("zh_posts", "zh_chat"), ("zh_danger", "en_danger")):
        for line in chance.choices([t for t in lines if t.source in sources], k=_JOINED):
            chinese = has_han(line.text)
            parts = [line.text, *chance.sample(fillers[chinese], chance.randint(1, 2))]
            chance.shuffle(parts)
            gap = chance.choice([",", "。", " "] if chinese else [". ", ", ", " "])
            yield replace(line, text=gap.join(parts), source="joined")


def _report(encoder: Encoder, held_out: Sequence[Target]) -> None:
    for source in dict.fromkeys(line.source for line in held_out):
        lines = [line for line in held_out if line.source == source]
        outputs = encoder.run_on_words([words(line.text) for line in lines])
        is_danger = source.endswith("danger")
        truths = [int((line.danger if is_danger else line.mood).argmax()) for line in lines]
        guesses = (outputs.dangers if is_danger else outputs.probabilities).argmax(axis=1)
        note(f"Held-out {source}: macro-F1 {macro_f1(truths, guesses.tolist()):.1%}")
