"""The BiLSTM with attention. One query reads mood, and a second one reads meaning."""

from dataclasses import asdict, dataclass
from pathlib import Path

import torch
from torch import Tensor, nn

from nlp.models.folder import ModelFolder
from nlp.sentiment.encoder import KIND
from nlp.text.vocabulary import Vocabulary
from nlp.training.export import Graph, export
from nlp.training.layers import BiLstm, attend, real_tokens
from nlp.training.restore import restore


@dataclass(frozen=True, slots=True)
class Shape:
    words: int
    labels: int = 3
    width: int = 192
    hidden: int = 128


class SentimentNetwork(nn.Module):
    def __init__(self, shape: Shape, dropout: float = 0.0) -> None:
        super().__init__()
        self.shape = shape
        states = 2 * shape.hidden
        self.embedding = nn.Embedding(shape.words, shape.width, sparse=True)
        self.lstm = BiLstm(shape.width, shape.hidden)
        self.keys = nn.Linear(states, max(4, states // 4))
        self.queries = nn.Linear(max(4, states // 4), 2, bias=False)
        self.classifier = nn.Linear(states, shape.labels)
        self.meaning = nn.Linear(states + shape.width, shape.width)
        self.dropout = nn.Dropout(dropout)

    def forward(self, words: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Word vectors (B, T, E) to logits (B, L), mood weights (B, T) and unit vectors (B, E)."""
        states = self.lstm(words, lengths)
        scores = self.queries(self.keys(states).tanh()).transpose(1, 2)  # (B, 2, T)
        weights = attend(scores, real_tokens(lengths, words))
        pooled = weights @ states  # (B, 2, 2H)
        logits = self.classifier(self.dropout(pooled[:, 0]))
        # The words' own vectors carry rare words that the LSTM never met in training.
        meaning = self.meaning(torch.cat([pooled[:, 1], (weights @ words)[:, 1]], dim=1))
        return logits.float(), weights[:, 0], nn.functional.normalize(meaning.float(), dim=1)

    def save(self, path: Path, vocabulary: Vocabulary, labels: list[str]) -> None:
        inputs = {
            "words": (torch.randn(2, 3, self.shape.width), "BT."),
            "lengths": (torch.tensor([3, 2]), "B"),
        }
        settings = {"shape": asdict(self.shape), "labels": labels}
        export(self, {"read": Graph(self.forward, inputs)}, vocabulary, KIND, settings, path)

    @classmethod
    def load(cls, folder: ModelFolder, dropout: float = 0.0) -> "SentimentNetwork":
        network = cls(Shape(**folder.settings["shape"]), dropout)
        restore(network, folder)
        return network

    @torch.no_grad()
    def calibrate(self, logits: Tensor, labels: Tensor) -> None:
        """Fold in the temperature that makes held-out probabilities fit best."""
        temperatures = torch.logspace(-0.3, 0.6, 46)
        losses = [nn.functional.cross_entropy(logits / t, labels) for t in temperatures]
        for parameter in self.classifier.parameters():
            parameter.div_(temperatures[torch.stack(losses).argmin()])
