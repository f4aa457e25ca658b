"""Layers that both networks use."""

import torch
from torch import Tensor, nn

_MANY_ROWS = 512


class BiLstm(nn.Module):
    """Two one-way LSTMs. Unlike packed sequences, they run on the CPU's fast kernel."""

    def __init__(self, width: int, hidden: int) -> None:
        super().__init__()
        self.onward = nn.LSTM(width, hidden, batch_first=True)
        self.backward = nn.LSTM(width, hidden, batch_first=True)

    def forward(self, words: Tensor, lengths: Tensor) -> Tensor:
        """(B, T, E) to (B, T, 2H). Each row is flipped within its length, so padding comes last."""
        rows, steps = words.shape[0], words.shape[1]
        positions = torch.arange(steps, device=words.device)
        starts = torch.arange(rows, device=words.device)[:, None] * steps
        flipped = ((lengths[:, None] - 1 - positions).clamp(min=0) + starts).flatten()

        def flip(values: Tensor) -> Tensor:
            return values.flatten(0, 1).index_select(0, flipped).view(rows, steps, -1)

        return torch.cat([self.onward(words)[0], flip(self.backward(flip(words))[0])], dim=2)


class RoundedLinear(nn.Linear):
    """In training, it pads its rows to a round number.

    For bfloat16, torch compiles a kernel for each new shape, which takes as long as the product.
    """

    def forward(self, input: Tensor) -> Tensor:
        if not (self.training and torch.is_autocast_enabled("cpu")):
            return super().forward(input)
        rows = input.flatten(0, -2)
        step = _MANY_ROWS // 4 if len(rows) > _MANY_ROWS else _MANY_ROWS // 16
        padded = nn.functional.pad(rows.bfloat16(), (0, 0, 0, -len(rows) % step))
        return super().forward(padded)[: len(rows)].view(*input.shape[:-1], -1)


def real_tokens(lengths: Tensor, like: Tensor) -> Tensor:
    """The mask (B, T) for like (B, T, ...), True on real tokens."""
    return torch.arange(like.shape[1], device=lengths.device) < lengths[:, None]


def attend(scores: Tensor, mask: Tensor) -> Tensor:
    """Weights (B, Q, T) from scores (B, Q, T). mask is (B, T), True on real tokens."""
    return scores.float().masked_fill(~mask[:, None], -1e9).softmax(dim=2)
