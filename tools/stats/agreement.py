"""How far two readings of one thing agree."""

from collections.abc import Sequence

import numpy as np
from scipy import stats

from .association import FEWEST_ROWS

Readings = Sequence[float | str | None]

_DRAWS = 4000


def rank_agreement(first: Readings, second: Readings) -> float | None:
    """Spearman's r. None if too few have both, or if either is the same for all."""
    pairs = [pair for pair in zip(first, second, strict=True) if None not in pair]
    sides = list(zip(*pairs, strict=True))
    if len(pairs) < FEWEST_ROWS or any(len(set(side)) == 1 for side in sides):
        return None
    return float(stats.spearmanr(*sides).statistic)


def kappa(first: Readings, second: Readings) -> tuple[float, float, float] | None:
    """Cohen's, and the ends of its 95% interval. None if all the answers are the same.

    The interval is from a Dirichlet posterior for their table, which for yes and no is Jeffreys'.
    The usual standard error is zero when a small sample has no disagreement.
    """
    levels = {level: at for at, level in enumerate(sorted({*first, *second}, key=str))}
    if (size := len(levels)) < 2:
        return None
    cells = [levels[a] * size + levels[b] for a, b in zip(first, second, strict=True)]
    counts = np.bincount(cells, minlength=size**2)
    drawn = np.random.default_rng(0).dirichlet(counts + 2 / size**2, _DRAWS)
    tables = np.vstack([counts / len(cells), drawn]).reshape(-1, size, size)
    chance = (tables.sum(axis=1) * tables.sum(axis=2)).sum(axis=1)
    value, *others = (np.trace(tables, axis1=1, axis2=2) - chance) / (1 - chance)
    low, high = np.quantile(others, [0.025, 0.975])
    return float(value), float(min(low, value)), float(max(high, value))


def precision_and_recall(said: Readings, true: Readings) -> tuple[float | None, float | None]:
    """Of the yeses. Each is None if there was no yes to count it from."""
    both = sum(a == b == 1 for a, b in zip(said, true, strict=True))
    precision, recall = (both / yes if (yes := each.count(1)) else None for each in (said, true))
    return precision, recall
