"""How two columns move together, with the method chosen by their kinds.

Every effect is a correlation. Numbers and ordinals enter as ranks, so one wild cell moves it
little; a yes/no column enters as its probability of yes. A category enters as one level against
the rest, which exploration picks and the registration then fixes. Rows are assumed independent.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import Literal

import numpy as np
from scipy import stats

from armchair.memory.records import Association, Kind, Unmeasurable

from .contrast import contrast

FEWEST_ROWS = 10
FEWEST_IN_GROUP = 4
_PERMUTATIONS = 19_999
_MOST_ROWS_TO_PERMUTE = 500

Levels = tuple[str | None, str | None]


@dataclass(frozen=True)
class Column:
    name: str
    kind: Kind
    values: Sequence[float | str]

    @property
    def two_valued(self) -> bool:
        return self.kind in ("binary", "category")

    def numbers(self, level: str | None) -> np.ndarray:
        values = self.values if level is None else [value == level for value in self.values]
        return np.asarray(values, dtype=float)

    def testable_levels(self) -> list[str | None]:
        if self.kind != "category":
            return [None]
        levels, counts = np.unique(self.values, return_counts=True)
        enough = np.minimum(counts, len(self.values) - counts) >= FEWEST_IN_GROUP
        if not enough.any():
            raise Unmeasurable(f"No level of {self.name} has enough entities in it and outside it.")
        return [str(level) for level in levels[enough]]


def explore(x: Column, y: Column, direction: int) -> Association:
    """The strongest reading of the pair, with p multiplied by the number of readings tried."""
    _require_rows(x)
    pairs = list(product(x.testable_levels(), y.testable_levels()))

    def correlation(levels: Levels) -> float:
        return float(np.corrcoef(_scores(x, levels[0]), _scores(y, levels[1]))[0, 1])

    best = max(pairs, key=lambda levels: abs(correlation(levels)))
    free = direction == 0 or best != (None, None)
    sign = correlation(best) if free else direction
    result = associate(x, y, 1 if sign >= 0 else -1, best)
    return result.but(p=min(result.p * len(pairs) * (2 if free else 1), 1.0))


def associate(
    x: Column, y: Column, direction: Literal[-1, 1], levels: Levels = (None, None)
) -> Association:
    _require_rows(x)
    a, b = _scores(x, levels[0]), _scores(y, levels[1])
    n = len(a)
    # With two skewed yes/no columns the t approximation is too generous.
    permute = x.two_valued and y.two_valued and n <= _MOST_ROWS_TO_PERMUTE
    method = stats.PermutationMethod(n_resamples=_PERMUTATIONS, batch=2000, rng=0)
    result = stats.pearsonr(
        a, b, alternative="greater" if direction > 0 else "less", method=method if permute else None
    )
    effect = float(result.statistic)
    return Association(
        method=method_name(x, y),
        n=n,
        effect=effect,
        interval=_interval(effect, n),
        direction=direction,
        p=float(result.pvalue),
        contrast=contrast(x.numbers(levels[0]), y.numbers(levels[1]), x.two_valued, y.kind),
        levels=levels,
    )


def method_name(x: Column, y: Column) -> str:
    names = ["Spearman correlation", "point-biserial correlation on ranks", "phi correlation"]
    return names[x.two_valued + y.two_valued]


def _require_rows(column: Column) -> None:
    if len(column.values) < FEWEST_ROWS:
        raise Unmeasurable(
            f"Only {len(column.values)} entities have both values, and a test needs {FEWEST_ROWS}."
        )


def _scores(column: Column, level: str | None) -> np.ndarray:
    numbers = column.numbers(level)
    if column.two_valued:
        yes = int((numbers > 0.5).sum())
        if min(yes, len(numbers) - yes) < FEWEST_IN_GROUP:
            raise Unmeasurable(
                f"Too few entities differ in {column.name}: {yes} of {len(numbers)} are "
                f"{level or 'yes'}."
            )
        return numbers
    if np.ptp(numbers) == 0:
        raise Unmeasurable(f"Every entity has the same value of {column.name}.")
    return np.asarray(stats.rankdata(numbers))


def _interval(effect: float, n: int) -> tuple[float, float]:
    """95%, on Fisher's z scale, with Bonett and Wright's variance for rank correlations."""
    z = math.atanh(max(min(effect, 1 - 1e-12), -1 + 1e-12))
    half = float(stats.norm.ppf(0.975)) * math.sqrt((1 + effect**2 / 2) / (n - 3))
    return min(math.tanh(z - half), effect), max(math.tanh(z + half), effect)
