"""A model's general impression of each entity, which leaks into every column that it remembers."""

import numpy as np
import pandas as pd

FEWEST_COLUMNS = 4
_FEWEST_PAIRS = 10


def first_component(columns: pd.DataFrame) -> pd.Series:
    """Each row's score on the first principal component of the columns' ranks.

    A sweep stops filling hopeless columns, so a row is scored on those that it has.
    """
    ranks = columns.rank()
    scores = ((ranks - ranks.mean()) / ranks.std()).dropna(axis=1, how="all")
    if scores.empty:
        return pd.Series(0.0, columns.index)
    r = scores.corr(min_periods=_FEWEST_PAIRS).fillna(0).to_numpy()
    loadings = np.linalg.eigh(r)[1][:, -1]
    weights = scores.notna() @ loadings**2
    return (scores.fillna(0) @ loadings / weights.where(weights > 1e-9)).fillna(0)
