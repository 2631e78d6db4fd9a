"""Plans in steps that a small model can take.

Asked for a hypothesis outright, it offers "are adapted to their environment", or copies its
example. So it lists variables that can be measured, and then chooses two of them.
"""

import random
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import Any, Literal

from pydantic import create_model

from armchair.memory.records import (
    Command,
    Direction,
    Plan,
    PlannedColumn,
    PlannedPopulation,
    Population,
    Property,
    Unmeasurable,
    Variable,
)
from armchair.tools.models.steps import Objection, Reply, ask_step
from armchair.tools.tasks import map_limited
from armchair.tools.templates import render

from ..columns.measures import Columns
from ..columns.variables import variable_of
from ..ledger import Ledger
from ..plan import Parent, Step
from ..prompts import PROMPTS
from ..workbench import Workbench
from . import claims
from .briefing import briefing
from .stated import list_stated
from .traits import list_traits, read_aim

_OFFERED = 7
_NAMED_IN_PROMPT = 10
_FEWEST_UNPAID = 3  # or else more are listed
_BATCHES_IN_A_STEP = 4
_FRESH = 0.5
_ONE_CLUSTER = 0.7  # a pair this correlated is left to mining, which weighs it against the others
_TEMPERATURE = 0.4

Sides = tuple[list[Variable], list[Variable]]  # the causes on offer, and the outcomes


class StepwisePlanner:
    def __init__(self, bench: Workbench, question: str, ledger: Ledger, columns: Columns) -> None:
        self._bench = bench
        self._question = question
        self._ledger = ledger
        self._columns, self._subjects, self._variables = (
            columns,
            columns.subjects,
            columns.variables,
        )
        self._notes_seen = self._count_notes()
        self._ideas: dict[str, list[PlannedColumn]] = defaultdict(
            list
        )  # listed, and not yet stored

    async def read_question(self, question: str, supplied: bool) -> PlannedPopulation | None:
        return await claims.read_scope(self._bench, question, supplied)

    async def read_claim(self, population: Population, claim: str) -> Plan:
        return await claims.read_claim(self._bench, population, claim)

    async def propose(self, step: Step) -> Plan:
        if step.move == "recombined":
            return await self._choose(step, self._among_paid(step))
        if step.parent is None or step.move == "rival":
            return await self._with_a_new_variable(step)
        if step.move == "elsewhere":
            return await claims.carry_elsewhere(self._bench, step, step.parent)
        focus = render(PROMPTS / "focus.jinja", move=step.move, parent=step.parent)
        listed = (await self._list_more(step, focus))[:_OFFERED]
        return await self._follow(step, step.parent, listed, focus)

    async def _with_a_new_variable(self, step: Step) -> Plan:
        notes, population = self._count_notes(), step.population
        if step.is_first:
            await self._find_the_aim(population)
        if noted := notes > self._notes_seen:
            self._notes_seen, self._ideas[population.id] = notes, []
        if noted or len(self._unpaid(population)) < _FEWEST_UNPAID:
            if step.is_first and self._bench.settings.read:
                await self._subjects.draw(population)
                self._ideas[population.id] = await list_stated(self._bench, population)
            await self._list_more(step)
        causes, outcomes = self._on_offer(step)
        # Traits whose pairs were all set aside stay unpaid, and must not stop the listing.
        for _ in range(_BATCHES_IN_A_STEP if self._bench.planner.capabilities.packs else 1):
            if any(self._is_new(cause, outcome) for cause in causes for outcome in outcomes):
                break
            await self._list_more(step)
            causes, outcomes = self._on_offer(step)
        return await self._choose(step, (causes, outcomes))

    async def _find_the_aim(self, population: Population) -> None:
        store = self._bench.store
        if not self._subjects.named or claims.is_a_claim(self._question):
            return
        with suppress(Unmeasurable):
            if aim := await read_aim(self._bench.planner, population, self._question):
                measure = await self._columns.measure(population, aim, asked=True)
                store.update(variable_of(store, measure.prop), asked_about=True)

    def _on_offer(self, step: Step) -> Sides:
        paid = self._bench.store.all(Variable, population_id=step.population.id, state="paid")
        return self._new_sides(step, self._unpaid(step.population), paid)

    def _new_sides(self, step: Step, unpaid: list[Variable], paid: list[Variable]) -> Sides:
        """One side is what the question is about or else a column in hand, so one is paid for."""
        where = {"population_id": step.population.id, "state": ["listed", "paid"]}
        aims = self._bench.store.all(Variable, asked_about=True, **where)
        if step.parent:
            return unpaid, [step.parent.outcome]
        if aims:
            aim = aims[step.seed // 50 % len(aims)]
            own = [
                each
                for each in paid
                if not self._bench.store.count(Property, id=each.property_id, supplied=False)
            ]
            others = unpaid + self._to_offer([v for v in own if self._is_new(v, aim)], step.seed)
            return (others, [aim]) if aim == aims[-1] else ([aim], others)
        in_hand = self._to_offer(paid, step.seed)
        if step.is_first:  # the question itself may be about any pair
            return unpaid + in_hand, in_hand + unpaid
        return unpaid, in_hand + unpaid * (len(paid) < 2)

    async def _follow(self, step: Step, parent: Parent, listed: list[Variable], focus: str) -> Plan:
        """Links one further variable to a side of the finding."""
        if step.move != "mechanism":
            return await self._choose(step, (listed, [parent.outcome]), focus)
        plan = await self._choose(step, (listed, [parent.cause]), focus)
        return plan.but(exposure=plan.outcome, outcome=plan.exposure)

    def _among_paid(self, step: Step) -> Sides:
        explored = self._ledger.explored(step.population.id)

        def is_worth_asking(cause: Variable, outcome: Variable) -> bool:
            pair = explored.column_of[cause.id], explored.column_of[outcome.id]
            return (
                explored.closeness(*pair) < _ONE_CLUSTER
                and self._ledger.freshness(step.population.id, *pair) > _FRESH
            )

        paid = explored.variables
        for outcome in random.Random(step.seed).sample(paid, len(paid)):
            offered = self._to_offer([v for v in paid if self._is_new(v, outcome)], step.seed)
            if causes := [cause for cause in offered if is_worth_asking(cause, outcome)]:
                return causes, [outcome]
        raise Unmeasurable("Every pair of the columns in hand has been tested.")

    async def _list_more(self, step: Step, focus: str = "") -> list[Variable]:
        """Those that have no column yet. A `focus` stands in for the run's question."""
        store = self._bench.store
        known = store.top(Variable, "seq", _NAMED_IN_PROMPT, population_id=step.population.id)
        told = {
            "population": step.population,
            "question": focus or self._question,
            "focus": focus,
            "known": [variable.name for variable in reversed(known)],
            "copies": not self._bench.planner.abilities.varies_ideas,
            # Of a claim, further sides of its outcome are wanted; of a question, its causes.
            "aims": [name for (name,) in store.fields(Variable, "name", asked_about=True)][1:],
            **briefing(store),
        }
        ideas = [] if focus else self._ideas[step.population.id]
        with suppress(Unmeasurable):
            ideas += [] if ideas else await self._list(told, step.seed)
        taken = _OFFERED // 2 if focus and told["copies"] else _OFFERED
        next_few, ideas[:] = ideas[:taken], ideas[taken:]
        listed = await self._variables.remember_all(step.population, next_few)
        if self._bench.estimator.gateway.capabilities.packs:
            # Written and piloted in one batch, so that no hypothesis waits for a useless column.
            await map_limited(partial(self._try_out, step.population), listed, len(listed))
        return store.all(Variable, id=[each.id for each in listed], state="listed")

    async def _try_out(self, population: Population, variable: Variable) -> None:
        with suppress(Unmeasurable):
            await self._columns.measure(population, PlannedColumn.of(variable))

    async def _list(self, told: dict[str, Any], seed: int) -> list[PlannedColumn]:
        return await list_traits(self._bench.planner, told, seed)

    def _unpaid(self, population: Population) -> list[Variable]:
        return self._variables.unpaid(population, _OFFERED)

    def _count_notes(self) -> int:
        return self._bench.store.count(Command, action="note", state="taken up")

    def _to_offer(self, variables: Sequence[Variable], seed: int) -> list[Variable]:
        """Some that are nearest the question, and the rest by chance."""
        near = self._bench.meaning.nearest(self._question, [v.name for v in variables], 3, -1)
        others = random.Random(seed).sample(range(len(variables)), len(variables))
        return [variables[index] for index in dict.fromkeys(near + others)][:_OFFERED]

    def _is_new(self, cause: Variable, outcome: Variable) -> bool:
        return (
            self._ledger.is_untried(cause, outcome)
            and self._subjects.can_explain(cause.property_id)
            and self._subjects.can_be_explained(outcome.property_id)
        )

    async def _choose(self, step: Step, sides: Sides, focus: str = "") -> Plan:
        causes = [c for c in sides[0] if any(self._is_new(c, outcome) for outcome in sides[1])]
        outcomes = [o for o in sides[1] if any(self._is_new(cause, o) for cause in causes)]
        if not causes:
            raise Unmeasurable("The model named nothing new to measure.")
        # A small model's sign is a coin's, and a wrong one would cost a second hypothesis.
        guesses = not self._bench.planner.abilities.predicts_signs and step.move != "sharper"
        cause, outcome = causes[0], next(o for o in outcomes if self._is_new(causes[0], o))
        direction: Direction = "either"
        # With one side fixed, each of the others has its turn anyway.
        if not (guesses and 1 in (len(causes), len(outcomes))):
            cause, outcome, direction = await self._ask_to_choose(step, causes, outcomes, focus)
        return Plan(
            exposure=PlannedColumn.of(cause),
            outcome=PlannedColumn.of(outcome),
            direction="either" if guesses else direction,
        )

    async def _ask_to_choose(
        self, step: Step, causes: list[Variable], outcomes: list[Variable], focus: str
    ) -> tuple[Variable, Variable, Direction]:
        named = {variable.name: variable for variable in (*causes, *outcomes)}
        options = {"outcomes": [v.name for v in outcomes], "causes": [v.name for v in causes]}
        fields: dict[str, Any] = {
            "outcome": Literal[tuple(options["outcomes"])],
            "cause": Literal[tuple(options["causes"])],
            "correlation": Literal["positive", "negative"],
        }

        def check(reply: Any) -> None:
            if not self._is_new(named[reply.cause], named[reply.outcome]):
                raise Objection("Choose two different facts that have not been tested together.")

        told = briefing(self._bench.store) | options
        reply: Any = await ask_step(
            self._bench.planner,
            PROMPTS / "hypothesis.jinja",
            create_model("Choice", __base__=Reply, **fields),
            {"population": step.population, "question": focus or self._question, **told},
            check=check,
            temperature=_TEMPERATURE,
            seed=step.seed,
        )
        return named[reply.cause], named[reply.outcome], reply.correlation
