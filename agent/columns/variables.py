"""What could be measured of a population. Each variable is stored once, however it is worded."""

import asyncio
from collections import defaultdict
from collections.abc import Sequence

from armchair.memory.records import (
    Hypothesis,
    PlannedColumn,
    Population,
    Property,
    Variable,
    stable_id,
)
from armchair.memory.store import Store
from armchair.tools.documents.length import is_length
from armchair.tools.tasks import map_limited
from armchair.tools.text.words import stems, words

from ..evidence.sentences import COMPARATIVE
from ..plan_rules import columns_in_hand, find_column
from ..workbench import Workbench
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
    def __init__(self, bench: Workbench, recognises_rewordings: bool) -> None:
        self._bench = bench
        self._recognises_rewordings = recognises_rewordings
        self._locks: dict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def remember(
        self, population: Population, column: PlannedColumn, to_test: bool = True
    ) -> Variable:
        """The stored variable that means the same, or else a new one."""
        store = self._bench.store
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

    async def remember_all(
        self, population: Population, columns: Sequence[PlannedColumn]
    ) -> list[Variable]:
        """Returns those that have no column yet."""
        # They are stored one at a time. Asked together first, the answers are in the journal.
        await map_limited(lambda each: self._same_as(population, each), columns, len(columns))
        found = [await self.remember(population, column) for column in columns]
        return list({each.id: each for each in found if each.state == "listed"}.values())

    def bind(self, variable: Variable | None, planned: PlannedColumn, measure: Measure) -> None:
        """Gives a piloted column to its variable, or to a new one if it has none."""
        store, prop = self._bench.store, measure.prop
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
        return columns_in_hand(self._bench.store, population.id)

    def unpaid(self, population: Population, most: int) -> list[Variable]:
        """The latest that were listed, and that no worker is measuring."""
        store = self._bench.store
        under_way = store.fields(Hypothesis, "variable_ids", state=["queued", "active"])
        busy = {id for (ids,) in under_way for id in ids}
        where = {"population_id": population.id, "state": "listed"}
        listed = store.top(Variable, "seq", most + len(busy), **where)
        return [v for v in listed if v.id not in busy][:most][::-1]

    async def _same_as(self, population: Population, column: PlannedColumn) -> Variable | None:
        if not self._recognises_rewordings:
            return None
        known = self._bench.store.all(Variable, population_id=population.id)
        same = await self._bench.synonyms.find(column.name, [each.name for each in known])
        return None if same is None else self._bench.store.get(Variable, known[same].id)
