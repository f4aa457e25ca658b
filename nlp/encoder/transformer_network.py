"""The two transformers in torch: one body, with a head for sentence vectors or for tags."""

from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn.functional import gelu, normalize, scaled_dot_product_attention

from nlp.encoder.reading import DANGER_LABELS
from nlp.encoder.transformers import EMBEDDER, LONGEST, TAGGER, WIDTH
from nlp.text.vocabulary import Vocabulary
from nlp.training.export import Graph, export
from nlp.training.layers import real_tokens

_LAYERS, _HEADS = 6, 12
_EXAMPLE = {"words": (torch.randn(2, 3, WIDTH), "BT."), "lengths": (torch.tensor([3, 2]), "B")}


class Layer(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.query_key_value, self.attended = nn.Linear(WIDTH, 3 * WIDTH), nn.Linear(WIDTH, WIDTH)
        self.up, self.down = nn.Linear(WIDTH, 4 * WIDTH), nn.Linear(4 * WIDTH, WIDTH)
        self.attention_norm, self.output_norm = nn.LayerNorm(WIDTH), nn.LayerNorm(WIDTH)

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        """(B, T, W) to the same. mask is (B, T), True on real tokens."""
        rows, steps = states.shape[0], states.shape[1]
        heads = self.query_key_value(states).view(rows, steps, 3 * _HEADS, -1).transpose(1, 2)
        query, key, value = heads.split(_HEADS, dim=1)  # each (B, heads, T, W / heads)
        mixed = scaled_dot_product_attention(query, key, value, mask[:, None, None])
        states = self.attention_norm(states + self.attended(mixed.transpose(1, 2).flatten(2)))
        output: Tensor = self.output_norm(states + self.down(gelu(self.up(states))))
        return output


class Body(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.positions = nn.Parameter(torch.zeros(1, LONGEST, WIDTH))
        self.norm = nn.LayerNorm(WIDTH)
        self.layers = nn.ModuleList(Layer() for _ in range(_LAYERS))

    def forward(self, words: Tensor, lengths: Tensor) -> Tensor:
        """Word vectors (B, T, W) to states (B, T, W). The first state sums up its text."""
        states: Tensor = self.norm(words + self.positions[:, : words.shape[1]])
        mask = real_tokens(lengths, words)
        for layer in self.layers:
            states = layer(states, mask)
        return states


class EmbedderNetwork(nn.Module):
    def __init__(self, table: Tensor) -> None:
        super().__init__()
        self.embedding = nn.Embedding.from_pretrained(table)
        self.body, self.meaning = Body(), nn.Linear(WIDTH, WIDTH)

    def forward(self, words: Tensor, lengths: Tensor) -> Tensor:
        """Word vectors (B, T, W) to unit vectors (B, W)."""
        return normalize(self.meaning(self.body(words, lengths)[:, 0]).float(), dim=1)

    def save(self, path: Path, vocabulary: Vocabulary) -> None:
        export(self, {"read": Graph(self.forward, _EXAMPLE)}, vocabulary, EMBEDDER, {}, path)


class TaggerNetwork(nn.Module):
    def __init__(self, moves: list[str]) -> None:
        super().__init__()
        self.move_names, self.body = moves, Body()
        self.moves = nn.Linear(2 * WIDTH, len(moves))
        self.danger = nn.Linear(2 * WIDTH, len(DANGER_LABELS))
        # Where a phrase starts and ends is mostly the same for all moves, and partly their own.
        self.edges, self.edges_by_move = nn.Linear(WIDTH, 2), nn.Linear(WIDTH, 2 * len(moves))

    def forward(self, words: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Logits of moves (B, M), of their phrases' two ends (B, T, M, 2), and of danger (B, D)."""
        states = self.body(words, lengths)
        mean = (states * real_tokens(lengths, words)[:, :, None]).sum(dim=1) / lengths[:, None]
        summary = torch.cat([states[:, 0], mean], dim=1)
        by_move = self.edges_by_move(states).view(words.shape[0], words.shape[1], -1, 2)
        edges = self.edges(states)[:, :, None] + by_move
        return self.moves(summary).float(), edges.float(), self.danger(summary).float()

    def save(self, path: Path) -> None:
        graphs = {"read": Graph(self.forward, _EXAMPLE)}
        export(self, graphs, None, TAGGER, {"moves": self.move_names}, path)
