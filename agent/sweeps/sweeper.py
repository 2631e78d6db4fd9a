"""One step of a run's sweeps: the next third of the rows under way, or else the next rows."""

import asyncio
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass

from armchair.memory.records import (
    THIRDS,
    Design,
    Entity,
    Glimpse,
    Hypothesis,
    InputError,
    Opening,
    Population,
    Property,
    Registration,
    RunInfo,
    Sweep,
    Unmeasurable,
)
from armchair.tools.stats.discovery import FALSE_DISCOVERY_RATE
from armchair.tools.tasks import map_limited

from ..columns.measures import Columns
from ..columns.variables import variable_of
from ..evidence.grading import publish
from ..evidence.sizing import size_up
from ..faults import as_unmeasurable, recording_faults
from ..ledger import Ledger
from ..plan import Planner
from ..subjects.populations import has_names, home_population
from ..workbench import Workbench
from . import thirds
from .added import Settle, add_rows
from .aim import Aiming
from .batches import Batches

_LOOKS_AT_ONCE = 25  # rows
_FOR_READERS = 0.05  # seconds


@dataclass(frozen=True)
class Sweeper:
    bench: Workbench
    planner: Planner
    columns: Columns
    ledger: Ledger
    aiming: Aiming
    batches: Batches
    on_third: Callable[[float], None]  # is told how many seconds the rest may take

    async def plan(self, room: int) -> list[Hypothesis]:
        """What it queued: the rows, or a claim that is tested by itself first."""
        try:
            with as_unmeasurable():
                return await self._plan(room)
        except Unmeasurable as reason:
            self.bench.reporter.note(f"No further explanations could be planned. {reason}")
            return []

    async def _plan(self, room: int) -> list[Hypothesis]:
        store, before = self.bench.store, self.bench.store.count(Hypothesis)
        population = home_population(store)
        assert population is not None
        await self.columns.subjects.draw(population)
        if rows := await self.batches.repeat(room, complete=self.bench.settings.complete):
            return rows
        population, may_plan = await self._with_its_class(population, room)
        aim = await self.aiming.find(population, may_plan=may_plan)
        if store.count(Hypothesis) == before:
            if aim.outcome:
                population = store.get(Population, aim.outcome.population_id)
            settings, may_plan = self.bench.settings, may_plan and has_names(store)
            await self.batches.plan(population, aim, room, settings, may_plan=may_plan)
        return store.all(Hypothesis)[before:]

    async def take_up(self, openings: Sequence[Opening], settle: Settle) -> list[Hypothesis]:
        """Explanations that were written down: those of the first one's outcome."""
        store, outcome_id = self.bench.store, openings[0].outcome_id
        own = [each for each in openings if each.outcome_id == outcome_id]
        outcome = store.get(Property, outcome_id) if outcome_id else await self._own_outcome()
        if outcome is None:
            for opening in own:
                settle(opening, "The question names no one outcome. Name one.", worked=False)
            return []
        complete = self.bench.settings.complete
        return await add_rows(self.batches, own, outcome, settle, complete=complete)

    async def _own_outcome(self) -> Property | None:
        store = self.bench.store
        population = home_population(store)
        assert population is not None
        await self.columns.subjects.draw(population)
        population, may_plan = await self._with_its_class(population, 0)
        may_plan = may_plan and "planned_outcome" not in store.get(RunInfo, "run").arguments
        return (await self.aiming.find(population, may_plan=may_plan)).outcome

    async def advance(self, rows: Sequence[Hypothesis]) -> None:
        store = self.bench.store
        third, began, count = thirds.next_third(store, rows), time.monotonic(), len(rows)
        if third < THIRDS or store.count(Glimpse, id=[row.id for row in rows]):
            self.bench.reporter.note(
                f"Third {third} of {THIRDS}. Explanations still open: {count}."
            )
        for props, entities in thirds.wanted(store, rows, third):
            await self._fill(props, entities, rows)
        rows = [row for row in thirds.unfinished(store) if row in rows]
        for id in {row.sweep_id or "" for row in rows} if third == THIRDS else ():
            own = [row for row in rows if row.sweep_id == id]
            if any(_may_hold(store.find(Glimpse, row.id)) for row in own):
                await self._add_the_usual(store.get(Sweep, id), own)
        for start in range(0, len(rows), _LOOKS_AT_ONCE):
            some = rows[start : start + _LOOKS_AT_ONCE]
            thirds.look(store, some, third, has_sources=bool(self.bench.sources))
            if len(rows) > _LOOKS_AT_ONCE:  # or nobody could read the run meanwhile
                await asyncio.sleep(_FOR_READERS)
        with recording_faults(store):  # the rows keep their grades without their sizes
            for id in {row.sweep_id or "" for row in rows}:
                size_up(store, id)
        left = {row.id for row in thirds.unfinished(store)}
        for row in (each for each in rows if each.id not in left):
            for prop in store.each(Property, store.get(Design, row.id).side_ids):
                variable = store.update(variable_of(store, prop), state="paid")
                self.ledger.explored(prop.population_id).add(variable)
        publish(store, *(row.id for row in rows))
        self.on_third((time.monotonic() - began) * len(left) / count * (THIRDS - third))

    async def _with_its_class(self, population: Population, room: int) -> tuple[Population, bool]:
        """The user's own explanations of their own outcome need no planning, until they run out."""
        store, info = self.bench.store, self.bench.store.get(RunInfo, "run")
        if not self.columns.subjects.named:
            return population, True
        tested = {id for pair in self.ledger.designed for id in pair}
        untested = sum(prop.id not in tested for prop in self.batches.given(population))
        suffice = untested - (not tested) >= room or not has_names(store)
        if "outcome" in info.arguments and suffice:
            return population, False
        if population.singular == "entity":
            with suppress(InputError):
                if scope := await self.planner.read_question(info.question, population.supplied):
                    names = {"name": scope.plural, "singular": scope.singular, "realm": scope.realm}
                    population = store.update(population, **names)
        return population, population.singular != "entity"

    async def _fill(
        self, props: Sequence[Property], entities: Sequence[Entity], rows: Sequence[Hypothesis]
    ) -> None:
        bench, store = self.bench, self.bench.store

        async def fill(prop: Property) -> None:
            needing = [row.id for row in rows if prop.id in store.get(Design, row.id).column_ids]
            with recording_faults(store, *needing):
                await bench.fillers.fill(prop, entities)
            advance(1)
            await asyncio.sleep(0)  # a counted column waits for nothing

        with bench.reporter.task("Columns", len(props)) as advance:
            with recording_faults(store):  # the column that has one will meet it again
                await bench.fillers.prepare(props, entities)
            await map_limited(fill, props, bench.steps_at_once)

    async def _add_the_usual(self, sweep: Sweep, rows: Sequence[Hypothesis]) -> None:
        """For the regression of all its rows together."""
        store = self.bench.store
        usual = await self.columns.usual(store.get(Population, sweep.population_id))
        ids = [id for each in usual if (id := each.property_id) and id != sweep.outcome_id]
        registered = store.all(Registration, id=[row.id for row in rows])
        wanted = min((each.entity_ids for each in registered), key=len)
        props = store.each(Property, [*sweep.covariate_ids, *ids])
        await self._fill(props, store.all(Entity, id=wanted), [])
        store.update(sweep, usual_ids=ids)


def _may_hold(so_far: Glimpse | None) -> bool:
    return so_far is None or bool(so_far.result and so_far.result.p < FALSE_DISCOVERY_RATE)
