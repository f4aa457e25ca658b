"""Linear models over named evidence."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

Episode = Sequence[tuple[Mapping[str, float], bool]]  # rival candidates, and which are right
_RARE, _FEWEST_ROWS = 0.1, 8  # a share of the rows, and a count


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

    def total_loss() -> Tensor:
        odds = ((values - mean) / spread) @ weights[1:] + weights[0]
        among = odds.masked_fill(~real, -1e4).log_softmax(dim=1)
        loss = -among.masked_fill(~right, -1e4).logsumexp(dim=1)[right.any(dim=1)].sum()
        if chances:
            loss += binary_cross_entropy_with_logits(
                odds[real], right[real].double(), reduction="sum"
            )
        return (loss + 3 * weights[1:].square().sum()) / len(episodes)

    _minimise(total_loss, weights)
    slopes = weights[1:] / spread
    fitted = [(weights[0] - slopes @ mean).item() if chances else 0.0, *slopes.tolist()]
    return _named(names, fitted)


def fit_logistic(rows: Sequence[tuple[Mapping[str, float], bool]]) -> dict[str, float]:
    """Weights that give the log-odds of True. Evidence that few rows have stays near zero."""
    counts = Counter(name for evidence, _ in rows for name, value in evidence.items() if value)
    names = [name for name, count in counts.items() if count >= _FEWEST_ROWS]
    column = {name: at for at, name in enumerate(names)}
    cells = [
        (row, column[name], float(value))
        for row, (evidence, _) in enumerate(rows)
        for name, value in evidence.items()
        if name in column
    ]
    in_row, in_column, values = map(torch.tensor, zip(*cells, strict=True))
    truths = torch.tensor([float(truth) for _, truth in rows])
    penalties = torch.tensor([2.0 if counts[n] < _RARE * len(rows) else 0.05 for n in names])
    weights = torch.zeros(len(names) + 1, requires_grad=True)

    def loss() -> Tensor:
        terms = values * weights[1:].index_select(0, in_column)
        odds = torch.zeros(len(rows)).index_add(0, in_row, terms) + weights[0]
        misfit = binary_cross_entropy_with_logits(odds, truths)
        return misfit + (weights[1:].square() * penalties).sum() / len(rows)

    _minimise(loss, weights)
    return _named(names, weights.tolist())


def _minimise(loss: Callable[[], Tensor], weights: Tensor) -> None:
    optimizer = torch.optim.LBFGS([weights], max_iter=400, line_search_fn="strong_wolfe")

    def closure() -> Tensor:
        optimizer.zero_grad()
        (value := loss()).backward()
        return value

    optimizer.step(closure)


def _named(names: Sequence[str], weights: Sequence[float]) -> dict[str, float]:
    return {name: round(weight, 4) for name, weight in zip(["bias", *names], weights, strict=True)}
