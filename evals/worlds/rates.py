"""Rates over seeds, with intervals."""

from collections.abc import Sequence

import numpy as np

from armchair.memory.records import Record

from .scoring import Tally

_RESAMPLES = 2000


class Rate(Record):
    value: float
    interval: tuple[float, float]  # 95%, by resampling the seeds
    of: float  # the denominator


def ratio(tallies: Sequence[Tally], above: str, *below: str) -> Rate | None:
    """The sum of one count over the sum of others."""
    return _resampled([(t[above], sum(t[name] for name in below)) for t in tallies])


def false_discovery_rate(tallies: Sequence[Tally], grade: str) -> Rate | None:
    """The mean over runs of the share that is false, which is what the budget controls."""
    counts = [(t[f"{grade} false"], t[f"{grade} real"]) for t in tallies]
    rate = _resampled([(false / max(false + real, 1), 1) for false, real in counts])
    total = sum(map(sum, counts))
    return rate.but(of=total) if rate and total else None


def _resampled(pairs: Sequence[tuple[float, float]]) -> Rate | None:
    counts = np.array(pairs, dtype=float)
    if not counts[:, 1].sum():
        return None
    sums = counts[
        np.random.default_rng(0).integers(len(counts), size=(_RESAMPLES, len(counts)))
    ].sum(axis=1)
    low, high = np.quantile(sums[:, 0] / np.maximum(sums[:, 1], 1e-12), [0.025, 0.975])
    above, below = counts.sum(axis=0)
    return Rate(value=above / below, interval=(low, high), of=below)
