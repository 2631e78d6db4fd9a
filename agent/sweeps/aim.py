"""What a run is to explain, and the person's own claim about it."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass

from armchair.memory.records import (
    Design,
    Hypothesis,
    InputError,
    Plan,
    PlannedColumn,
    PlannedPopulation,
    Population,
    Property,
    RunInfo,
    Unmeasurable,
)
from armchair.memory.store import Store

from ..columns.measures import Columns
from ..columns.variables import variable_of
from ..ledger import Ledger
from ..plan import Planner
from ..plan_rules import columns_in_hand, named_columns
from ..planners.claims import is_a_claim

_WHAT_HELPS = (
    "Ask about something that is a matter of record, give your own values with --data and "
    "--outcome, or have it read with --read."
)


@dataclass(frozen=True)
class Aim:
    outcome: Property | None = None  # None if the question names no one thing
    claim: tuple[Plan, Design] | None = None  # the person's own, if it is yet to be a row


@dataclass(frozen=True)
class Aiming:
    store: Store
    planner: Planner
    columns: Columns
    population_of: Callable[[PlannedPopulation], Awaitable[Population]]
    ledger: Ledger

    async def find(self, population: Population, *, may_plan: bool) -> Aim:
        """Asked again, it is answered from the store and the journal."""
        info = self.store.get(RunInfo, "run")
        in_hand = columns_in_hand(self.store, population.id)
        named = named_columns(in_hand, filter(None, [info.arguments.get("outcome")]))
        if planned := info.arguments.get("planned_outcome"):
            named = [await self._measured(population, PlannedColumn(**planned))]
        aim = Aim(named[0] if named else None)
        if may_plan and self.columns.subjects.named:
            if is_a_claim(info.question):
                aim = await self._of_the_claim(population, info, aim)
            elif not named:
                aim = Aim(await self._in_the_question(population, info.question))
        if aim.outcome is None:
            return aim
        try:
            outcome = await self.columns.as_an_outcome(aim.outcome)
        except Unmeasurable as reason:
            raise InputError(
                f"{reason} {_WHAT_HELPS if aim.outcome.question else ''}".strip()
            ) from None
        self.store.update(variable_of(self.store, outcome), asked_about=True)
        return Aim(outcome, aim.claim)

    async def _in_the_question(self, population: Population, question: str) -> Property | None:
        if (planned := await self.planner.read_outcome(population, question)) is None:
            return None
        return await self._measured(population, planned)

    async def _measured(self, population: Population, planned: PlannedColumn) -> Property:
        try:
            return (await self.columns.measure(population, planned, asked=True)).prop
        except Unmeasurable as reason:
            raise InputError(f"{reason} {_WHAT_HELPS}") from None

    async def _of_the_claim(self, population: Population, info: RunInfo, named: Aim) -> Aim:
        """A claim that cannot be a row, such as a share, is queued to be tested by itself."""
        store, own = self.store, self.store.all(Hypothesis)[info.inherited :]
        if asked := next((each for each in own if each.claim == info.question), None):
            design = store.find(Design, asked.id)
            stated = design and design.is_correlation and store.get(Property, design.outcome_id)
            return Aim(named.outcome or stated or None)
        plan, outcome = None, named.outcome
        with suppress(Unmeasurable):
            plan = await self.planner.read_claim(population, info.question)
        if plan and plan.exposure and plan.outcome:
            if plan.population and not population.supplied:
                population = await self.population_of(plan.population)
            try:
                measure = await self.columns.measure(population, plan.outcome, True, enrich=False)
            except Unmeasurable as reason:
                if outcome:
                    return named
                raise InputError(f"{reason} {_WHAT_HELPS}") from None
            outcome = outcome or measure.prop
            with suppress(Unmeasurable):
                draft = Hypothesis(id="", claim=info.question, population_id=population.id)
                design = await self.columns.design(draft, plan, population)
                is_plain = not (design.subgroup or design.covariate_ids)
                is_new = not self.ledger.designed.get(design.pair)
                if is_plain and is_new and design.outcome_id == outcome.id:
                    return Aim(outcome, (plan, design))
        if plan or not outcome:
            self.ledger.enqueue(claim=info.question, population_id=population.id, plan=plan)
        return Aim(outcome)
