"""Groups of sentences that say much the same: one topic, and maybe one leaning within it.

Embeddings put "the service was slow" beside "the service was quick", and both beside "the food was
quick". So what a sentence leads one to expect of the outcome is taken out, topics are found in the
rest, and each topic is then split by that leaning.
"""

import warnings

import numpy as np
from scipy import stats
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import Ridge
from sklearn.model_selection import GroupKFold, cross_val_predict
from sklearn.preprocessing import normalize

_TEXTS_PER_TOPIC = 110, 45, 18  # topics are sought at each of these sizes
_MOST_TOPICS = 200
_MOST_CLUSTERED = 12_000  # sentences; the others join the nearest topic
_BELONGS = 0.55  # the least cosine of a sentence with its topic's centre
_FOILS = 30
_LEANS = 0.5  # standard deviations
_FOLDS, _SHRINKAGE = 4, 3.0


def find_themes(
    vectors: np.ndarray, outcome: np.ndarray, clusters: np.ndarray, texts: int, seed: int
) -> list[tuple[np.ndarray, np.ndarray]]:
    """Each theme's sentences, and a few foils: those that lean the same way on other topics.

    A sentence has its text's outcome and cluster.
    """
    sides = [np.ones(len(vectors), bool)]
    if len(set(clusters)) >= _FOLDS:
        ridge, folds = Ridge(_SHRINKAGE), GroupKFold(_FOLDS)
        leaning = cross_val_predict(ridge, vectors, outcome, groups=clusters, cv=folds)
        leaning = np.nan_to_num(stats.zscore(leaning.reshape(len(vectors), -1)))
        sides += [*(leaning > _LEANS).T, *(leaning < -_LEANS).T[: leaning.shape[1] == 1]]
        vectors = normalize(vectors - leaning @ np.linalg.lstsq(leaning, vectors)[0]).astype("f")
    order = np.random.default_rng(seed).permutation(len(vectors))[:_MOST_CLUSTERED]
    scale, themes = (len(vectors) * texts) ** 0.5, []
    for count in sorted({min(max(round(scale / n), 2), _MOST_TOPICS) for n in _TEXTS_PER_TOPIC}):
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # of copies
            model = KMeans(count, n_init=1, max_iter=30, random_state=seed).fit(vectors[order])
        cosines = vectors @ normalize(model.cluster_centers_).T
        nearest = cosines.argmax(axis=1)
        for topic, near in enumerate(cosines.T):
            members = np.flatnonzero((nearest == topic) & (near >= _BELONGS))
            far = order[(nearest[order] != topic) & (near[order] <= np.median(near[order]))]
            for side in (each for each in sides if each[members].any()):
                themes.append((members[side[members]], far[side[far]][:_FOILS]))
    return themes
