"""Learn a yes/no question from a model's answers on some texts, for all the others."""

from dataclasses import dataclass

import numpy as np
from scipy import special

_LOOSENESS = 3.0
_FOLDS = 5
FEWEST_OF_EACH = 4  # answers, to tell how well it has learnt


@dataclass(frozen=True)
class Probe:
    weights: np.ndarray
    bias: float

    @classmethod
    def fit(cls, features: np.ndarray, chances: np.ndarray) -> "Probe":
        """Each row counts as a yes by the model's chance of yes, and as a no by the rest."""
        from sklearn.linear_model import LogisticRegression  # which only texts need wait for

        chances = np.clip(chances, 1e-3, 1 - 1e-3)
        answers, shares = np.repeat([1, 0], len(chances)), np.r_[chances, 1 - chances]
        model = LogisticRegression(C=_LOOSENESS, max_iter=500)
        model.fit(np.vstack([features, features]), answers, sample_weight=shares)
        return cls(model.coef_[0], float(model.intercept_[0]))

    def log_odds(self, features: np.ndarray) -> np.ndarray:
        return np.asarray(features @ self.weights + self.bias)


def agreement(features: np.ndarray, chances: np.ndarray) -> float | None:
    """The AUC of a probe for answers that it was not taught. None if nearly all are alike."""
    yes = chances > 0.5
    if min(yes.sum(), (~yes).sum()) < FEWEST_OF_EACH:
        return None
    from sklearn.metrics import roc_auc_score

    folds, scores = np.argsort(np.argsort(chances, kind="stable")) % _FOLDS, np.zeros(len(yes))
    for held in (folds == fold for fold in range(_FOLDS)):
        scores[held] = Probe.fit(features[~held], chances[~held]).log_odds(features[held])
    return float(roc_auc_score(yes, scores))


def sharpened(log_odds: float) -> float:
    """Nearly 0 or 1, in the same order. A test must not feed on the shades among clear noes."""
    return float(special.expit(4 * log_odds))
