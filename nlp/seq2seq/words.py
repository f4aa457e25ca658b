"""First vectors for the seq2seq's words."""

from collections.abc import Sequence

import torch
from torch import Tensor

from nlp.sentiment.encoder import Encoder

SPREAD = 0.4


def known_vectors(tokens: Sequence[str], encoder: Encoder, width: int) -> Tensor:
    """From what the sentence encoder makes of each token alone."""
    meanings = torch.from_numpy(encoder.read([[token] for token in tokens]).vectors[:, :width])
    vectors = torch.nn.functional.pad(meanings, (0, width - meanings.shape[1]))
    # The noise tells apart tokens that the encoder takes for the same.
    return (vectors / vectors.std() + torch.randn_like(vectors) / 4) * SPREAD
