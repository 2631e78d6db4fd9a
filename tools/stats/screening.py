"""Quick, rough looks at many columns at once. They only choose what to test, and prove nothing."""

from collections.abc import Sequence

import numpy as np
from scipy import stats

_FEWEST_ON_A_SIDE = 12
_COLLINEAR = 0.85  # a third column this close to one of a pair is too like it to explain it


def standardised(values: np.ndarray) -> np.ndarray:
    """Ranks with mean 0 and variance 1. A missing value is 0, which shrinks an effect a little."""
    ranks = stats.rankdata(values, nan_policy="omit")
    known = ~np.isnan(ranks)
    centred = np.where(known, ranks - (ranks[known].mean() if known.any() else 0), 0)
    return np.asarray(centred / (centred.std() or 1))


def best_explanation(
    r: np.ndarray, x: int, y: int, barred: Sequence[int] = ()
) -> tuple[int | None, float]:
    """The third column that takes most from a pair's correlation, and the correlation left."""
    usable = np.maximum(np.abs(r[x]), np.abs(r[y])) < _COLLINEAR
    usable[list(barred)] = False
    if not usable.any():
        return None, float(r[x, y])
    scale = np.sqrt(np.maximum((1 - r[x] ** 2) * (1 - r[y] ** 2), 1e-9))
    left = np.where(usable, np.sign(r[x, y]) * (r[x, y] - r[x] * r[y]) / scale, np.inf)
    third = int(np.argmin(left))
    return third, float(np.sign(r[x, y]) * max(left[third], 0))


def correlation_gap(x: np.ndarray, y: np.ndarray, mask: np.ndarray) -> float:
    """The z of their correlation inside the mask, less that outside. 0 if a side is too small."""
    sizes = int(mask.sum()), int((~mask).sum())
    if min(sizes) < _FEWEST_ON_A_SIDE:
        return 0.0
    inside, outside = (_fisher_z(x[side], y[side]) for side in (mask, ~mask))
    return float((inside - outside) / np.sqrt(sum(1 / (size - 3) for size in sizes)))


def _fisher_z(x: np.ndarray, y: np.ndarray) -> float:
    a, b = x - x.mean(), y - y.mean()
    r = a @ b / np.sqrt(max((a @ a) * (b @ b), 1e-12))
    return float(np.arctanh(np.clip(r, -0.999, 0.999)))
