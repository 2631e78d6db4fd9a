"""The exploration texts, and the features of them that mining chooses among."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse, stats
from sklearn.feature_extraction.text import CountVectorizer

from armchair.memory.records import Entity, Sign
from armchair.tools.documents.search import Document
from armchair.tools.stats.mining import Pursuit
from armchair.tools.stats.themes import find_themes
from armchair.tools.text.phrases import phrases_in

_RAREST, _FEWEST = 0.003, 4  # the share of the texts, and the number, that must have a phrase
_PHRASES_PER_TEXT = 5  # the commonest. Among more, chance alone would suggest too many
_MOST_FROM_A_TEXT = 300
_MOST_LEVELS = 6
_COUNTABLE = 0.55  # the overlap of a theme with a phrase


@dataclass(frozen=True, eq=False)
class Theme:
    """Sentences that mean much the same."""

    sentences: list[tuple[int, str]]  # each after its text's row
    foils: list[str]  # sentences on other topics, that lean the same way

    @property
    def rows(self) -> list[int]:
        return sorted({row for row, _ in self.sentences})

    def is_mostly(self, other: "Theme") -> bool:
        """Whether most sentences of the smaller are in the larger."""
        shared = len(set(self.sentences).intersection(other.sentences))
        return shared * 2 > min(len(self.sentences), len(other.sentences))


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
            max_features=_PHRASES_PER_TEXT * len(self.documents),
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
        rows = np.array([row for row, _ in sentences])
        outcome, clusters = self._outcome[rows], self._clusters[rows]
        groups = find_themes(vectors, outcome, clusters, len(own), self.seed)
        themes = [
            Theme([sentences[at] for at in members], [sentences[at][1] for at in foils])
            for members, foils in groups
        ]
        found = np.zeros((len(self.documents), len(themes)))
        for column, theme in enumerate(themes):
            found[theme.rows, column] = 1
        kept = np.flatnonzero(overlaps(found, self.phrases[1]).max(axis=0, initial=0) < _COUNTABLE)
        return [themes[at] for at in kept], sparse.csc_array(found[:, kept])


def overlaps(themes: np.ndarray, phrases: sparse.csc_array) -> np.ndarray:
    """For each phrase and theme: of the texts with either, the share with both."""
    both = phrases.T @ themes
    either = np.add.outer(phrases.sum(axis=0), themes.sum(axis=0)) - both
    return np.asarray(both / either)
