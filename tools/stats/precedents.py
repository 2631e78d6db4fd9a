"""A test beside the columns that were tested before it, some of them on only part of its rows."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import stats

from armchair.memory.records import Association, Kind

from .association import Column, Frame, associate

_FEWEST_SHARED = 25  # rows, on which two columns could be seen to agree


def scores_of(values: Mapping[str, float | str], kind: Kind) -> pd.DataFrame:
    """As a test enters them, about their means. A category has a column for each level."""
    column = pd.Series(values, dtype=object if kind == "category" else float)
    if kind == "category":
        scores = pd.get_dummies(column, dtype=float)
    else:
        scores = (column if kind == "binary" else column.rank()).to_frame()
    return scores - scores.mean()


def closest(x: Column, level: str | None, earlier: Mapping[str, pd.DataFrame]) -> tuple[str, float]:
    """The one that correlates most with x, either way. Each has x's rows, in their order."""
    own, best = x.numbers(level), ("", 0.0)
    own = own if x.two_valued else stats.rankdata(own)
    for name, scores in earlier.items():
        for term in scores.to_numpy().T:
            pair = np.array([own, term])[:, ~np.isnan(term)]
            if pair.shape[1] >= _FEWEST_SHARED and np.ptp(pair, axis=1).all():
                best = max(best, (name, abs(np.corrcoef(pair)[0, 1])), key=lambda each: each[1])
    return best


def beside(frame: Frame, earlier: Sequence[pd.DataFrame], result: Association) -> Association:
    """In the direction and at the levels of `result`. A row that a test did not read adds nothing.

    The outcome enters as a number, for the t test: shuffling ignores the freedom that many
    covariates take.
    """
    terms = [term.tolist() for scores in earlier for term in np.nan_to_num(scores.to_numpy().T)]
    covariates = [*frame.covariates, *(Column("", "binary", term) for term in terms)]
    y = Column(frame.y.name, "number", frame.y.numbers(result.levels[1]).tolist())
    wider = replace(frame, y=y, covariates=covariates)
    return associate(wider, result.direction, (result.levels[0], None))
