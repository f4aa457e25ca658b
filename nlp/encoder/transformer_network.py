"""The two transformers in torch: one body, with a head for sentence vectors or for tags."""

from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn.functional import gelu, normalize

from nlp.encoder.reading import DANGER_LABELS
from nlp.encoder.transformers import EMBEDDER, LONGEST, TAGGER, WIDTH
from nlp.text.vocabulary import Vocabulary
from nlp.training.export import Graph, export
from nlp.training.layers import real_tokens

_HEADS = 12
_HEAD_SCALE = (WIDTH // _HEADS) ** -0.5
_IGNORED = -1e4  # added to the attention score of padding
_EXAMPLE = {"words": (torch.randn(2, 3, WIDTH), "BT."), "lengths": (torch.tensor([3, 2]), "B")}


@dataclass(frozen=True, slots=True)
class Size:
    """The default is that of the pretrained model."""

    layers: int = 6
    inner: int = 4 * WIDTH  # the width of each layer's feed-forward part


FULL_SIZE = Size()


class Layer(nn.Module):
    def __init__(self, inner: int) -> None:
        super().__init__()
        self.query_key_value, self.attended = nn.Linear(WIDTH, 3 * WIDTH), nn.Linear(WIDTH, WIDTH)
        self.up, self.down = nn.Linear(WIDTH, inner), nn.Linear(inner, WIDTH)
        self.attention_norm, self.output_norm = nn.LayerNorm(WIDTH), nn.LayerNorm(WIDTH)

    def forward(self, states: Tensor, padding: Tensor) -> Tensor:
        """(B, T, W) to the same. padding (B, 1, 1, T) is added to the attention scores."""
        rows, steps = states.shape[0], states.shape[1]
        heads = self.query_key_value(states).view(rows, steps, 3 * _HEADS, -1).transpose(1, 2)
        query, key, value = heads.split(_HEADS, dim=1)  # each (B, heads, T, W / heads)
        # Written out, since scaled_dot_product_attention exports as three times the operators.
        mixed = (query @ key.transpose(2, 3) * _HEAD_SCALE + padding).softmax(dim=3) @ value
        mixed = mixed.transpose(1, 2).reshape(rows, steps, WIDTH)
        states = self.attention_norm(states + self.attended(mixed))
        output: Tensor = self.output_norm(states + self.down(gelu(self.up(states))))
        return output


class Body(nn.Module):
    def __init__(self, size: Size = FULL_SIZE) -> None:
        super().__init__()
        self.positions = nn.Parameter(torch.zeros(1, LONGEST, WIDTH))
        self.norm = nn.LayerNorm(WIDTH)
        self.layers = nn.ModuleList(Layer(size.inner) for _ in range(size.layers))

    def forward(self, words: Tensor, lengths: Tensor) -> Tensor:
        """Word vectors (B, T, W) to states (B, T, W). The first state sums up its text."""
        states: Tensor = self.norm(words + self.positions[:, : words.shape[1]])
        padding = (~real_tokens(lengths, words))[:, None, None].to(states.dtype) * _IGNORED
        for layer in self.layers:
            states = layer(states, padding)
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
    def __init__(self, moves: list[str], size: Size = FULL_SIZE) -> None:
        super().__init__()
        self.move_names, self.body = moves, Body(size)
        self.moves = nn.Linear(2 * WIDTH, len(moves))
        self.danger = nn.Linear(2 * WIDTH, len(DANGER_LABELS))
        # Where a phrase starts and ends is mostly the same for all moves, and partly their own.
        self.edges, self.edges_by_move = nn.Linear(WIDTH, 2), nn.Linear(WIDTH, 2 * len(moves))

    def forward(self, words: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Logits of moves (B, M), of their phrases' two ends (B, T, M, 2), and of danger (B, D)."""
        return self.heads(self.body(words, lengths), lengths)

    def heads(self, states: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        mean = (states * real_tokens(lengths, states)[:, :, None]).sum(dim=1) / lengths[:, None]
        summary = torch.cat([states[:, 0], mean], dim=1)
        by_move = self.edges_by_move(states).view(states.shape[0], states.shape[1], -1, 2)
        edges = self.edges(states)[:, :, None] + by_move
        return self.moves(summary).float(), edges.float(), self.danger(summary).float()

    def save(self, path: Path) -> None:
        graphs = {"read": Graph(self.forward, _EXAMPLE)}
        export(self, graphs, None, TAGGER, {"moves": self.move_names}, path)
