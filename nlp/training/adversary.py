from collections.abc import Callable

import torch
from torch import Tensor

from nlp.text.vocabulary import PAD


def with_adversary(
    loss_of: Callable[[Tensor], Tensor], vectors: Tensor, ids: Tensor, share: float
) -> Tensor:
    """The loss on word vectors (B, T, E), plus that after their most misleading small change.

    It generalises better. The change is share of each text's length in embedding space.
    """
    loss = loss_of(vectors)
    (slope,) = torch.autograd.grad(loss, vectors, retain_graph=True)
    size = share * (vectors.detach() * (ids != PAD)[:, :, None]).norm(dim=(1, 2), keepdim=True)
    nudge = size * slope / (slope.norm(dim=(1, 2), keepdim=True) + 1e-12)
    return loss + loss_of(vectors + nudge)
