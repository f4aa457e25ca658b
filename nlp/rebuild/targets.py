"""What the encoder is to learn: the teacher's vectors, turned into meanings and moods."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor, nn

from nlp.encoder.bilstm import LABELS
from nlp.rebuild.labels import Labelled
from nlp.rebuild.teacher import WIDTH

# How often a line counts. Chinese lines and posts are few.
_REPEATS = {"zh_brighter": 2, "zh_posts": 5, "zh_chat": 4, "en_posts": 5, "en_chat": 3}


def repeats(line: Labelled) -> int:
    return _REPEATS.get(line.source, 1)


def principal_axes(vectors: Tensor, count: int) -> Tensor:
    centred = vectors - vectors.mean(dim=0)
    axes: Tensor = torch.linalg.eigh(centred.T @ centred).eigenvectors.flip(1)[:, :count]
    return axes


def meaning_map(
    groups: Sequence[Tensor], sample: Tensor, width: int, shrink: float = 1.5
) -> Callable[[Tensor], Tensor]:
    """From the teacher's vectors to short ones in which phrasings of one intent lie closer.

    Directions in which phrasings of one intent differ are scaled down before the rest is cut.
    """
    mean, spread = sample.mean(dim=0), sample.std(dim=0)

    def standard(vectors: Tensor) -> Tensor:
        return nn.functional.normalize((vectors - mean) / spread, dim=1)

    within = torch.cat([(rows := standard(group)) - rows.mean(dim=0) for group in groups])
    values, directions = torch.linalg.eigh(within.T @ within)
    whiten = directions * (values + shrink * values.mean()).rsqrt()
    centres = torch.stack([standard(group).mean(dim=0) for group in groups]) @ whiten
    # The intents' centres count as much as all other text together.
    weight = (len(sample) / len(centres)) ** 0.5
    axes = whiten @ principal_axes(torch.cat([standard(sample) @ whiten, centres * weight]), width)
    return lambda vectors: nn.functional.normalize(standard(vectors) @ axes, dim=1)


def mood_head(lines: Sequence[Labelled], vectors: Tensor) -> Callable[[Tensor], Tensor]:
    """From the teacher's vectors to label probabilities."""
    mean, spread = vectors.mean(dim=0), vectors.std(dim=0)
    head = nn.Sequential(
        nn.Dropout(0.3), nn.Linear(2 * WIDTH, 512), nn.GELU(), nn.Dropout(0.3), nn.Linear(512, 3)
    )
    labels = torch.tensor([LABELS.index(line.moods[0]) for line in lines])
    rows = torch.tensor(np.repeat(np.arange(len(lines)), list(map(repeats, lines))))
    batches = [b for _ in range(6) for b in rows[torch.randperm(len(rows))].split(256)]
    optimizer = torch.optim.AdamW(head.parameters(), weight_decay=0.1, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 1e-3, total_steps=len(batches))
    for batch in batches:
        logits = head((vectors[batch] - mean) / spread)
        nn.functional.cross_entropy(logits, labels[batch]).backward()
        optimizer.step()
        optimizer.zero_grad()
        schedule.step()
    head.eval().requires_grad_(False)
    return lambda new: head((new - mean) / spread).softmax(dim=1)
