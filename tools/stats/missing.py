"""Whether cells that are missing could have made an effect."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import stats

from armchair.memory.records import Association

from .association import Column, Frame, associate
from .discovery import FALSE_DISCOVERY_RATE

_LOPSIDED = 0.05
_CONTRARY = 0.1  # a missing value is taken to lie this far from the end of its column


@dataclass(frozen=True)
class Gaps:
    """One column's missing cells, on each side of the other column."""

    missing: tuple[int, int]  # the upper side, then the lower
    sizes: tuple[int, int]
    could_explain: bool


def gaps_by_side(frame: Frame, lone: list[float | str], result: Association) -> Gaps:
    """`lone` holds x for the rows that have no y.

    If one side lacks clearly more, its surplus is filled in against the effect for a retest.
    """
    level_x, level_y = result.levels
    x, y = frame.x.numbers(level_x), frame.y.numbers(level_y)
    alone = replace(frame.x, values=lone).numbers(level_x)
    split = 0.5 if frame.x.two_valued else np.median(np.r_[x, alone])
    above = (np.greater, np.greater_equal)[bool(np.all(np.r_[x, alone] <= split))]
    missing = int(above(alone, split).sum()), int((~above(alone, split)).sum())
    present = int(above(x, split).sum()), int((~above(x, split)).sum())
    sizes = missing[0] + present[0], missing[1] + present[1]
    if not lone or stats.fisher_exact([missing, present]).pvalue >= _LOPSIDED:
        return Gaps(missing, sizes, False)

    rates = np.divide(missing, sizes)
    upper = bool(rates[0] > rates[1])
    surplus = round(abs(rates[0] - rates[1]) * sizes[not upper])
    filled_x = alone[above(alone, split) == upper][:surplus]
    low = upper == (result.direction > 0)
    contrary = float(not low) if frame.y.two_valued else np.quantile(y, abs(1 - low - _CONTRARY))
    filled = Frame(
        _as_numbers(frame.x, np.r_[x, filled_x]),
        _as_numbers(frame.y, np.r_[y, np.full(len(filled_x), contrary)]),
    )
    return Gaps(missing, sizes, associate(filled, result.direction).p >= FALSE_DISCOVERY_RATE)


def _as_numbers(column: Column, values: np.ndarray) -> Column:
    return Column(column.name, "binary" if column.two_valued else "number", values.tolist())
