"""Of many yes/no features, those that explain what others have left of an outcome.

This is orthogonal matching pursuit, in which a feature may take in others of like meaning, and in
which rows of one cluster count for less. It only suggests: its scores are no evidence.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

_DOUBT = 12  # rows' worth of belief that a feature does nothing, so that a rare one must show more
_ITS_OWN = 0.45  # the least share of its variance that the chosen ones may leave a feature
_SEEDS = 6
_MAY_JOIN = 500  # of the strongest features
_LARGEST_GROUP = 6
_WORTH_JOINING = 1.04  # times the group's score

Alike = Callable[[int, np.ndarray], np.ndarray]  # of a feature and some others: those that may join


@dataclass(frozen=True)
class Pick:
    features: tuple[int, ...]  # it holds where any of them does
    values: np.ndarray
    score: float  # about the square of a t
    sign: int


class Pursuit:
    def __init__(self, outcome: np.ndarray, clusters: Sequence[object]) -> None:
        """`outcome` has a column for each of its levels, or one."""
        codes, rows = np.unique(np.asarray(clusters), return_inverse=True)[1], len(outcome)
        self._clusters = sparse.csr_array((np.ones(rows), (codes, np.arange(rows))))
        self._basis = np.full((rows, 1), rows**-0.5)
        self._left = outcome - outcome.mean(axis=0)

    def clusters_with(self, features: sparse.csc_array) -> np.ndarray:
        return np.asarray((self._clusters @ features > 0).sum(axis=0))

    def allow_for(self, values: np.ndarray) -> None:
        own = values - self._basis @ (self._basis.T @ values)
        if (length := np.linalg.norm(own)) > 1e-6:
            self._basis = np.column_stack([self._basis, own := own / length])
            self._left = self._left - np.outer(own, own @ self._left)

    def score_of(self, values: np.ndarray) -> tuple[float, int]:
        """And its sign."""
        (score,), (sign,) = self._scores(sparse.csc_array(values[:, None]))
        return float(score), int(sign)

    def best(self, features: sparse.csc_array, worth: np.ndarray, alike: Alike) -> Pick | None:
        """A feature's score is multiplied by its `worth`: 0 for one that may not be had."""
        scores, signs = self._scores(features)
        order = np.argsort(-scores * worth, kind="stable")[:_MAY_JOIN]
        order = order[scores[order] * worth[order] > 0]
        picks = [
            self._grown(features, seed, alike(seed, order[signs[order] == signs[seed]]))
            for seed in order[:_SEEDS].tolist()
        ]
        return max(picks, key=lambda pick: pick.score * worth[pick.features[0]], default=None)

    def _grown(self, features: sparse.csc_array, seed: int, alike: np.ndarray) -> Pick:
        values = features[:, [seed]].toarray()
        score, sign = self.score_of(values[:, 0])
        members, others = [seed], features[:, alike].toarray()
        while len(alike) and len(members) < _LARGEST_GROUP:
            joined = np.maximum(others, values)
            scores, _ = self._scores(sparse.csc_array(joined))
            if scores[at := int(scores.argmax())] < _WORTH_JOINING * score:
                break
            members.append(int(alike[at]))
            values, score = joined[:, [at]], scores[at]
        return Pick(tuple(members), values[:, 0], float(score), sign)

    def _scores(self, features: sparse.csc_array) -> tuple[np.ndarray, np.ndarray]:
        """And their signs, for the level that each explains best."""
        along, squares = features.T @ self._basis, (features**2).sum(axis=0)
        own, whole = squares - (along**2).sum(axis=1), squares - along[:, 0] ** 2
        scores, sums, means = [], features.T @ self._left, features.mean(axis=0)
        for left, total in zip(self._left.T, sums.T, strict=True):
            terms = features.multiply(left[:, None]).tocsc()
            together = _squares(self._clusters @ terms, self._clusters @ left, means)
            inflation = (together + left.var()) / (
                _squares(terms, left, means) + left.var() + 1e-12
            )
            spread = (own + _DOUBT) * left.var() * np.maximum(inflation, 0.3)
            scores.append(total**2 / (spread + 1e-12) * (own > _ITS_OWN * whole + 1e-6))
        levels = np.argmax(scores, axis=0)
        return np.max(scores, axis=0), np.sign(sums[np.arange(len(levels)), levels])


def _squares(terms: sparse.sparray, left: np.ndarray, means: np.ndarray) -> np.ndarray:
    """Of each column's terms, as if its feature had been centred, which would not be sparse."""
    crossed = terms.T @ left
    return np.asarray((terms**2).sum(axis=0) - 2 * means * crossed + means**2 * (left @ left))
