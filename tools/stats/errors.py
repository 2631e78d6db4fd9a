"""The structure of a model's errors: whether it knows when it is wrong, and whether they spread."""

import math
from collections.abc import Sequence

import numpy as np
from scipy import stats

_BINS = 5
_FEWEST_ROWS = 10


def calibration_error(confidence: Sequence[float], right: Sequence[bool]) -> float | None:
    """The mean gap between stated confidence and the share that is right, within five bins."""
    if not confidence:
        return None
    sure = np.asarray(confidence)
    bins = np.minimum((sure * _BINS).astype(int), _BINS - 1)
    return float(np.abs(np.bincount(bins, weights=sure - np.asarray(right))).sum() / len(sure))


def error_correlation(estimates: np.ndarray, truths: np.ndarray) -> tuple[float, int] | None:
    """How two columns' estimates go together beyond what both true columns explain.

    Both arrays are (rows, 2), with NaN for a missing value. This is the part of a correlation that
    is only in the model. Returns it with its degrees of freedom.
    """
    complete = ~np.isnan(np.hstack([estimates, truths])).any(axis=1)
    if complete.sum() < _FEWEST_ROWS:
        return None
    ranked, true = (stats.rankdata(columns[complete], axis=0) for columns in (estimates, truths))
    design = np.column_stack([np.ones(len(true)), true])
    fit, _, rank, _ = np.linalg.lstsq(design, ranked)
    residuals = ranked - design @ fit
    if (residuals.std(axis=0) < 1e-9).any():
        return None
    return float(np.corrcoef(residuals.T)[0, 1]), len(true) - int(rank)


def shared_error(pairs: Sequence[tuple[float, int]]) -> float | None:
    """The typical size of those correlations, less what chance alone gives with so few rows."""
    if not pairs:
        return None
    excess = [(r**2 - 1 / freedom) / (1 - 1 / freedom) for r, freedom in pairs]
    return math.sqrt(max(float(np.mean(excess)), 0))
