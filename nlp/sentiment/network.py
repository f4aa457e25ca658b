"""Sentiment in English: a small BiLSTM with attention, over the encoder's word vectors."""

from pathlib import Path

import torch
from torch import Tensor, nn

from nlp.encoder.bilstm import KIND, LABELS
from nlp.training.export import Graph, export
from nlp.training.layers import BiLstm, attend, real_tokens

_NARROW, _HIDDEN, _KEYS = 104, 64, 32


class MoodNetwork(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.narrow = nn.Linear(width, _NARROW)
        self.lstm = BiLstm(2 * _NARROW, _HIDDEN)
        self.keys, self.query = nn.Linear(2 * _HIDDEN, _KEYS), nn.Linear(_KEYS, 2, bias=False)
        self.classifier = nn.Linear(2 * _HIDDEN, len(LABELS))

    def forward(self, words: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor]:
        """Word vectors (B, T, E) to logits (B, L) and the attention on each token (B, T)."""
        rows, steps = words.shape[0], words.shape[1]
        mask = real_tokens(lengths, words)
        narrow = nn.functional.pad(self.narrow(words) * mask[:, :, None], (0, 0, 0, steps % 2))
        # Two tokens a step, since a step of so small an LSTM costs mostly overhead.
        states = self.lstm(narrow.view(rows, -1, 2 * _NARROW), (lengths + 1) // 2)
        scores = self.query(self.keys(states).tanh()).view(rows, 1, -1)[:, :, :steps]
        weights = attend(scores, mask)  # (B, 1, T)
        by_step = nn.functional.pad(weights, (0, steps % 2)).view(rows, 1, -1, 2).sum(dim=3)
        return self.classifier((by_step @ states)[:, 0]).float(), weights[:, 0]

    def save(self, path: Path) -> None:
        inputs = {
            "words": (torch.randn(2, 3, self.narrow.in_features), "BT."),
            "lengths": (torch.tensor([3, 2]), "B"),
        }
        export(self, {"read": Graph(self.forward, inputs)}, None, KIND, {"labels": LABELS}, path)
