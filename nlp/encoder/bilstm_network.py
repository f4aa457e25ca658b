"""The BiLSTM with attention. Its queries read mood, meaning and danger."""

from dataclasses import asdict, dataclass, replace
from pathlib import Path

import torch
from torch import Tensor, nn

from nlp.encoder.bilstm import KIND, Encoder
from nlp.models.folder import ModelFolder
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
    dangers: int = 0  # a model trained on an admin's labels reads none


class SentimentNetwork(nn.Module):
    def __init__(self, shape: Shape, dropout: float = 0.0) -> None:
        super().__init__()
        self.shape = shape
        states = 2 * shape.hidden
        self.embedding = nn.Embedding(shape.words, shape.width, sparse=True)
        self.lstm = BiLstm(shape.width, shape.hidden)
        self.keys = nn.Linear(states, max(4, states // 4))
        self.queries = nn.Linear(max(4, states // 4), 3 if shape.dangers else 2, bias=False)
        self.classifier = nn.Linear(states, shape.labels)
        self.meaning = nn.Linear(states + shape.width, shape.width)
        if shape.dangers:
            self.danger = nn.Linear(2 * states, shape.dangers)
        self.dropout = nn.Dropout(dropout)

    def forward(self, words: Tensor, lengths: Tensor) -> tuple[Tensor, ...]:
        """Word vectors (B, T, E) to logits (B, L), mood weights (B, T), unit vectors (B, E) and,
        if the shape has them, danger logits (B, D)."""
        states, mask = self.lstm(words, lengths), real_tokens(lengths, words)
        scores = self.queries(self.keys(states).tanh()).transpose(1, 2)  # (B, queries, T)
        weights = attend(scores, mask)
        pooled = weights @ states  # (B, queries, 2H)
        logits = self.classifier(self.dropout(pooled[:, 0]))
        # The words' own vectors carry rare words that the LSTM never met in training.
        meaning = self.meaning(torch.cat([pooled[:, 1], (weights @ words)[:, 1]], dim=1))
        outputs = logits.float(), weights[:, 0], nn.functional.normalize(meaning.float(), dim=1)
        if not self.shape.dangers:
            return outputs
        # One alarming clause counts in full, however much else the text says.
        strongest = states.masked_fill(~mask[:, :, None], -1).amax(dim=1)
        evidence = self.dropout(torch.cat([pooled[:, 2], strongest], dim=1))
        return *outputs, self.danger(evidence).float()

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

    @classmethod
    def continued(
        cls, old: Encoder, vocabulary: Vocabulary, labels: list[str], dangers: int, dropout: float
    ) -> "SentimentNetwork":
        """old's network. A new word starts as the mean of its pieces, and a new label at zero."""
        source = cls.load(old.folder)
        shape = replace(source.shape, words=len(vocabulary), labels=len(labels), dangers=dangers)
        network, state = cls(shape, dropout), source.state_dict()
        table = state["embedding.weight"]
        new = [list(old.vocabulary.pieces(token)) for token in vocabulary.tokens[len(table) :]]
        state["embedding.weight"] = torch.cat(
            [table, *(table[ids].mean(dim=0)[None] for ids in new)]
        )
        same = torch.tensor([[float(a == b) for b in old.labels] for a in labels])
        for name in ("classifier.weight", "classifier.bias"):
            state[name] = same @ state[name]
        # A new query for danger starts as the one for mood.
        state["queries.weight"] = state["queries.weight"][[0, 1, 0] if dangers else [0, 1]]
        network.load_state_dict({k: state.get(k, v) for k, v in network.state_dict().items()})
        return network

    @torch.no_grad()
    def calibrate(self, logits: Tensor, labels: Tensor) -> None:
        """Fold in the temperature that makes held-out probabilities fit best."""
        temperatures = torch.logspace(-0.3, 0.6, 46)
        losses = [nn.functional.cross_entropy(logits / t, labels) for t in temperatures]
        for parameter in self.classifier.parameters():
            parameter.div_(temperatures[torch.stack(losses).argmin()])
