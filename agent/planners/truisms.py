"""Explanations that would explain nothing: what follows the outcome, shows it, or means the same.

Embeddings tell these far better than a small model does.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import get_args

import numpy as np

from armchair.memory.records import PlannedColumn, Population, Property
from armchair.tools.text.meaning import Meaning

from ..plan import Idea, When

Column = Property | PlannedColumn

# Cosines, set on eight outcomes of five sorts.
_TRUISM = 0.6  # between the wordings of two columns
_ITS_FAMILY = 0.5  # between a column's and the name of a family
_ONE_ROW = 0.85
_TIMES: tuple[When, ...] = get_args(When)


def wording(column: Column) -> str:
    return getattr(column, "phrase", "") or column.name.replace("_", " ")


@dataclass(frozen=True)
class Likeness:
    meaning: Meaning
    population: Population

    def between(self, first: Column, second: Column) -> float:
        """Of the nearest two among their names, questions and signs."""
        return float((self._vectors(first) @ self._vectors(second).T).max())

    def is_a_rewording(self, column: Column, others: Sequence[Column]) -> bool:
        return any(self.between(column, other) >= _ONE_ROW for other in others)

    def _vectors(self, column: Column) -> np.ndarray:
        """Without the class, whose name would make any two questions alike."""
        asked = column.indicators or [column.question]
        texts = [column.name.replace("_", " "), getattr(column, "phrase", ""), *asked]
        noun = f"this {self.population.singular}"
        return self.meaning.vectors([text.replace(noun, "it") for text in texts if text])


@dataclass(frozen=True)
class Truisms:
    likeness: Likeness
    outcome: Property
    library: Sequence[Idea]
    said: When | None  # where the model places the outcome
    end: Property | None  # the date up to which it is counted, if it is the years between two

    @cached_property
    def _kin(self) -> list[Idea]:
        """The library's traits that are much the same as the outcome, the nearest first."""
        near = [(self.likeness.between(self.outcome, idea.column), idea) for idea in self.library]
        return [idea for r, idea in sorted(near, key=lambda each: -each[0]) if r >= _TRUISM]

    @cached_property
    def when(self) -> When | None:
        own = (idea.when for idea in self._kin if idea.column.name == self.outcome.label)
        return next(own, self.said)

    def include(self, idea: Idea) -> bool:
        """An idea from elsewhere takes the family and time of the library's nearest, if any is."""
        if not idea.family:
            near = {self.likeness.between(idea.column, each.column): each for each in self.library}
            if near and max(near) >= _TRUISM and self.include(near[max(near)]):
                return True
        if self.end and self.likeness.is_a_rewording(idea.column, [self.end]):
            return True
        if idea.when and self.when and _TIMES.index(idea.when) > _TIMES.index(self.when):
            return True
        if idea.family:
            family = PlannedColumn(name=idea.family)
            if idea.family in {each.family for each in self._kin} or (
                self.likeness.between(self.outcome, family) >= _ITS_FAMILY
            ):
                return True
        return self.likeness.between(self.outcome, idea.column) >= _TRUISM
