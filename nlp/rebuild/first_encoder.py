"""The encoder's first stage: distils the teacher's sentence vectors into the BiLSTM."""

from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from nlp.encoder.bilstm import LABELS
from nlp.encoder.bilstm_network import SentimentNetwork, Shape
from nlp.models.arrays import padded
from nlp.progress import note
from nlp.rebuild.distillation import WORD_FEATURES, Distillation, Example
from nlp.sentiment.figures import macro_f1
from nlp.text.segment import words
from nlp.training.batches import Batches
from nlp.training.loop import Plan, train


class Student(nn.Module):
    """While it trains, a word's vector is one shared map of the teacher's plus a small part of
    its own, so that words which no sentence uses keep pace with those that are used."""

    def __init__(self, features: Tensor, centres: Tensor, chinese: Tensor) -> None:
        super().__init__()
        self.network = SentimentNetwork(Shape(len(features)), dropout=0.2)
        nn.init.zeros_(self.network.embedding.weight)
        self.features, self.chinese = features, chinese
        self.shared = nn.Linear(WORD_FEATURES, self.network.shape.width, bias=False)
        self.centres = nn.Parameter(centres)

    def embed(self, ids: Tensor) -> Tensor:
        vectors: Tensor = self.shared(self.features[ids]) + self.network.embedding(ids)
        return vectors

    def read(self, rows: list[list[int]]) -> tuple[Tensor, Tensor]:
        ids, lengths = map(torch.from_numpy, padded(rows))
        vectors = nn.functional.dropout(self.embed(ids), 0.1, self.training)
        logits, _, meanings = self.network(vectors, lengths)
        return logits, meanings

    def loss(self, batch: list[Example]) -> Tensor:
        logits, meanings = self.read([example.ids for example in batch])
        weights = torch.tensor([example.mood_weight for example in batch])
        moods = cross_entropy(logits, torch.stack([e.mood for e in batch]), reduction="none")
        wanted = torch.stack([example.meaning for example in batch])
        distance = wanted.norm(dim=1) - (meanings * wanted).sum(dim=1)
        intents = torch.tensor([example.intent for example in batch])
        known = intents >= 0
        closeness = meanings[known] @ nn.functional.normalize(self.centres, dim=1).T
        # The same intent in the other language is no wrong answer.
        other = self.chinese != self.chinese[intents[known], None]
        told_apart = cross_entropy(
            closeness.float().masked_fill(other, -1) * 20, intents[known], reduction="sum"
        )
        total: Tensor = (moods * weights).sum() + 12 * distance.sum() + 0.8 * told_apart
        return total / len(batch)


def distil_encoder(data: Path, cache: Path, target: Path, passes: float = 7) -> None:
    material = Distillation(data, cache)
    examples, vocabulary = material.examples(), material.vocabulary
    chinese = torch.tensor([group.language == "zh" for group in material.groups])
    student = Student(material.word_features(), material.centres, chinese)
    batches = Batches([len(example.ids) for example in examples], tokens=2500)
    plan = Plan("Distilling", int(passes * len(batches)), 6e-3, decay=0.05)
    train(student, lambda step: student.loss([examples[row] for row in batches.rows(step)]), plan)
    with torch.no_grad():
        rows = [vocabulary.encode(words(line.text)) for line in material.held_out]
        logits = torch.cat([student.read(rows[i : i + 256])[0] for i in range(0, len(rows), 256)])
        labels = torch.tensor([LABELS.index(line.moods[0]) for line in material.held_out])
        student.network.calibrate(logits, labels)
        student.network.embedding.weight.copy_(student.embed(torch.arange(len(vocabulary))))
    for source in dict.fromkeys(line.source for line in material.held_out):
        chosen = torch.tensor([line.source == source for line in material.held_out])
        score = macro_f1(labels[chosen].tolist(), logits[chosen].argmax(dim=1).tolist())
        note(f"Held-out {source}: macro-F1 {score:.1%}")
    student.network.save(target, vocabulary, LABELS)
