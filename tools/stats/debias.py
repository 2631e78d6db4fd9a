"""Correct an effect in estimates with a sample of checked rows.

This is Predict-Then-Debias (Kluger et al., arXiv 2501.18577), on Fisher's z scale:

    effect in the checked values + trust * (effect in all estimates - effect in the checked rows'
    estimates)

Checked rows are weighted by one over their chance of being drawn, so the bracket averages zero
however wrong the estimates are. The variance is a jackknife over all rows. It assumes checked
values that are right, and that clusters inflate it as they do that of the estimates' effect.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import special

from armchair.memory.records import Unmeasurable

from .association import Frame, Levels
from .clusters import allow_for_clusters

FEWEST_CHECKED = 12
_UNIFORM = 0.5  # the share of the probability that ignores the estimates
MOST_TRUST = 1.25
_LARGEST = 0.9995  # keeps a perfect correlation finite on the z scale


@dataclass(frozen=True)
class Debiased:
    before: float
    effect: float
    interval: tuple[float, float]
    p: float
    overstated: bool


def check_weights(frame: Frame, levels: Levels) -> np.ndarray:
    """Each row's share of the probability. Extreme rows, and those off the pattern, get more."""
    pair = np.column_stack(frame.residuals(levels)[:2])
    leverage = np.sqrt(np.abs(np.einsum("ij,ji->i", pair, np.linalg.pinv(pair))))
    return np.asarray(_UNIFORM / len(frame) + (1 - _UNIFORM) * leverage / leverage.sum())


def debias(
    estimates: Frame,
    checked: Frame,
    rows: Sequence[int],
    chances: Sequence[float],
    direction: int,
    levels: Levels = (None, None),
    *,
    borrow: bool = True,
    sharpened: Frame | None = None,
) -> Debiased:
    """`checked` holds the true values of these `rows`. Without `borrow`, they stand alone.

    `sharpened` stands in for the estimates in the bracket. It may have learnt from the checked
    rows only by cross-fitting.
    """
    require_checked(len(rows))
    taken = checked.residuals(levels)[2]
    # The first line of weights has every row, and each further one leaves one out.
    kept = np.vstack([np.ones(len(estimates)), 1 - np.eye(len(estimates))])
    weights = kept[:, rows] / np.asarray(chances)
    true = _weighted_z(checked.terms(levels), weights)

    def in_all_and_in_sample(frame: Frame) -> tuple[np.ndarray, np.ndarray]:
        terms = frame.terms(levels)
        drawn = [(values[list(rows)], ranked) for values, ranked in terms]
        return _weighted_z(terms, kept), _weighted_z(drawn, weights)

    whole, sampled = in_all_and_in_sample(estimates)
    gap = np.subtract(*in_all_and_in_sample(sharpened)) if sharpened else whole - sampled
    spread = np.cov(true[1:], gap[1:])
    trust = -spread[0, 1] / spread[1, 1] if borrow and spread[1, 1] > 1e-15 else 0
    z = true + np.clip(trust, 0, MOST_TRUST) * gap

    freedom: float = len(rows) - 3 - taken
    # A perfect fit has no jackknife spread, though few rows still prove little.
    error = max(_standard_error(z), 0.5 / math.sqrt(len(estimates)))
    allowance = allow_for_clusters(*estimates.residuals(levels)[:2], estimates.clusters)
    error, freedom = error * max(allowance.inflation, 1) ** 0.5, min(freedom, allowance.freedom)
    half = float(special.stdtrit(freedom, 0.975)) * error
    excess = direction * ((whole if borrow else sampled) - z)
    return Debiased(
        before=math.tanh(whole[0]),
        effect=math.tanh(z[0]),
        interval=(math.tanh(z[0] - half), math.tanh(z[0] + half)),
        p=float(special.stdtr(freedom, -direction * z[0] / error)),
        overstated=bool(
            excess[0] > special.stdtrit(freedom, 0.95) * _standard_error(excess) + 1e-9
        ),
    )


def require_checked(count: int) -> None:
    if count < FEWEST_CHECKED:
        raise Unmeasurable(
            f"Only {count} entities were checked in full, and a correction needs {FEWEST_CHECKED}."
        )


def _weighted_z(terms: list[tuple[np.ndarray, bool]], weights: np.ndarray) -> np.ndarray:
    """The partial correlation of the first two terms, for each line of weights."""
    shares = weights / weights.sum(axis=1, keepdims=True)
    scores = np.stack(
        [
            shares @ (np.sign(v - v[:, None]) / 2) if ranked else np.broadcast_to(v, shares.shape)
            for v, ranked in terms
        ],
        axis=2,
    )
    scores = scores - (shares[:, None, :] @ scores)
    spread = (scores * shares[:, :, None]).transpose(0, 2, 1) @ scores
    pair = spread[:, :2, :2]
    if len(terms) > 2:
        pair = pair - spread[:, :2, 2:] @ np.linalg.pinv(spread[:, 2:, 2:]) @ spread[:, 2:, :2]
    scale = np.sqrt(np.maximum(pair[:, 0, 0] * pair[:, 1, 1], 1e-30))
    return np.asarray(np.arctanh(np.clip(pair[:, 0, 1] / scale, -_LARGEST, _LARGEST)))


def _standard_error(replicates: np.ndarray) -> float:
    return math.sqrt((len(replicates) - 2) * float(np.var(replicates[1:])))
