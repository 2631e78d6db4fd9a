"""The passages that bear on a question, found by words and by meaning."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from armchair.memory.records import Property

from ..text.meaning import Meaning
from ..text.phrases import spelled
from ..text.words import stems
from .outline import PLAIN, asks
from .pages import Page
from .passages import Passage, in_context
from .questions import SUBJECT, unpronounced
from .subject import is_about_kin

_EMBEDDED = 3000  # passages, spread over the document; beyond them only shared words find one
_WORDS_WEIGHT = 0.3
_BY_WORDS = 10
_EARLY = 0.15
_OF_KIN = 0.2
_OF_BACK_MATTER = 0.4  # titles of works echo a question's words, and state nothing
_BACK_MATTER = re.compile(
    r"(?i)references|see also|external links|further reading|footnotes|bibliography"
)
_REPEATED = 0.25
_FIRST_HEADINGS = 3
_BRIEF = 30  # characters; a shorter passage may leave its topic to its heading
_ASKING = stems("they which where when year today ever any another")


class Document:
    """An entity's own page, or with `gathered` what other pages say of it."""

    def __init__(
        self, name: str, passages: Sequence[Passage], meaning: Meaning, gathered: bool = False
    ) -> None:
        self.name = name
        self.passages = [passage for passage in passages if passage.text]
        self.gathered = gathered
        self.found: dict[object, list[Passage]] = {}  # what its reader has sought in it
        self._meaning = meaning
        self._vectors: dict[Passage, np.ndarray] = {}

    @property
    def page(self) -> Page:
        return self.passages[0].page

    @property
    def length(self) -> int:
        """In words."""
        return sum(len(passage.text.split()) for passage in self.passages)

    @cached_property
    def spelled(self) -> str:
        return spelled(passage.text for passage in self.passages)

    @property
    def searchable(self) -> list[Passage]:
        return _spread(self.passages)

    @property
    def is_embedded(self) -> bool:
        return self.searchable[-1] in self._vectors

    def vectors(self, passages: Sequence[Passage]) -> np.ndarray:
        if new := [passage for passage in passages if passage not in self._vectors]:
            made = self._meaning.vectors(list(map(_searched, new))).astype(np.float16)
            self._vectors |= zip(new, made, strict=True)
        return np.array([self._vectors[passage] for passage in passages], np.float32)

    def nearness(self, prop: Property, passages: Sequence[Passage]) -> np.ndarray:
        """Of each, to the question or to the nearest of its examples."""
        wanted = self._meaning.vectors([f"{prop.label}: {_topic(prop)}", *prop.examples])
        return (
            np.asarray((self.vectors(passages) @ wanted.T).max(axis=1)) if passages else np.zeros(0)
        )

    def fits(self, characters: int) -> bool:
        return len(fitting(self.passages, characters)) == len(self.passages)

    def text_of(self, shown: Sequence[Passage]) -> str:
        is_whole = len(shown) == len(self.passages)
        return " ".join(self.page.text.split()) if is_whole else in_context(shown)

    def opening(self, characters: int) -> list[Passage]:
        """All of it, if that is at most twice as long."""
        if self.gathered:
            return []
        return self.passages if self.fits(2 * characters) else fitting(self.passages, characters)

    def with_context(self, shown: Sequence[Passage]) -> list[Passage]:
        """These, and then those that come with them, as a reply does with its question."""
        others = (other for each in shown for other in (*each.exchange, each.antecedent) if other)
        places = {(other.page, other.position) for other in others}
        beside = (each for each in self.passages if (each.page, each.position) in places)
        return list(dict.fromkeys([*shown, *beside]))

    def ranked(self, prop: Property, count: int, floor: float) -> list[Passage]:
        """Those nearest to the question, or to one of its examples.

        It sees one column, so it is blind too. A word counts for less once a chosen passage has it,
        so that each part of the question finds its own passage.
        """
        candidates = [passage for passage in self._stems if passage.may_answer(prop)]
        weights = {
            stem: 1 / math.log(1 + self._holding[stem]) * (1 + (stem in stems(prop.label)))
            for stem in stems(f"{prop.label} {_topic(prop)}") - _ASKING
            if self._holding[stem]
        }
        overlaps = {each: sorted(weights.keys() & self._stems[each]) for each in candidates}

        def shared(passage: Passage) -> float:
            return sum(map(weights.__getitem__, overlaps[passage]))

        by_words = sorted(candidates, key=shared, reverse=True)[:_BY_WORDS]
        embedded = list(dict.fromkeys([*_spread(candidates), *by_words]))
        closeness = {
            passage: similarity
            + _EARLY / (1 + passage.position / 20)  # a subject's main facts come first
            - _OF_KIN * is_about_kin(passage.text, prop)
            - _OF_BACK_MATTER * any(_BACK_MATTER.fullmatch(each.text) for each in passage.headings)
            for passage, similarity in zip(embedded, self.nearness(prop, embedded), strict=True)
            if similarity >= floor or shared(passage)
        }
        scale = _WORDS_WEIGHT / (max(map(shared, by_words), default=0) or 1)
        chosen: list[Passage] = []
        while closeness and len(chosen) < count:
            chosen.append(max(closeness, key=lambda each: closeness[each] + scale * shared(each)))
            del closeness[chosen[-1]]
            for stem in overlaps[chosen[-1]]:
                weights[stem] *= _REPEATED
        return chosen

    @cached_property
    def _stems(self) -> dict[Passage, set[str]]:
        """A marked heading says nothing by itself, unless it asks."""
        return {
            passage: stems(_searched(passage))
            for passage in self.passages
            if passage.line.depth in (0, PLAIN) or asks(passage.text)
        }

    @cached_property
    def _holding(self) -> Counter[str]:
        return Counter(stem for own in self._stems.values() for stem in own)


def fitting(passages: Sequence[Passage], characters: int) -> list[Passage]:
    """As many of the first as fit. One always does, with its headings."""
    kept: list[Passage] = []
    for passage in passages:
        characters -= len(unpronounced(passage.text))
        if characters < 0 and kept and (not kept[-1].line.depth or len(kept) > _FIRST_HEADINGS):
            break
        kept.append(passage)
    return kept


def _topic(prop: Property) -> str:
    """Every sentence is about "this laureate", so those words would only mislead."""
    return SUBJECT.sub("they", prop.question)


def _searched(passage: Passage) -> str:
    above = passage.headings[-1:] if len(passage.labelled) < _BRIEF else ()
    topics = [
        each.text for each in above if each.position and each.position == passage.position - 1
    ]
    return " ".join([*topics, passage.labelled])


def _spread(passages: list[Passage]) -> list[Passage]:
    first = _EMBEDDED // 2
    step = max(math.ceil((len(passages) - first) / first), 1)
    return [*passages[:first], *passages[first::step]]
