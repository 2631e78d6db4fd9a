"""From a plan to a design: find, or write and pilot, a column for each thing that it names."""

import asyncio
import json
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from armchair.memory.records import (
    Design,
    Hypothesis,
    Plan,
    PlannedColumn,
    Population,
    Property,
    RunInfo,
    Unmeasurable,
    Variable,
)
from armchair.memory.store import Store
from armchair.tools.cells.filler import Fillers
from armchair.tools.models.gateway import Gateway
from armchair.tools.models.steps import Objection
from armchair.tools.progress import Reporter
from armchair.tools.synonyms import Synonyms
from armchair.tools.tasks import map_limited
from armchair.tools.templates import render

from ..evidence.samples import has_group
from ..evidence.sentences import predicate
from ..plan import Idea
from ..plan_rules import find_column
from ..prompts import PROMPTS
from ..subjects.base import Subjects
from ..subjects.definitions import define_column
from ..subjects.populations import has_names
from .bases import column_as_tested, design_as_tested
from .designs import design_of
from .drafts import Drafter, Measure
from .pilot import PILOT_SIZE, pilot, pilot_entities, require_an_outcome
from .variables import Variables, variable_of

_DRAFTS = 3


class Columns:
    def __init__(
        self,
        store: Store,
        model: Gateway,
        fillers: Fillers,
        synonyms: Synonyms,
        reporter: Reporter,
        subjects: Subjects,
    ) -> None:
        self._store = store
        self._model = model
        self._fillers = fillers
        self._synonyms = synonyms
        self._reporter = reporter
        self._drafter = Drafter(store, model, synonyms, subjects)
        self._locks: dict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self.subjects = subjects
        self.at_once = fillers.at_once
        self.variables = Variables(store, synonyms)

    async def design(self, hypothesis: Hypothesis, plan: Plan, population: Population) -> Design:
        """A rare group is drawn only for one side of what a person asked."""
        store, asked, measures = self._store, hypothesis.origin == "asked", list[Measure]()
        for place, planned in enumerate(plan.columns):
            is_side = plan.exposure is not None and place < 2
            enrich = is_side and not any(has_group(store, each.prop) for each in measures)
            measures.append(await self.measure(population, planned, asked, enrich))
        for measure in (
            measures[:2] if hypothesis.claim == store.get(RunInfo, "run").question else ()
        ):
            store.update(variable_of(store, measure.prop), asked_about=True)
        design = await design_of(self._synonyms, self.subjects, hypothesis.id, plan, measures)
        return design if asked else design.but(added_ids=design.covariate_ids)

    async def design_as_tested(self, design: Design) -> Design:
        return await design_as_tested(self._store, self._fillers, design)

    async def as_tested(self, prop: Property) -> Property:
        return await column_as_tested(self._store, self._fillers, prop)

    async def as_an_outcome(self, prop: Property) -> Property:
        """Raises Unmeasurable if there is nothing in it to explain."""
        prop = await self.as_tested(prop)
        await require_an_outcome(self._store, self._fillers, prop)
        return prop

    async def prepare_pilots(
        self, population: Population, columns: Sequence[PlannedColumn]
    ) -> None:
        """Side by side, so that they share batches and documents."""
        written = [define_column(each, population) for each in columns if each.is_spelled_out]
        for prop in written[:1] if has_names(self._store) else ():
            self._store.add(*written)
            entities = pilot_entities(self._store, population.id, prop)[:PILOT_SIZE]
            await self._fillers.prepare(written, entities)

    async def try_out(self, population: Population, ideas: Sequence[Idea]) -> list[Property | None]:
        """None for one that is unusable."""
        await self.prepare_pilots(population, [idea.column for idea in ideas])

        async def measure(idea: Idea) -> Property | None:
            with suppress(Unmeasurable):
                return (await self.measure(population, idea.column)).prop
            return None

        return await map_limited(measure, ideas, self.at_once)

    async def usual(self, population: Population) -> list[Variable]:
        """Era or size, and region, where the class has a name and they can be measured."""
        if not self.subjects.named or population.singular == "entity" or population.text_column:
            return []
        found = []
        for fields in json.loads(render(PROMPTS / "rivals.jinja", population=population)):
            with suppress(Unmeasurable):
                planned = PlannedColumn(**fields)
                variable = await self.variables.remember(population, planned, to_test=False)
                await self.measure(population, planned.but(variable_id=variable.id))
                found.append(self._store.get(Variable, variable.id))
        return found

    async def measure(
        self,
        population: Population,
        planned: PlannedColumn,
        asked: bool = False,
        enrich: bool = True,
    ) -> Measure:
        """What a person `asked` about is tried harder, and may have a rare group drawn for it."""
        store = self._store
        async with self._locks[planned.variable_id or planned.name or planned.phrase]:
            variable = store.find(Variable, planned.variable_id or "")
            if variable and variable.property_id:
                return Measure(store.get(Property, variable.property_id), variable.pole)
            if variable and variable.state == "unusable":
                raise Unmeasurable(f"There is no usable measure of {variable.name}.")
            spelled_out = planned.is_spelled_out
            if variable and not spelled_out:
                kind = "binary" if variable.yes_no and variable.phrase else None
                planned = PlannedColumn.of(variable).but(phrase=predicate(variable), kind=kind)
            elif not spelled_out and (
                known := find_column(self.variables.in_hand(population), planned.name)
            ):
                return Measure(known, variable_of(store, known).pole and 1)
            asked = asked or bool(variable and variable.asked_about)
            # There are always more traits to try, and a question that is given is not reworded.
            drafts = 1 if spelled_out or (planned.kind == "binary" and not asked) else _DRAFTS
            rejected: list[tuple[Property, str]] = []
            try:
                for _ in range(drafts):
                    measure = await self._drafter.draft(population, planned, rejected)
                    group = planned.phrase if asked and enrich and measure.pole == 1 else None
                    try:
                        if measure.pole is None:
                            raise Objection("It does not measure what the phrase says.")
                        await self.subjects.draw(population)
                        measure = replace(measure, prop=await self.as_tested(measure.prop))
                        await pilot(
                            self._store,
                            self._fillers,
                            self._reporter,
                            self.subjects,
                            population,
                            measure.prop,
                            group,
                        )
                    except Objection as problem:
                        rejected.append((measure.prop, str(problem)))
                    else:
                        self.variables.bind(variable, planned, measure)
                        return measure
                what, (last, fault) = planned.phrase or planned.name, rejected[-1]
                raise Unmeasurable(
                    f'Found no way to measure "{what}". Of "{last.question}": {fault}'
                )
            except Unmeasurable:
                if variable:
                    store.update(variable, state="unusable")
                raise
