"""A codebook's cells against labels, and what the probe saves."""

import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
from sklearn.metrics import cohen_kappa_score, f1_score, roc_auc_score

import armchair


@dataclass(frozen=True)
class Coded:
    cells: pd.DataFrame  # the ledger
    seconds: float  # of CPU

    def scores(self, labels: pd.DataFrame) -> pd.DataFrame:
        """For each code that has labels. A cell with no value counts as a no."""
        found = {}
        for code, cells in self.cells.groupby("column", sort=False):
            if code in labels:
                own = cells.set_index(cells.row - 1).join(labels[code].rename("label"), how="inner")
                own = own.dropna(subset="label")
                said = own.value.astype(float).fillna(0)
                found[code] = {
                    "labels": len(own),
                    "AUC": roc_auc_score(own.label, own.expected.fillna(said)),
                    "F1": f1_score(own.label, said),
                    "kappa": cohen_kappa_score(own.label, said),
                }
        scores = pd.DataFrame(found).T
        return pd.concat([scores, scores.mean().rename("mean").to_frame().T])


def code(texts: pd.DataFrame, codebook: Path, run: Path, **options: Any) -> Coded:
    began = time.process_time()
    cells = armchair.table(codebook, data=texts, run=run, **options).cells
    return Coded(cells, time.process_time() - began)
