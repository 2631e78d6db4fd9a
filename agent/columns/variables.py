"""What could be measured of a population. Each variable is stored once, however it is worded."""

import asyncio
from collections import defaultdict

from armchair.memory.records import (
    PlannedColumn,
    Population,
    Property,
    Variable,
    stable_id,
)
from armchair.memory.store import Store
from armchair.tools.documents.length import is_length
from armchair.tools.synonyms import Synonyms
from armchair.tools.text.words import stems, words

from ..evidence.sentences import COMPARATIVE
from ..plan_rules import columns_in_hand, find_column
from .drafts import Measure


def variable_of(store: Store, prop: Property) -> Variable:
    """The variable behind a column, which is made if the column came from a person."""
    if known := store.all(Variable, property_id=prop.id):
        return min(known, key=lambda variable: variable.state == "unusable")
    variable = Variable(
        id=stable_id("fact", prop.id),
        population_id=prop.population_id,
        name=prop.label,
        yes_no=prop.kind == "binary",
        property_id=prop.id,
        pole=0 if prop.kind == "category" else 1,
        state="unusable" if is_length(prop) else "listed" if prop.question else "paid",
    )
    store.add(variable)
    return variable


class Variables:
    def __init__(self, store: Store, synonyms: Synonyms) -> None:
        self._store = store
        self._synonyms = synonyms
        self._locks: dict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def remember(
        self, population: Population, column: PlannedColumn, to_test: bool = True
    ) -> Variable:
        """The stored variable that means the same, or else a new one."""
        store = self._store
        if column.variable_id:
            return store.get(Variable, column.variable_id)
        if not column.is_spelled_out and (
            prop := find_column(self.in_hand(population), column.name)
        ):
            return variable_of(store, prop)
        async with self._locks[population.id]:
            if same := await self._same_as(population, column):
                return same
            variable = Variable(
                id=stable_id(population.id, words(column.name)),
                population_id=population.id,
                name=column.name,
                yes_no=column.kind == "binary",
                phrase=column.phrase if column.kind != "number" else "",
                state="listed" if to_test else "control",
            )
            store.add(variable)
            return store.get(Variable, variable.id)

    def bind(self, variable: Variable | None, planned: PlannedColumn, measure: Measure) -> None:
        """Gives a piloted column to its variable, or to a new one if it has none."""
        store, prop = self._store, measure.prop
        is_another_name = store.count(Variable, property_id=prop.id)
        if variable:
            store.update(
                variable,
                property_id=prop.id,
                pole=measure.pole,
                yes_no=prop.kind == "binary",
                opposite=measure.opposite,
                state="unusable" if is_another_name else variable.state,
            )
        elif not is_another_name:
            # A phrase may hold words that the question does not ask, and then it is not used.
            is_trait = measure.pole == 1 and (prop.kind != "number" or prop.indicators)
            is_said = planned.is_spelled_out or stems(COMPARATIVE.sub("", planned.phrase)) <= stems(
                f"{prop.label} {prop.question}"
            )
            phrase = planned.phrase if is_trait and is_said else ""
            store.update(variable_of(store, prop), phrase=phrase, opposite=measure.opposite)

    def in_hand(self, population: Population) -> list[Property]:
        return columns_in_hand(self._store, population.id)

    async def _same_as(self, population: Population, column: PlannedColumn) -> Variable | None:
        known = self._store.all(Variable, population_id=population.id)
        same = await self._synonyms.find(column.name, [each.name for each in known])
        return None if same is None else self._store.get(Variable, known[same].id)
