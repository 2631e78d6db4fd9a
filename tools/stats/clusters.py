"""What rows are worth when they come in groups, such as the speeches of one speaker."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

_LEAST_INFLATION = 0.1


@dataclass(frozen=True)
class Allowance:
    inflation: float = 1.0  # of a variance; below 1 where a group's rows are compared, as in pairs
    freedom: float = np.inf  # the most degrees that the groups leave


def allow_for_clusters(x: np.ndarray, y: np.ndarray, clusters: Sequence[object]) -> Allowance:
    """For the correlation of two centred columns.

    The inflation is its cluster-robust variance over its robust one. The robust variance alone is
    far too small for a rare trait and a lopsided outcome, and in the ratio that cancels. A trait
    that few groups have leaves few degrees of freedom, however many rows they hold.
    """
    _, codes, sizes = np.unique(np.asarray(clusters), return_inverse=True, return_counts=True)
    if len(sizes) in (0, len(x)) or not (x.any() and y.any()):
        return Allowance()
    a, b = x / x.std(), y / y.std()
    influence = a * b - (a @ b / len(a)) * (a**2 + b**2) / 2
    weights = np.bincount(codes, a**2) + np.bincount(codes, a) ** 2
    freedom = max(float(weights.sum() ** 2 / (weights**2).sum()) - 1, 1)
    ratio = (np.bincount(codes, influence) ** 2).sum() / max((influence**2).sum(), 1e-12)
    return Allowance(max(float(ratio) * (1 + 1 / freedom), _LEAST_INFLATION), freedom)
