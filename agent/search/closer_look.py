"""Look closer at findings with the columns in hand, and again whenever one is added.

Exploration entities choose what to look at, and confirmation entities judge it.
"""

from collections.abc import Set
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from armchair.memory.records import (
    SUPPORTED,
    Challenge,
    Finding,
    Hypothesis,
    PlannedColumn,
    Population,
    Property,
    Subgroup,
    Unmeasurable,
    Variable,
)
from armchair.memory.store import Store
from armchair.tools.cells.filler import Fillers
from armchair.tools.progress import Reporter
from armchair.tools.stats.screening import best_explanation, correlation_gap

from ..columns.measures import Columns
from ..evidence.challenges import Challenger
from ..evidence.explored import Explored
from ..evidence.grading import publish
from ..evidence.testing import latest_test
from ..ledger import Ledger
from ..scrutiny.knowledge import agreement_of
from ..subjects.base import Subjects
from .follow_ups import is_dropped

_EXPLAINS = 0.6  # in exploration, a column that leaves less of an effect than this is tried
_ONE_THING = 0.8
_DIFFERS = 1.7  # as a z between a subgroup and the rest


@dataclass(frozen=True)
class CloserLook:
    store: Store
    fillers: Fillers
    reporter: Reporter
    ledger: Ledger
    subjects: Subjects
    columns: Columns

    async def at_finding(self, finding: Finding) -> None:
        """Once, for a correlation that holds: its obvious rivals."""
        store, id = self.store, finding.id
        holds = finding.in_estimates and finding.grade in (*SUPPORTED, "lead") and finding.score
        if not (holds and finding.is_correlation) or is_dropped(store, id):
            return
        if store.count(Challenge, hypothesis_id=id, kind="exceptions"):
            return
        hypothesis, challenger = store.get(Hypothesis, id), Challenger(store, id)
        population = store.get(Population, hypothesis.population_id)
        # A test that was spelled out pays for no other column.
        planned = (hypothesis.plan or hypothesis.variable_ids) and population.singular != "entity"
        if planned and self.subjects.named:
            await self._try_the_usual(population, challenger)
        await self._try_columns(self.ledger.explored(population.id), id, challenger.design.pair, 0)
        if planned and self.subjects.named and not challenger.design.curved:
            store.add(challenger.record("exceptions", None, ""))  # marks that it has been looked at
            publish(store, id)

    async def _try_the_usual(self, population: Population, challenger: Challenger) -> None:
        """Era or size, and region."""
        for variable in await self.columns.usual(population):
            with suppress(Unmeasurable):
                rival = self.store.get(Property, variable.property_id or "")
                if not await self._is_a_side(rival, challenger):
                    await self.annotate(challenger.design.id, variable)

    async def _is_a_side(self, rival: Property, challenger: Challenger) -> bool:
        """Body mass would explain away any finding about weight."""
        sides = self.store.each(Property, challenger.design.side_ids)
        for side in sides if rival.kind != "category" else ():
            if side.kind != "category":
                r = await agreement_of(self.fillers, rival, side, challenger.entities)
                if abs(r or 0) > _ONE_THING:
                    return True
        return False

    async def with_new_columns(self, population_id: str, taken: Set[str]) -> None:
        explored = self.ledger.explored(population_id)
        since, explored.looked_with = explored.looked_with, len(explored.variables)
        if since == explored.looked_with:
            return
        scores = self.store.fields(Finding, "id", "score", grade=list(SUPPORTED))
        supported = {id for id, score in scores if score}
        for pair, ids in list(self.ledger.designed.items()):
            for id in supported.intersection(ids).difference(taken):
                await self._try_columns(explored, id, pair, since)

    async def annotate(
        self, id: str, variable: Variable, in_place: int = 0, *, mechanism: bool = False
    ) -> str:
        """Test a finding again, allowing for a variable, or with it `in_place` of the outcome."""
        store = self.store
        if latest_test(store, id, "confirmation") is None:
            raise Unmeasurable(f"{id} has no confirmation to test again.")
        if not self.subjects.can_explain(variable.property_id):
            raise Unmeasurable(f"Only a trait can be allowed for, and {variable.name} is not one.")
        challenger, population = (
            Challenger(store, id),
            store.get(Population, variable.population_id),
        )
        measure = await self.columns.measure(population, PlannedColumn.of(variable))
        design, prop = challenger.design, measure.prop
        if prop.id in design.column_ids:
            raise Unmeasurable(f"{id} already uses {prop.label}.")
        if in_place * (measure.pole or 0) < 0:
            raise Unmeasurable(f"{prop.label} runs the other way.")
        await self.fillers.fill(prop, challenger.entities)
        if in_place:
            # Mined with the exposure, it would be a rewording that earned a grade on used entities.
            self.ledger.designed[frozenset((design.exposure_id, prop.id))].append(id)
            if store.get(Variable, variable.id).state == "listed":
                store.update(variable, state="unusable")
            challenge = challenger.remeasure(prop.id)
        else:
            challenge = challenger.allow_for("mechanism" if mechanism else "control", prop.id)
        store.add(challenge)
        publish(store, id)
        self.reporter.note(f"On {id}: {challenge.text}")
        return challenge.text

    async def _try_columns(self, explored: Explored, id: str, pair: Set[str], since: int) -> None:
        """Only with the columns from `since` on."""
        if len(pair) != 2 or not pair <= explored.index.keys():
            return
        store, (x, y) = self.store, sorted(explored.index[each] for each in pair)
        third, left = best_explanation(explored.r, x, y, explored.answers)
        explains = (
            third is not None and third >= since and abs(left) < _EXPLAINS * abs(explored.r[x, y])
        )
        group = _strongest_subgroup(explored, x, y, since)
        if not (explains or group) or is_dropped(store, id):
            return
        challenger = Challenger(store, id)
        if challenger.design.subgroup or challenger.design.curved:
            return
        settled = store.count(Challenge, hypothesis_id=id, kind="control", passed=False)
        if third is not None and explains and not settled:
            with suppress(Unmeasurable):
                await self.annotate(id, explored.variables[third])
        if group:
            await self.fillers.fill(store.get(Property, group.property_id), challenger.entities)
            store.add(*filter(None, [challenger.compare(group)]))
            publish(store, id)


def _strongest_subgroup(explored: Explored, x: int, y: int, since: int) -> Subgroup | None:
    best, widest = None, _DIFFERS
    for group, mask in explored.groups:
        by = explored.index[group.property_id]
        if by >= since and by not in (x, y):
            z = correlation_gap(explored.scores[x], explored.scores[y], mask)
            if (gap := np.sign(explored.r[x, y]) * z) > widest:
                best, widest = group, gap
    return best
