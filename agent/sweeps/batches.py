"""Choose the next rows of a run's sweeps, and register them all before any is tested."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, get_args

from armchair.memory.records import (
    Design,
    Hypothesis,
    Origin,
    Plan,
    PlannedColumn,
    Population,
    Property,
    Recollection,
    RunInfo,
    Sign,
    Sweep,
    Variable,
    stable_id,
)
from armchair.memory.store import Store
from armchair.tools.documents.coded import ANY_CODE

from ..columns.measures import Columns
from ..columns.variables import variable_of
from ..evidence.samples import members
from ..evidence.sentences import question_of
from ..evidence.stages import staged
from ..evidence.testing import registration_of_a_row
from ..ledger import Ledger
from ..mining.requirements import FEWEST_TO_MINE
from ..plan import Brief, Idea, Planner, When
from ..plan_rules import columns_in_hand, named_columns
from ..planners.explanations import Librarian
from ..settings import Settings
from ..subjects.more import may_have_more
from .aim import Aim

if TYPE_CHECKING:
    from ..mining.miner import Miner

ROWS_AT_ONCE = 20  # new columns; those in hand cost nothing, and all come at once
_OUTCOMES = 3  # of a question that names none
_TRIES = 2  # ideas that are piloted for each row that is wanted
_BESIDE_THE_LIBRARY = 3  # times as promising as a mined explanation must otherwise be

Timed = tuple[Property, Origin, When | None]


@dataclass(frozen=True)
class Row:
    design: Design
    origin: Origin
    plan: Plan | None = None
    explored: bool = False  # its author saw the exploration entities
    seen: int | None = None  # and the results of so many hypotheses
    error_share: float = 1.0


@dataclass
class Batch:
    population: Population
    room: int
    seed: int
    rows: list[Row] = field(default_factory=list)
    failed: list[Idea] = field(default_factory=list)

    @property
    def lacking(self) -> int:
        return self.room - len(self.rows)

    def has(self, pair: frozenset[str]) -> bool:
        return any(row.design.pair == pair for row in self.rows)


@dataclass(frozen=True)
class Batches:
    store: Store
    planner: Planner
    librarian: Librarian
    columns: Columns
    ledger: Ledger
    miner: "Miner | None"  # if there are documents

    async def plan(
        self, population: Population, aim: Aim, room: int, settings: Settings, *, may_plan: bool
    ) -> list[Hypothesis]:
        """Nothing is stored until all are chosen, so a run that is killed chooses them again."""
        seed = settings.seed * 1_000_003 + self.store.count(Hypothesis)
        batch = Batch(population, room, seed)
        if aim.claim:
            batch.rows.append(Row(aim.claim[1], "asked", aim.claim[0]))
        if aim.outcome:
            await self._explain(batch, aim.outcome, may_plan=may_plan)
        else:
            await self._cross(batch, may_plan=may_plan)
        designs = [await self.columns.design_as_tested(row.design) for row in batch.rows]
        with self.store.transaction():
            self.store.add(*(_set_aside(population, idea) for idea in batch.failed))
            return [
                self.register(row, design, complete=settings.complete)
                for row, design in zip(batch.rows, designs, strict=True)
            ]

    async def repeat(self, room: int, *, complete: bool) -> list[Hypothesis]:
        """The rows of an earlier sweep from memory that are yet to be read, if there are any."""
        store, designs = self.store, []
        earlier = store.all(Recollection, hypothesis_id=None)[:room]
        for each in earlier:
            sides = {"exposure_id": each.exposure_id, "outcome_id": each.outcome_id}
            design = Design(id="", direction=each.direction, **sides)
            designs.append(await self.columns.design_as_tested(design))
        rows = []
        with store.transaction():
            for each, design in zip(earlier, designs, strict=True):
                # A trait that is read as a mention keeps its words.
                for id, read in zip(
                    (each.exposure_id, each.outcome_id), design.side_ids, strict=True
                ):
                    for variable in store.all(Variable, property_id=id):
                        store.update(variable, property_id=read)
                rows.append(self.register(Row(design, each.origin), design, complete=complete))
                store.update(each, hypothesis_id=rows[-1].id)
        return rows

    def given(self, population: Population) -> list[Property]:
        """The user's properties in their order, and then their columns."""
        covariates = self._covariates(population)
        own = self.store.all(Property, population_id=population.id, supplied=True)
        return [prop for prop in own if prop not in covariates]

    async def _explain(self, batch: Batch, outcome: Property, *, may_plan: bool) -> None:
        for prop in self.given(batch.population):
            if batch.lacking > 0:
                self._offer(batch, await self.columns.as_tested(prop), outcome, "given")
        given = len(batch.rows)
        if batch.lacking > 0:
            await self._mine(batch, outcome)
        wanted = min(batch.lacking, ROWS_AT_ONCE + given - len(batch.rows)) * may_plan
        known = self._explanations(batch, outcome)
        for prop, origin, _ in await self._new_columns(batch, outcome, known, wanted):
            self._offer(batch, prop, outcome, origin)

    async def _mine(self, batch: Batch, outcome: Property) -> None:
        """In the exploration entities' documents, for what the other rows leave unexplained."""
        population, known = batch.population, self._explanations(batch, outcome)
        if self.miner is None:
            return
        from ..mining.miner import PROMISING

        entities = members(self.store, population.id, "exploration", [outcome, ANY_CODE])
        if len(entities) < FEWEST_TO_MINE * (not population.text_column):
            return
        least = PROMISING * (1 if population.text_column else _BESIDE_THE_LIBRARY)
        controls = [p for p in known + self._covariates(population) if not p.costs_by_the_row]
        count = min(batch.lacking, ROWS_AT_ONCE)
        for each in await self.miner.mine(outcome, entities, controls, count, batch.seed, least):
            self._offer(batch, each.prop, outcome, "mined", each.direction)

    def _explanations(self, batch: Batch, outcome: Property) -> list[Property]:
        paired = [pair for pair in self.ledger.designed if outcome.id in pair]
        ids = {id for pair in (*paired, *(r.design.pair for r in batch.rows)) for id in pair}
        return self.store.all(Property, id=list(ids - {outcome.id}))

    async def _cross(self, batch: Batch, *, may_plan: bool) -> None:
        """Each column in turn is the outcome, the latest in time first, and the others explain."""
        population, store, named = batch.population, self.store, self.columns.subjects.named
        given = [await self.columns.as_tested(prop) for prop in self.given(population)]
        paid = store.fields(Variable, "property_id", population_id=population.id, state="paid")
        made = store.all(Property, id=[id for (id,) in paid], supplied=False)
        pool: list[Timed] = [(prop, "given", None) for prop in given]
        for prop in (each for each in made if each not in given):
            idea = (
                await self.librarian.idea_of(population, prop) if named else Idea(PlannedColumn())
            )
            pool.append((prop, idea.origin, idea.when))
        await self._pair_off(batch, pool)
        if may_plan and batch.lacking > 0:
            # Each new column makes a row with each outcome in hand, or in a survey each trait.
            held = sum(self.columns.subjects.can_explain(prop.id) for prop, _, _ in pool)
            outcomes = max(_OUTCOMES - held, 0) * named
            wanted = min(
                math.ceil(batch.lacking / max(held + outcomes, 1)) + outcomes, ROWS_AT_ONCE
            )
            known = [prop for prop, _, _ in pool]
            await self._pair_off(batch, pool + await self._new_columns(batch, None, known, wanted))

    async def _pair_off(self, batch: Batch, pool: Sequence[Timed]) -> None:
        times = [None, *reversed(get_args(When))]
        for outcome, its_origin, _ in sorted(pool, key=lambda each: times.index(each[2])):
            for prop, origin, _ in pool:
                is_own = origin == its_origin == "given" or not self.columns.subjects.named
                if self._is_open(batch, prop, outcome) and (
                    is_own or not await self.librarian.is_a_truism(batch.population, prop, outcome)
                ):
                    self._offer(batch, prop, outcome, origin if origin != "given" else its_origin)

    async def _new_columns(
        self, batch: Batch, outcome: Property | None, known: list[Property], count: int
    ) -> list[Timed]:
        """An idea that the model cannot answer, or answers alike for all, gives way to the next."""
        if count <= 0 or batch.population.text_column:  # the library is of things, not of texts
            return []
        population, found = batch.population, list[Timed]()
        unusable = self.store.fields(
            Variable, "name", population_id=population.id, state="unusable"
        )
        brief = Brief(population, outcome, known, [name for (name,) in unusable], count, batch.seed)
        ideas = (await self.planner.explain(brief))[: _TRIES * count + ROWS_AT_ONCE // 2]
        while ideas and len(found) < count:
            turn, ideas = ideas[: count - len(found)], ideas[count - len(found) :]
            turn = [await self._with_its_variable(population, idea) for idea in turn]
            for idea, prop in zip(turn, await self.columns.try_out(population, turn), strict=True):
                if prop is None or prop in (outcome, *known, *(each for each, _, _ in found)):
                    batch.failed.append(idea)
                else:
                    found.append((prop, idea.origin, idea.when))
        return found

    async def _with_its_variable(self, population: Population, idea: Idea) -> Idea:
        """A bare name may be another for a column in hand, and else its question is written."""
        if idea.column.is_spelled_out:
            return idea
        variable = await self.columns.variables.remember(population, idea.column)
        return replace(idea, column=idea.column.but(variable_id=variable.id))

    def _is_open(self, batch: Batch, prop: Property, outcome: Property) -> bool:
        subjects, pair = self.columns.subjects, frozenset((prop.id, outcome.id))
        return (
            batch.lacking > 0
            and len(pair) == 2
            and not (batch.has(pair) or self.ledger.designed.get(pair))
            and subjects.can_explain(prop.id)
            and subjects.can_be_explained(outcome.id)
        )

    def _offer(
        self, batch: Batch, prop: Property, outcome: Property, origin: Origin, direction: Sign = 0
    ) -> None:
        design = Design(id="", exposure_id=prop.id, outcome_id=outcome.id, direction=direction)
        is_a_twin = origin != "given" and self.ledger.earlier_than(design)
        if self._is_open(batch, prop, outcome) and not is_a_twin:
            batch.rows.append(Row(design, origin))

    def register(self, row: Row, design: Design, *, complete: bool) -> Hypothesis:
        store = self.store
        sides = store.each(Property, design.side_ids)
        population = store.get(Population, sides[1].population_id)
        sweep = next(iter(store.all(Sweep, outcome_id=design.outcome_id)), None) or Sweep(
            id=f"s{store.count(Sweep) + 1}",
            population_id=population.id,
            outcome_id=design.outcome_id,
            covariate_ids=[prop.id for prop in self._covariates(population)],
        )
        variables = [variable_of(store, prop) for prop in sides]
        hypothesis = self.ledger.enqueue(
            claim=store.get(RunInfo, "run").question
            if row.origin == "asked"
            else question_of(population, *variables),
            population_id=population.id,
            origin=row.origin,
            variable_ids=[variable.id for variable in variables],
            plan=row.plan,
            sweep_id=sweep.id,
            seen=row.seen,
        )
        self.ledger.adopt(design := design.but(id=hypothesis.id))
        stops_early = not complete and row.origin != "asked"
        explored = row.explored or row.origin == "mined"
        registration = registration_of_a_row(store, design, explored=explored)
        registration = registration.but(stops_early=stops_early, error_share=row.error_share)
        if row.origin == "asked":  # which `resume` can extend, if it is undecided
            registration = staged(registration, None, last=not may_have_more(store, population))
        store.add(sweep, registration)
        return hypothesis

    def _covariates(self, population: Population) -> list[Property]:
        names = self.store.get(RunInfo, "run").arguments.get("covariates", [])
        return named_columns(columns_in_hand(self.store, population.id), names)


def _set_aside(population: Population, idea: Idea) -> Variable:
    """So that it is not offered again."""
    name = idea.column.name or idea.column.phrase
    return Variable(
        id=stable_id(population.id, "unusable", name),
        population_id=population.id,
        name=name,
        yes_no=idea.column.kind == "binary",
        state="unusable",
    )
