"""How two columns move together, with the method chosen by their kinds.

Every effect is a correlation. Numbers and ordinals enter as ranks, so one wild cell moves it
little; a yes/no column enters as its probability of yes. A category enters as one level against
the rest, which exploration picks and the registration then fixes. Covariates are taken
out of both sides by least squares. Rows are independent, but for those of one cluster.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from itertools import product
from typing import Literal

import numpy as np
from scipy import special, stats

from armchair.memory.records import Association, Kind, Unmeasurable

from .clusters import Allowance, allow_for_clusters
from .contrast import contrast

FEWEST_ROWS = 10
FEWEST_IN_GROUP = 4
_PERMUTATIONS = 9_999
_NOTHING_LEFT = 1e-9  # of a column's variance, once covariates are taken out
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


@dataclass(frozen=True)
class Frame:
    """Complete rows of the columns in one test."""

    x: Column
    y: Column
    covariates: Sequence[Column] = ()
    curved: bool = False  # x counts by its distance from its middle, beyond any straight trend
    clusters: Sequence[str] = ()  # for each row, if any rows belong together

    def __len__(self) -> int:
        return len(self.x.values)

    @property
    def columns(self) -> list[Column]:
        return [self.x, self.y, *self.covariates]

    def holding(self, values: Sequence[Sequence[float | str]]) -> "Frame":
        """The same columns with other values."""
        x, y, *covariates = (
            replace(column, values=own) for column, own in zip(self.columns, values, strict=True)
        )
        return replace(self, x=x, y=y, covariates=covariates)

    def take(self, rows: Sequence[int]) -> "Frame":
        some = self.holding([[column.values[row] for row in rows] for column in self.columns])
        return replace(some, clusters=[self.clusters[row] for row in rows if self.clusters])

    def terms(self, levels: Levels) -> list[tuple[np.ndarray, bool]]:
        """x, y and each covariate as numbers, with whether they are to be ranked."""
        terms = [
            (_varied(column, level), not column.two_valued)
            for column, level in zip((self.x, self.y), levels, strict=True)
        ]
        if self.curved:
            terms.append(terms[0])
            terms[0] = _from_the_middle(terms[0][0]), True
        for column in self.covariates:
            own = sorted(map(str, set(column.values)))[1:] if column.kind == "category" else [None]
            terms += [(column.numbers(level), not column.two_valued) for level in own]
        return terms

    def residuals(self, levels: Levels) -> tuple[np.ndarray, np.ndarray, int]:
        """The scores of x and y less what the covariates explain, and the freedom that took."""
        scores = [stats.rankdata(v) if ranked else v for v, ranked in self.terms(levels)]
        pair = np.column_stack(scores[:2])
        design = np.column_stack([np.ones(len(self)), *scores[2:]])
        fit, _, rank, _ = np.linalg.lstsq(design, pair)
        left = pair - design @ fit
        if len(self) - rank + 1 < FEWEST_ROWS:
            raise Unmeasurable(f"{len(self)} entities are too few for {rank - 1} covariate terms.")
        for column, rest, whole in zip((self.x, self.y), left.T, pair.T, strict=True):
            if rest.var() <= _NOTHING_LEFT * whole.var():
                raise Unmeasurable(f"The covariates fully determine {column.name}.")
        return left[:, 0], left[:, 1], int(rank) - 1


def explore(
    frame: Frame,
    direction: int,
    test: Callable[[Literal[-1, 1], Levels], Association] | None = None,
) -> Association:
    """The strongest reading of the pair, with p multiplied by the number of readings tried."""
    require_rows(frame.x)
    pairs = list(product(frame.x.testable_levels(), frame.y.testable_levels()))

    def correlation(levels: Levels) -> float:
        return float(np.corrcoef(*frame.residuals(levels)[:2])[0, 1])

    best = max(pairs, key=lambda levels: abs(correlation(levels)))
    free = direction == 0 or best != (None, None)
    sign = correlation(best) if free else direction
    result = (test or partial(associate, frame))(1 if sign >= 0 else -1, best)
    return among(result, len(pairs) * (2 if free else 1))


def among(result: Association, tries: int) -> Association:
    """As the best of so many readings."""
    return result.but(p=min(result.p * tries, 1.0), tries=tries)


def associate(
    frame: Frame, direction: Literal[-1, 1], levels: Levels = (None, None)
) -> Association:
    x, y = frame.x, frame.y
    require_rows(x)
    a, b, taken = frame.residuals(levels)
    effect = float(np.clip(np.corrcoef(a, b)[0, 1], -1, 1))
    n, allowance = len(frame), allow_for_clusters(a, b, frame.clusters)
    is_clustered = allowance != Allowance()
    # With two skewed yes/no columns the t approximation is too generous.
    if x.two_valued and y.two_valued and n <= _MOST_ROWS_TO_PERMUTE and not is_clustered:
        p = _permutation_p(direction * a, b)
        if p * _PERMUTATIONS < 1 and not taken:  # a long run needs smaller p than shuffles can show
            first, second = (
                direction * a > direction * (a.min() + a.max()) / 2,
                b > (b.min() + b.max()) / 2,
            )
            p = min(
                p,
                float(stats.hypergeom.sf((first & second).sum() - 1, n, first.sum(), second.sum())),
            )
    else:
        freedom = n - 2 - taken
        t = (
            direction
            * effect
            * math.sqrt(freedom / allowance.inflation / max(1 - effect**2, 1e-15))
        )
        p = float(special.stdtr(min(freedom, allowance.freedom), -t))
    sides = _from_the_middle(x.numbers(None)) if frame.curved else x.numbers(levels[0])
    names = ["Spearman correlation", "point-biserial correlation on ranks", "phi correlation"]
    return Association(
        method=("partial " if taken else "") + names[x.two_valued + y.two_valued],
        n=n,
        effect=effect,
        interval=_interval(effect, n - taken, allowance),
        direction=direction,
        p=p,
        # A plain difference would mislead beside an effect that allows for more.
        contrast=None
        if frame.covariates or is_clustered
        else contrast(sides, y.numbers(levels[1]), x.two_valued, y.kind),
        levels=levels,
    )


def _permutation_p(a: np.ndarray, b: np.ndarray) -> float:
    shuffled = b[_orders(len(b))] @ a
    return float((1 + np.sum(shuffled >= a @ b - 1e-9)) / (1 + _PERMUTATIONS))


@lru_cache(maxsize=1)
def _longest_orders() -> np.ndarray:
    rows = np.tile(np.arange(_MOST_ROWS_TO_PERMUTE, dtype=np.int16), (_PERMUTATIONS, 1))
    return np.random.default_rng(0).permuted(rows, axis=1)


@lru_cache(maxsize=2)
def _orders(n: int) -> np.ndarray:
    orders = _longest_orders()
    return orders[orders < n].reshape(_PERMUTATIONS, n)


def _from_the_middle(numbers: np.ndarray) -> np.ndarray:
    return np.asarray(np.abs(stats.rankdata(numbers) - (len(numbers) + 1) / 2))


def require_rows(column: Column) -> None:
    if len(column.values) < FEWEST_ROWS:
        raise Unmeasurable(
            f"Only {len(column.values)} entities have both values, and a test needs {FEWEST_ROWS}."
        )


def _varied(column: Column, level: str | None) -> np.ndarray:
    numbers = column.numbers(level)
    if column.two_valued:
        yes = int((numbers > 0.5).sum())
        if min(yes, len(numbers) - yes) < FEWEST_IN_GROUP:
            raise Unmeasurable(
                f"Too few entities differ in {column.name}: {yes} of {len(numbers)} are "
                f"{level or 'yes'}."
            )
    elif np.ptp(numbers) == 0:
        raise Unmeasurable(f"Every entity has the same value of {column.name}.")
    return numbers


def _interval(effect: float, n: int, allowance: Allowance) -> tuple[float, float]:
    """95%, on Fisher's z scale, with Bonett and Wright's variance for rank correlations."""
    z = math.atanh(max(min(effect, 1 - 1e-12), -1 + 1e-12))
    variance = allowance.inflation * (1 + effect**2 / 2) / (n - 3)
    half = float(special.stdtrit(allowance.freedom, 0.975)) * math.sqrt(variance)
    return min(math.tanh(z - half), effect), max(math.tanh(z + half), effect)
