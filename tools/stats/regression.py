"""Differences in an outcome's own units, by least squares: each explanation alone, and together.

A difference is between the explanation's yes and its no, or its upper and its lower half. An amount
enters as ranks and a yes/no as its chance of yes, as in the tests, scaled to that difference. The
errors are the larger of the classical and the robust (HC3) ones, since the robust are too small
where a small group all has one value. They then allow for clusters, as the tests do.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
from scipy import stats
from statsmodels.regression.linear_model import WLS

from armchair.memory.records import Contrast, Kind

from .association import FEWEST_IN_GROUP, FEWEST_ROWS
from .clusters import allow_for_clusters
from .contrast import most_even_split

ROWS_PER_TERM = 5
_KEPT = 0.6  # of the entities with the outcome, which a joint fit may not go below
_ITS_OWN = 0.1  # the least share of a term's variance that the others may leave
_SAME = 0.9  # a control this correlated with the outcome is the outcome
_FENCE = 3  # interquartile ranges beyond a quartile: Tukey's "far out"


@dataclass(frozen=True)
class Term:
    values: pd.Series  # by entity, with none missing
    kind: Kind
    level: str | None = None  # of a category, against the rest; None takes all its levels
    clusters: Mapping[str, str] = field(default_factory=dict)  # of an outcome, by entity

    def numbers(self, rows: pd.Index) -> np.ndarray:
        own = self.values.loc[rows]
        return np.asarray(own if self.level is None else own == self.level, dtype=float)

    def split(self, rows: pd.Index) -> float | None:
        """None for a yes or no."""
        return None if self.kind in ("binary", "category") else most_even_split(self.numbers(rows))

    def upper(self, rows: pd.Index) -> np.ndarray:
        split = self.split(rows)
        return self.numbers(rows) > (0.5 if split is None else split)

    def columns(self, rows: pd.Index) -> np.ndarray | None:
        """None if too few of these entities differ in it."""
        if self.values.loc[rows].nunique() < 2:
            return None
        if self.kind == "category" and self.level is None:  # rare levels join the commonest
            counts = self.values.loc[rows].value_counts().iloc[1:]
            levels = counts.index[counts >= FEWEST_IN_GROUP].to_numpy()
            own = self.values.loc[rows].to_numpy()[:, None] == levels
            return own.astype(float) if len(levels) else None
        upper, x, two_valued = self.upper(rows), self.numbers(rows), self.split(rows) is None
        if min(upper.sum(), (~upper).sum()) < (FEWEST_IN_GROUP if two_valued else 2):
            return None
        x = x if two_valued else stats.rankdata(x)
        return np.asarray(x / (x[upper].mean() - x[~upper].mean()))[:, None]


def tamed(outcome: Term) -> tuple[Term, int]:
    """With each wild value of an amount pulled in to the fence, and how many were."""
    if outcome.kind != "number":
        return outcome, 0
    low, high = outcome.values.quantile([0.25, 0.75])
    if low == high:  # mostly one value, so that any other would count as wild
        return outcome, 0
    kept = outcome.values.clip(low - _FENCE * (high - low), high + _FENCE * (high - low))
    return replace(outcome, values=kept), int((kept != outcome.values).sum())


def alone(outcome: Term, term: Term, chances: Mapping[str, float] | None = None) -> Contrast | None:
    """With `chances`, the entities are a sample, and each had that chance of being drawn."""
    rows = _shared(outcome, [term])
    fits = len(rows) >= FEWEST_ROWS and term.columns(rows) is not None
    weights = 1 / np.array([chances[id] for id in rows]) if chances else 1.0
    return _fit(outcome, {"": term}, rows, weights)[""] if fits else None


def together(
    outcome: Term, required: Mapping[str, Term], optional: Mapping[str, Term]
) -> dict[str, Contrast]:
    """Each optional term joins in its turn, if there is room for it and it is no repeat.

    Empty if even the required terms do not fit. Entities that lack any value are left out.
    """
    chosen = dict(required)
    rows = _shared(outcome, list(chosen.values()))
    blocks = [term.columns(rows) for term in chosen.values()]
    if chosen and not _fits(outcome, rows, blocks):
        return {}
    for name, term in optional.items():
        left = rows[rows.isin(term.values.index)]
        before = blocks if len(left) == len(rows) else [t.columns(left) for t in chosen.values()]
        if _fits(outcome, left, wider := [*before, term.columns(left)]):
            chosen[name], rows, blocks = term, left, wider
    return _fit(outcome, chosen, rows) if chosen else {}


def restates(outcome: Term, control: Term) -> bool:
    rows = _shared(outcome, [control])
    columns = control.columns(rows)
    if columns is None or not np.ptp(y := outcome.numbers(rows)):
        return False
    return _left(stats.rankdata(y), columns) < 1 - _SAME**2


def _shared(outcome: Term, terms: Sequence[Term]) -> pd.Index:
    rows = outcome.values.index
    for term in terms:
        rows = rows[rows.isin(term.values.index)]
    return rows


def _fits(outcome: Term, rows: pd.Index, terms: Sequence[np.ndarray | None]) -> bool:
    if len(rows) < max(FEWEST_ROWS, _KEPT * len(outcome.values)):
        return False
    blocks = [block for block in terms if block is not None]
    if len(blocks) < len(terms) or (design := np.hstack(blocks)).shape[1] * ROWS_PER_TERM > len(
        rows
    ):
        return False
    newest = range(design.shape[1] - blocks[-1].shape[1], design.shape[1])
    return all(_left(design[:, at], np.delete(design, at, axis=1)) > _ITS_OWN for at in newest)


def _left(values: np.ndarray, others: np.ndarray) -> float:
    """The share of their variance that the others do not explain."""
    design = np.column_stack([np.ones(len(values)), others])
    return float((values - design @ np.linalg.lstsq(design, values)[0]).var() / values.var())


def _fit(
    outcome: Term, terms: Mapping[str, Term], rows: pd.Index, weights: np.ndarray | float = 1.0
) -> dict[str, Contrast]:
    """A category with all its levels is given by its first."""
    blocks = {name: b for name, term in terms.items() if (b := term.columns(rows)) is not None}
    design = np.column_stack([np.ones(len(rows)), *blocks.values()])
    fit = WLS(outcome.numbers(rows), design, weights).fit()
    with np.errstate(divide="ignore", invalid="ignore"):  # a row that a term fits exactly
        robust = np.nan_to_num(fit.HC3_se, posinf=0)
    errors = np.maximum(fit.bse, robust)
    clusters = [outcome.clusters.get(id, id) for id in rows] if outcome.clusters else []
    found, place = {}, 1
    for name, block in blocks.items():
        term, difference = terms[name], float(fit.params[place])
        allowance = allow_for_clusters(fit.model.pinv_wexog[place], fit.wresid, clusters)
        quantile = stats.t.ppf(0.975, min(fit.df_resid, allowance.freedom))
        margin = float(errors[place] * allowance.inflation**0.5 * quantile)
        is_many = term.kind == "category" and term.level is None
        upper = int((block[:, 0] if is_many else term.upper(rows)).sum())
        found[name] = Contrast(
            measure="share" if outcome.kind in ("binary", "category") else "mean",
            difference=difference,
            interval=(difference - margin, difference + margin),
            split=term.split(rows),
            sizes=(upper, len(rows) - upper),
        )
        place += block.shape[1]
    return found
