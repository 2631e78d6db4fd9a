"""The Simulation Error Gap: what is lost by learning from estimates rather than from the truth."""

import numpy as np
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import mean_absolute_error, median_absolute_error
from sklearn.model_selection import ShuffleSplit
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler

from .simulation import Simulation

_SPLITS = 50
_METRICS = {
    "classes": lambda true, predicted: float(np.mean(true != predicted)),
    "mean": mean_absolute_error,
    "median": median_absolute_error,
}


def errors_by_split(made: Simulation, metric: str, train_share: float, seed: int) -> np.ndarray:
    """A row for each random split: the error from simulated rows, then that from true rows.

    Each model predicts from its own kind of row, and both are scored against the true target.
    """
    truth, target = made.truth, made.truth.target or ""
    features = [prop.name for prop in truth.properties if prop.name != target]
    true_y = np.array(truth.column(target), dtype=object)
    tables = [
        (
            np.array([table.column(name) for name in features], dtype=float).T,
            np.array(table.column(target), dtype=object),
        )
        for table in (made, truth)
    ]
    kind = str if metric == "classes" else float
    scored = _known(true_y, np.arange(len(true_y)))
    errors = []
    for train, test in ShuffleSplit(_SPLITS, train_size=train_share, random_state=seed).split(
        scored
    ):
        pair = []
        for x, y in tables:
            rows = _known(y, scored[train])
            if len(set(y[rows])) < 2:
                break
            predicted = _model(metric).fit(x[rows], y[rows].astype(kind)).predict(x[scored[test]])
            pair.append(_METRICS[metric](true_y[scored[test]].astype(kind), predicted))
        else:
            errors.append(pair)
    return np.array(errors).reshape(-1, 2)


def _known(column: np.ndarray, rows: np.ndarray) -> np.ndarray:
    return np.array([row for row in rows if column[row] is not None], dtype=int)


def _model(metric: str) -> Pipeline:
    fit = LogisticRegression(max_iter=1000) if metric == "classes" else LinearRegression()
    return make_pipeline(SimpleImputer(keep_empty_features=True), StandardScaler(), fit)
