"""How well estimates match the truth. An unknown counts as wrong."""

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np
from scipy import stats

from armchair.memory.records import Property, Record

from ..cells.uncertainty import tolerance

Answer = float | str | None


class Accuracy(Record):
    column: str
    kind: str
    n: int  # entities whose true value is known
    answered: float
    accuracy: float  # for a number: the share within its tolerance
    baseline: float  # always giving the commonest true value, or for a number the median
    r: float | None = None  # over the answered cells, as are the two below
    rank_r: float | None = None
    median_error: float | None = None


def is_right(prop: Property, estimate: Answer, truth: Answer) -> bool:
    if prop.kind != "number" or estimate is None or truth is None:
        return estimate is not None and estimate == truth
    return abs(float(estimate) - float(truth)) <= tolerance(float(truth), prop)


def correlation(x: Sequence[float], y: Sequence[float], *, ranks: bool = False) -> float | None:
    if len(x) < 3 or np.ptp(x) == 0 or np.ptp(y) == 0:
        return None
    value = float(np.corrcoef(stats.rankdata([x, y], axis=1) if ranks else np.array([x, y]))[0, 1])
    return value if math.isfinite(value) else None


def measure_accuracy(
    prop: Property, estimates: Sequence[Answer], truths: Sequence[Answer]
) -> Accuracy:
    pairs = [(e, t) for e, t in zip(estimates, truths, strict=True) if t is not None]
    known = [truth for _, truth in pairs]
    guess = Counter(known).most_common(1)[0][0] if known else None
    if prop.kind == "number" and known:
        guess = float(np.median(np.asarray(known, dtype=float)))
    size = max(len(pairs), 1)
    result = Accuracy(
        column=prop.name,
        kind=prop.kind,
        n=len(pairs),
        answered=sum(estimate is not None for estimate, _ in pairs) / size,
        accuracy=sum(is_right(prop, *pair) for pair in pairs) / size,
        baseline=sum(is_right(prop, guess, truth) for truth in known) / size,
    )
    answered = [pair for pair in pairs if pair[0] is not None]
    if prop.kind in ("binary", "category") or not answered:
        return result
    x, y = np.asarray(answered, dtype=float).T
    return result.but(
        r=correlation(x, y),
        rank_r=correlation(x, y, ranks=True),
        median_error=float(np.median(np.abs(x - y))),
    )
