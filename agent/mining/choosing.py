"""Choose features in turn, each for what the earlier ones leave unexplained. No model is asked."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice

import numpy as np
from scipy import sparse

from armchair.memory.records import Sign
from armchair.tools.stats.mining import Pick, Pursuit
from armchair.tools.text.meaning import Meaning
from armchair.tools.text.phrases import having, kind_of, may_join, sought, spelled, written

from .corpus import Corpus, Theme, overlaps
from .restating import SENTENCES, Restating

_PHRASE, _NAMED, _THEME = range(3)
_FEWEST_CLUSTERS = 4
_A_NAME = 2.0  # times a phrase, as it says more to a reader
_GRAMMAR = 3.0  # and a pronoun or an article: they are few, so luck flatters them less
_WORTH_READING = 3  # times the score that is worth a test
_ONE_THEME = 0.65  # a correlation
_SAME_TEXTS = 0.7
_ALIKE = 0.55  # the cosine of two phrases that may be counted as one


@dataclass(frozen=True)
class Choice:
    """Of some phrases, of a theme that has been named and read, or of one that has not."""

    direction: Sign
    phrases: list[str] = field(default_factory=list)
    name: str = ""
    theme: Theme | None = None


@dataclass
class Chooser:
    corpus: Corpus
    meaning: Meaning
    restating: Restating
    controls: list[np.ndarray]  # columns in hand
    used: set[str]  # and their phrases
    least: float  # the score that is worth a test
    named: dict[str, np.ndarray] = field(default_factory=dict)  # each text's answer, by the name
    tried: list[Theme] = field(default_factory=list)
    set_aside: set[str] = field(default_factory=set)

    def offer(self, name: str, values: np.ndarray) -> None:
        """Unless it finds an earlier name's texts: "praise the menu" was read as any praise."""
        earlier = (np.corrcoef(values, each)[0, 1] for each in self.named.values())
        if values.std() and all(r < _ONE_THEME for r in earlier):
            self.named[name] = values

    def is_promising(self, values: np.ndarray) -> bool:
        return self._pursuit().score_of(values)[0] >= _WORTH_READING * self.least

    def choices(self, a_theme: float) -> Iterator[Choice]:
        """`a_theme` is what one that is yet to be named is worth, beside a phrase."""
        pursuit, (phrases, counted) = self._pursuit(), self.corpus.phrases
        themes, found = self.corpus.themes
        read = np.array([*self.named.values()]).reshape(-1, counted.shape[0])
        features = sparse.hstack([counted, sparse.csc_array(read.T), found], "csc")
        sorts = np.repeat([_PHRASE, _NAMED, _THEME], [len(phrases), len(read), len(themes)])
        fresh = [self.used.isdisjoint(p.split("|")) for p in phrases] + [True] * len(read)
        fresh += [theme not in self.tried for theme in themes]
        worth = np.array([1, max(_A_NAME, a_theme), a_theme])[sorts] * fresh
        worth[: len(phrases)] *= [_GRAMMAR if "|" in phrase else 1 for phrase in phrases]
        worth *= pursuit.clusters_with(features) >= _FEWEST_CLUSTERS

        while worth.any() and (pick := pursuit.best(features, worth, self._alike)):
            worth[list(pick.features)], at = 0, pick.features[0]
            direction = self.corpus.direction_of(pick.values)
            if pick.score < self.least:
                worth[sorts == sorts[at]] = 0
                continue
            if direction == -pick.sign:  # it is tested by itself, where it points the other way
                continue
            if sorts[at] == _THEME:
                yield Choice(direction, theme=(theme := themes[at - len(phrases) - len(read)]))
                worth[sorts == _THEME] *= [not theme.is_mostly(other) for other in themes]
            elif sorts[at] == _NAMED:
                yield Choice(direction, name=list(self.named)[at - len(phrases)])
            elif self._restates(own := _distinct([phrases[each] for each in pick.features]), pick):
                self.set_aside.add(having(own))
            else:
                yield Choice(direction, phrases=own)
            pursuit.allow_for(pick.values)

    def _pursuit(self) -> Pursuit:
        pursuit = self.corpus.pursuit()
        for values in self.controls:
            pursuit.allow_for(values)
        return pursuit

    def _alike(self, seed: int, others: np.ndarray) -> np.ndarray:
        phrases = self.corpus.phrases[0]
        if seed >= len(phrases) or not may_join(phrases[seed]):
            return others[:0]
        kind = kind_of(phrases[seed])
        own = [at for at in others[others < len(phrases)] if kind_of(phrases[at]) == kind]
        own = [at for at in own if may_join(phrases[at])]
        near = self.meaning.similarities(
            written(phrases[seed]), [written(phrases[at]) for at in own]
        )
        return np.array(own, dtype=int)[near >= _ALIKE]

    def _restates(self, phrases: list[str], pick: Pick) -> bool:
        """As "top" does, if it mostly comes in "top score"."""
        rows, first = np.flatnonzero(pick.values), sought(phrases[0])
        documents, (others, counted) = self.corpus.documents, self.corpus.phrases
        alike = overlaps(counted[:, [pick.features[0]]].toarray(), counted)[:, 0] >= _SAME_TEXTS
        phrases = phrases + [others[at] for at in np.flatnonzero(alike)]
        sentences = (
            (row, passage.text)
            for row in rows.tolist()
            if first in documents[row].spelled
            for passage in documents[row].passages
            if first in spelled([passage.text])
        )
        return self.restating.does([*map(written, phrases)], rows, [*islice(sentences, SENTENCES)])


def _distinct(phrases: list[str]) -> list[str]:
    """Without one that holds another: "thanks" finds every "thanks for"."""
    phrases = [form for each in phrases for form in each.split("|")]
    return [p for p in phrases if not any(p != q and sought(q) in sought(p) for q in phrases)]
