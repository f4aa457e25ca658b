"""Linear models over named evidence."""

from collections import Counter
from collections.abc import Mapping, Sequence

import torch
from torch import Tensor

Episode = Sequence[tuple[Mapping[str, float], bool]]  # rival candidates, and which are right


def fit_linear(
    episodes: Sequence[Episode], chances: bool, without: Sequence[str] = ()
) -> dict[str, float]:
    """Weights that put the right candidate first and, with chances, give its log-odds."""
    episodes = [episode for episode in episodes if episode]
    # Evidence that few episodes have, such as an English line's in a Chinese corpus, is left out.
    counts = Counter(name for episode in episodes for name in episode[0][0])
    names = [name for name, n in counts.items() if 2 * n > len(episodes) and name not in without]

    def pad(rows: list[list[list[float]]]) -> Tensor:
        return torch.nn.utils.rnn.pad_sequence([torch.tensor(row).double() for row in rows], True)

    values = pad(
        [[[float(e.get(name, 0)) for name in names] for e, _ in episode] for episode in episodes]
    )
    real, right = (
        pad([[[1.0, is_right] for _, is_right in each] for each in episodes]).bool().unbind(2)
    )
    # Centred, or evidence that never varies in these episodes would stand in for the bias.
    mean, spread = values[real].mean(dim=0), values[real].std(dim=0).clamp(min=1e-3)
    weights = torch.zeros(len(names) + 1, dtype=torch.double, requires_grad=True)
    optimizer = torch.optim.LBFGS([weights], max_iter=200, line_search_fn="strong_wolfe")

    def closure() -> Tensor:
        optimizer.zero_grad()
        odds = ((values - mean) / spread) @ weights[1:] + weights[0]
        among = odds.masked_fill(~real, -1e4).log_softmax(dim=1)
        loss = -among.masked_fill(~right, -1e4).logsumexp(dim=1)[right.any(dim=1)].sum()
        if chances:
            loss += torch.nn.functional.binary_cross_entropy_with_logits(
                odds[real], right[real].double(), reduction="sum"
            )
        loss = (loss + 3 * weights[1:].square().sum()) / len(episodes)
        loss.backward()
        return loss

    optimizer.step(closure)
    slopes = weights[1:] / spread
    fitted = [(weights[0] - slopes @ mean).item() if chances else 0.0, *slopes.tolist()]
    return {name: round(weight, 4) for name, weight in zip(["bias", *names], fitted, strict=True)}
