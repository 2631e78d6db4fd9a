"""The exploration texts, and the features of them that mining chooses among."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse, stats
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import Ridge
from sklearn.model_selection import GroupKFold, cross_val_predict
from sklearn.preprocessing import normalize

from armchair.memory.records import Entity, Sign
from armchair.tools.documents.search import Document
from armchair.tools.stats.mining import Pursuit
from armchair.tools.text.phrases import phrases_in

_RAREST, _FEWEST = 0.003, 4  # the share of the texts, and the number, that must have a phrase
_MOST_PHRASES = 30_000
_TEXTS_PER_THEME = 120, 50, 20  # themes are sought at each of these sizes
_MOST_THEMES = 200
_BELONGS = 0.6  # the least cosine of a sentence with its theme's centre
_MOST_CLUSTERED = 12_000  # sentences; the others join the nearest theme
_MOST_FROM_A_TEXT = 300
_MOST_LEVELS = 6
_COUNTABLE = 0.55  # the overlap of a theme with a phrase
_FOLDS, _SHRINKAGE = 4, 3.0
_LEANING, _FAIR_FIT = 0.6, 0.2  # its weight beside the topic's of 1, if it correlates so well


@dataclass(frozen=True, eq=False)
class Theme:
    """Sentences that mean much the same."""

    sentences: list[tuple[int, str]]  # each after its text's row, the most typical first

    @property
    def rows(self) -> list[int]:
        return sorted({row for row, _ in self.sentences})


@dataclass
class Corpus:
    entities: Sequence[Entity]
    documents: Sequence[Document]
    outcomes: Sequence[float | str]
    seed: int

    @cached_property
    def _outcome(self) -> np.ndarray:
        """As ranks, or with a column for each of its commonest levels."""
        values = np.array(self.outcomes)
        if not isinstance(self.outcomes[0], str):
            return np.asarray(stats.rankdata(values)[:, None])
        levels, counts = np.unique(values, return_counts=True)
        commonest = levels[np.argsort(-counts, kind="stable")[:_MOST_LEVELS]]
        return np.asarray(values[:, None] == commonest, dtype=float)

    @cached_property
    def _clusters(self) -> np.ndarray:
        return np.array([entity.cluster or entity.id for entity in self.entities])

    def direction_of(self, values: np.ndarray) -> Sign:
        """Of a feature by itself; 0 if the outcome is a category."""
        if isinstance(self.outcomes[0], str):
            return 0
        return 1 if (values - values.mean()) @ self._outcome[:, 0] > 0 else -1

    def pursuit(self) -> Pursuit:
        """A longer text has more of everything, so it begins by allowing for length."""
        pursuit = Pursuit(self._outcome, list(self._clusters))
        pursuit.allow_for(stats.rankdata([document.length for document in self.documents]))
        return pursuit

    @cached_property
    def phrases(self) -> tuple[list[str], sparse.csc_array]:
        """And which texts have each."""
        counter = CountVectorizer(
            analyzer=phrases_in,
            binary=True,
            min_df=max(round(_RAREST * len(self.documents)), _FEWEST),
            max_features=_MOST_PHRASES,
        )
        try:
            found = counter.fit_transform(document.spelled for document in self.documents)
        except ValueError:  # they have no word in common
            return [], sparse.csc_array((len(self.documents), 0))
        return counter.get_feature_names_out().tolist(), sparse.csc_array(found, dtype=float)

    @cached_property
    def themes(self) -> tuple[list[Theme], sparse.csc_array]:
        """And which texts have each. One that a single phrase would find is left to that."""
        own = [d.searchable[:: -(-len(d.searchable) // _MOST_FROM_A_TEXT)] for d in self.documents]
        sentences = [(row, each.text) for row, some in enumerate(own) for each in some]
        vectors = np.vstack([d.vectors(some) for d, some in zip(self.documents, own, strict=True)])
        vectors = self._with_their_leaning(vectors, np.array([row for row, _ in sentences]))
        some = np.random.default_rng(self.seed).permutation(vectors)[:_MOST_CLUSTERED]
        scale = (len(sentences) * len(self.documents)) ** 0.5
        themes = []
        for count in sorted(
            {min(max(round(scale / n), 2), _MOST_THEMES) for n in _TEXTS_PER_THEME}
        ):
            with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # of copies
                model = KMeans(count, n_init=1, max_iter=30, random_state=self.seed).fit(some)
            cosines = vectors @ normalize(model.cluster_centers_).T
            for near, size in zip(
                cosines.T, np.bincount(cosines.argmax(axis=1), minlength=count), strict=True
            ):
                members = np.argsort(-near, kind="stable")[: min(size, (near >= _BELONGS).sum())]
                themes += [Theme([sentences[at] for at in members])] * bool(len(members))
        found = np.zeros((len(self.documents), len(themes)))
        for column, theme in enumerate(themes):
            found[theme.rows, column] = 1
        kept = np.flatnonzero(overlaps(found, self.phrases[1]).max(axis=0, initial=0) < _COUNTABLE)
        return [themes[at] for at in kept], sparse.csc_array(found[:, kept])

    def _with_their_leaning(self, vectors: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """By topic alone, "the service was slow" would lie with "the service was quick".

        A sentence's leaning is the outcome that other texts lead one to expect of it.
        """
        groups, outcome = self._clusters[rows], stats.zscore(self._outcome)[rows]
        if len(set(groups)) < _FOLDS:
            return vectors
        leaning = cross_val_predict(
            Ridge(_SHRINKAGE), vectors, outcome, groups=groups, cv=GroupKFold(_FOLDS)
        )
        leaning = leaning.reshape(len(rows), -1)
        fit = np.corrcoef(leaning.ravel(), outcome.ravel())[0, 1] if leaning.std() else 0
        leaning = np.tanh(leaning / (leaning.std() or 1) * np.clip(fit / _FAIR_FIT, 0, 1))
        return np.asarray(normalize(np.hstack([vectors, _LEANING * leaning])), np.float32)


def overlaps(themes: np.ndarray, phrases: sparse.csc_array) -> np.ndarray:
    """For each phrase and theme: of the texts that have either, the share that have both."""
    both = phrases.T @ themes
    either = np.add.outer(phrases.sum(axis=0), themes.sum(axis=0)) - both
    return np.asarray(both / either)
