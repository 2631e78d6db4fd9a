"""Turn a chosen step into a hypothesis, or into a note on its parent."""

from dataclasses import dataclass
from typing import Any

from armchair.memory.records import (
    Design,
    Hypothesis,
    Opening,
    PlannedColumn,
    Population,
    Property,
    Unmeasurable,
    Variable,
)
from armchair.memory.store import Store
from armchair.tools.synonyms import Synonyms

from ..columns.variables import Variables, variable_of
from ..evidence.challenges import Challenger
from ..evidence.sentences import claim_of, question_of
from ..evidence.testing import latest_test
from ..ledger import Ledger
from ..plan import Parent, Planner, Step
from ..subjects.populations import population_of
from .closer_look import CloserLook
from .follow_ups import RELATIONS


@dataclass(frozen=True)
class Pursuit:
    store: Store
    synonyms: Synonyms
    ledger: Ledger
    planner: Planner
    variables: Variables
    closer_look: CloserLook
    seed: int

    async def pursue(self, opening: Opening) -> str:
        """Returns what came of it. Raises Unmeasurable if nothing did."""
        population = self.store.get(Population, opening.population_id)
        match opening.move:
            case "asked":
                return self._queue(opening, opening.text, plan=opening.plan)
            case "mined" if plan := opening.plan:  # a share or types
                return self._queue(
                    opening, plan.claim, variable_ids=opening.variable_ids, plan=plan
                )
            case "reversal":
                return self._reverse(opening, population)
            case "control":
                variable = await self.variables.remember(
                    population, PlannedColumn(name=opening.text)
                )
                return await self.closer_look.annotate(opening.parent or "", variable)
        return await self._plan(opening, population)

    async def _plan(self, opening: Opening, population: Population) -> str:
        seed = self.seed * 1_000_003 + self.store.count(Hypothesis)
        plan = await self.planner.follow_up(
            Step(opening.move, population, seed, self._parent(opening))
        )
        if plan.population:
            population = await population_of(self.store, self.synonyms, plan.population)
            if population.id == opening.population_id:
                raise Unmeasurable("The model named the same population again.")
        variables = [await self.variables.remember(population, column) for column in plan.columns]
        if "unusable" in (variable.state for variable in variables):
            raise Unmeasurable("That has no usable measure.")
        plan = plan.knowing([variable.id for variable in variables]).but(population=None)
        tested = variables[: len(plan.traits) or (2 if plan.exposure else 1)]
        if opening.move == "sharper":
            await self.closer_look.columns.measure(population, plan.columns[0])
            in_place = (plan.sign or 1) * tested[1].pole
            return await self.closer_look.annotate(opening.parent or "", tested[0], in_place)
        if not self.ledger.is_untried(*tested):
            raise Unmeasurable("That has been tried.")
        claim = plan.claim or plan.columns[0].name
        if plan.exposure:
            group = plan.subgroup or plan.covariates  # whose headline is built from the design
            claim = (
                question_of(population, *tested)
                if group or not plan.sign
                else claim_of(population, tested[0], tested[1], plan.sign)
            )
        where, ids = opening.but(population_id=population.id), [variable.id for variable in tested]
        return self._queue(where, claim, variable_ids=ids, plan=plan)

    def _parent(self, opening: Opening) -> Parent:
        store, id = self.store, opening.parent or ""
        design = store.get(Design, id)
        cause, outcome = self._sides(design)
        plain = not (design.subgroup or design.curved or 0 in (cause.pole, outcome.pole))
        if opening.move == "elsewhere" and not plain:
            raise Unmeasurable("It does not carry over to another population.")
        test = latest_test(store, id, "exploration") or latest_test(store, id, "confirmation")
        sign = (test.result.direction if test else 1) * cause.pole * outcome.pole
        wanted = opening.move == "exceptions" and latest_test(store, id, "confirmation")
        names = [entity.name for entity in Challenger(store, id).exceptions()] if wanted else []
        return Parent(store.get(Hypothesis, id).claim, cause, outcome, 1 if sign > 0 else -1, names)

    def _sides(self, design: Design) -> list[Variable]:
        store = self.store
        return [variable_of(store, prop) for prop in store.each(Property, design.measured_ids[:2])]

    def _reverse(self, opening: Opening, population: Population) -> str:
        design = self.store.get(Design, opening.parent or "")
        cause, outcome = self._sides(design)
        sign = -design.direction * cause.pole * outcome.pole
        claim = claim_of(population, cause, outcome, sign, design.subgroup, design.curved)
        with self.store.transaction():
            id = self._queue(opening, claim, variable_ids=[cause.id, outcome.id])
            self.ledger.adopt(design.but(id=id, direction=-design.direction))
        return id

    def _queue(self, opening: Opening, claim: str, **fields: Any) -> str:
        store = self.store
        if store.count(Opening, id=opening.id, state="closed"):
            raise Unmeasurable("Its branch was dropped meanwhile.")
        with store.transaction():
            store.update(opening, state="taken")
            return self.ledger.enqueue(
                claim=claim,
                population_id=opening.population_id,
                origin=opening.move,
                parent=opening.parent,
                relation=RELATIONS[opening.move] if opening.parent else "",
                **fields,
            ).id
