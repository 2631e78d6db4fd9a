"""An effect in the outcome's own units: the upper side of the exposure against the lower."""

import math

import numpy as np
from statsmodels.stats.proportion import confint_proportions_2indep
from statsmodels.stats.weightstats import CompareMeans

from armchair.memory.records import Contrast, Kind

Z_95 = 1.959963984540054
_MOST_PER_SIDE = 2000  # the shift looks at every pair, so larger sides are subsampled


def contrast(x: np.ndarray, y: np.ndarray, x_two_valued: bool, y_kind: Kind) -> Contrast | None:
    split = 0.5 if x_two_valued else most_even_split(x)
    upper, lower = y[x > split], y[x <= split]
    if min(len(upper), len(lower)) < 2:
        return None
    measure = {"number": "shift", "ordinal": "mean"}.get(y_kind, "share")
    difference, low, high = {"shift": _shift, "mean": _mean, "share": _share}[measure](upper, lower)
    return Contrast(
        measure=measure,
        difference=difference,
        interval=(low, high),
        split=None if x_two_valued else split,
        sizes=(len(upper), len(lower)),
    )


def most_even_split(x: np.ndarray) -> float:
    values, counts = np.unique(x, return_counts=True)
    return float(values[np.argmin(np.abs(counts.cumsum()[:-1] - len(x) / 2))])


def _shift(upper: np.ndarray, lower: np.ndarray) -> tuple[float, float, float]:
    """Hodges and Lehmann's median of all differences, with its distribution-free interval."""
    rng = np.random.default_rng(0)
    upper, lower = (rng.permutation(side)[:_MOST_PER_SIDE] for side in (upper, lower))
    differences = np.sort(np.subtract.outer(upper, lower), axis=None)
    spread = math.sqrt(differences.size * (len(upper) + len(lower) + 1) / 12)
    edge = max(math.floor(differences.size / 2 - Z_95 * spread) - 1, 0)
    return float(np.median(differences)), float(differences[edge]), float(differences[-1 - edge])


def _mean(upper: np.ndarray, lower: np.ndarray) -> tuple[float, float, float]:
    """Welch's interval. A rating is bounded, so its mean cannot be dragged far."""
    difference = float(upper.mean() - lower.mean())
    if np.ptp(upper) == np.ptp(lower) == 0:
        return difference, difference, difference
    low, high = CompareMeans.from_data(upper, lower).tconfint_diff(usevar="unequal")
    return difference, float(low), float(high)


def _share(upper: np.ndarray, lower: np.ndarray) -> tuple[float, float, float]:
    """Newcombe's interval, on the answers rather than their probabilities."""
    yes_upper, yes_lower = int((upper > 0.5).sum()), int((lower > 0.5).sum())
    low, high = confint_proportions_2indep(yes_upper, len(upper), yes_lower, len(lower), "newcomb")
    return yes_upper / len(upper) - yes_lower / len(lower), float(low), float(high)
