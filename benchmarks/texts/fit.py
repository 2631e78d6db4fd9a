"""How well a study's explanations fit its outcome on the confirmation texts, and peers' too."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import statsmodels.api as sm
from sklearn.metrics import roc_auc_score

from armchair.memory.records import Design, Entity, Hypothesis, Property, Text
from armchair.memory.store import Store
from armchair.results import Run

from ..speed.processes import peer_result

PEERS = Path(__file__).parent / "peers"


@dataclass(frozen=True)
class Fit:
    explanations: int
    measure: str
    fit: float  # of one regression, on the rows that it was fitted to, as the peers' papers give it
    significant: int  # in that regression, at 5%, allowing for groups


def studied(run: Run) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Each text with its part, group and outcome; and its yes or no to each explanation."""
    with Store(run.path / "run.duckdb", read_only=True) as store:
        entities, texts = store.all(Entity), dict(store.fields(Text, "id", "text"))
        designs = store.each(Design, [row.id for row in store.all(Hypothesis) if row.sweep_id])

        def column(id: str) -> pd.Series:
            cells = store.cells(store.get(Property, id), entities)
            return pd.Series({e: cell.value for e, cell in cells.items()}, dtype=float)

        rows = pd.DataFrame(
            [{"text": texts[e.id], "part": e.part, "group": e.cluster or e.id} for e in entities],
            [entity.id for entity in entities],
        )
        rows = rows.assign(outcome=column(designs[0].outcome_id)).dropna()
        codes = pd.DataFrame({design.id: column(design.exposure_id) for design in designs})
    return rows, codes.reindex(rows.index).fillna(0)


def fit_of(rows: pd.DataFrame, features: np.ndarray) -> Fit:
    fresh = (rows.part == "confirmation").to_numpy()
    x, y = features[fresh][:, np.ptp(features[fresh], axis=0) > 0], rows.outcome[fresh].to_numpy()
    groups = {"groups": pd.factorize(rows.group[fresh])[0]}
    model = sm.OLS(y, sm.add_constant(x)).fit(cov_type="cluster", cov_kwds=groups)
    significant = int((model.pvalues[1:] < 0.05).sum())
    if len(set(y)) == 2:
        return Fit(x.shape[1], "AUC", roc_auc_score(y, model.fittedvalues), significant)
    return Fit(x.shape[1], "R²", float(model.rsquared), significant)


def of_peers(rows: pd.DataFrame, peers: Mapping[str, str], url: str) -> dict[str, Fit]:
    """Each gets the same split, and no outcome of a confirmation text."""
    found = {}
    for name, python in peers.items():
        with TemporaryDirectory() as folder:
            blind = rows.assign(outcome=rows.outcome.where(rows.part == "exploration"))
            blind.to_csv(Path(folder, "texts.csv"), index=False)
            command = [python, PEERS / f"with_{name}.py", "texts.csv", url]
            found[name] = fit_of(rows, np.array(peer_result(name, command, Path(folder)), float))
    return found
