"""A population's paid columns, for its exploration entities alone, as one matrix."""

from typing import Any

import numpy as np

from armchair.memory.records import Entity, Population, Property, Subgroup, Variable
from armchair.memory.store import Store
from armchair.tools.stats.association import Column
from armchair.tools.stats.screening import standardised

from .samples import members

TWINS = 0.9  # columns this correlated count as one, in the budget and in the ranking
_MOST_GROUPS = 16


class Explored:
    def __init__(self, store: Store, population_id: str) -> None:
        self._store = store
        self._population_id = population_id
        self.simulated = store.get(Population, population_id).simulated
        self.entities: list[Entity] = []
        self.answers: list[int] = []  # the columns of a survey's questions, which explain nothing
        self.variables: list[Variable] = []
        self.columns: list[Column] = []  # with None for a missing value
        self.index: dict[str, int] = {}  # by property
        self.column_of: dict[str, str] = {}  # by variable
        self.scores = self.r = np.zeros((0, 0))
        self.groups: list[tuple[Subgroup, np.ndarray]] = []
        for variable in store.all(Variable, population_id=population_id, state="paid"):
            self.add(variable)
        self.looked_with = len(self.variables)  # the columns that findings have been tried against

    def add(self, variable: Variable) -> None:
        if variable.property_id is None or variable.property_id in self.index:
            return
        self.entities = self.entities or members(self._store, self._population_id, "exploration")
        prop = self._store.get(Property, variable.property_id)
        cells = self._store.cells(prop, self.entities)
        values: list[Any] = [
            cell.measurement if (cell := cells.get(e.id)) else None for e in self.entities
        ]
        numbers = np.array([None if prop.kind == "category" else v for v in values], dtype=float)
        self.index[prop.id] = len(self.variables)
        self.answers += [len(self.variables)] * prop.is_survey_question
        self.variables.append(variable)
        self.columns.append(Column(prop.label, prop.kind, values))
        self.column_of[variable.id] = prop.id
        self.scores = np.vstack([self.scores.reshape(-1, len(values)), standardised(numbers)])
        self.r = self.scores @ self.scores.T / len(values)
        np.fill_diagonal(self.r, 1)
        for group in _subgroups(prop)[: _MOST_GROUPS - len(self.groups)]:
            self.groups.append(
                (group, np.array([v is not None and group.holds(v) for v in values]))
            )

    def variable(self, id: str) -> Variable:
        return self.variables[self.index[self.column_of[id]]]

    def closeness(self, first: str, second: str) -> float:
        if first == second:
            return 1.0
        known = first in self.index and second in self.index
        return abs(float(self.r[self.index[first], self.index[second]])) if known else 0.0

    def twins(self, property_id: str) -> list[str]:
        if property_id not in self.index:
            return [property_id]
        close = np.flatnonzero(np.abs(self.r[self.index[property_id]]) >= TWINS)
        is_answer = self.index[property_id] in self.answers
        return [
            self.variables[row].property_id or ""
            for row in close
            if (row in self.answers) == is_answer
        ]


def _subgroups(prop: Property) -> list[Subgroup]:
    if prop.kind == "binary":
        return [
            Subgroup(
                property_id=prop.id, description=f'{word} "{prop.label}"', above=word == "with"
            )
            for word in ("with", "without")
        ]
    return [
        Subgroup(property_id=prop.id, description=f'with {prop.label} "{level}"', level=level)
        for level in prop.levels[:4]
    ]
