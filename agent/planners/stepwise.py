"""Plans in steps that a small model can take.

Asked for an explanation outright, it offers "are adapted to their environment", or copies its
example. So it chooses among the library's, and its own come only after those.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from armchair.memory.records import (
    Plan,
    PlannedColumn,
    PlannedPopulation,
    Population,
    Unmeasurable,
    Variable,
)
from armchair.memory.store import Store
from armchair.tools.cells.asker import Asker
from armchair.tools.cells.filler import Fillers
from armchair.tools.models.gateway import Gateway
from armchair.tools.templates import render

from ..plan import Brief, Idea, Step
from ..prompts import PROMPTS
from . import claims
from .briefing import briefing
from .explanations import Librarian
from .stated import list_stated
from .traits import list_traits, read_aim

_NAMED_IN_PROMPT = 10


@dataclass(frozen=True)
class StepwisePlanner:
    store: Store
    model: Gateway
    asker: Asker
    fillers: Fillers
    question: str
    librarian: Librarian

    async def read_question(self, question: str, supplied: bool) -> PlannedPopulation | None:
        return await claims.read_scope(self.model, question, supplied)

    async def read_outcome(self, population: Population, question: str) -> PlannedColumn | None:
        return await read_aim(self.model, population, question)

    async def read_claim(self, population: Population, claim: str) -> Plan:
        return await claims.read_claim(self.model, population, claim)

    async def explain(self, brief: Brief) -> list[Idea]:
        """What the documents state, and what a reader's note asks for, come before the library."""
        stated = (
            []
            if brief.known
            else await list_stated(self.store, self.model, self.fillers, brief.population)
        )
        chosen, listed = await self.librarian.choose(brief), list(stated)
        first = (brief.count + 1) // 2 if stated or briefing(self.store)["notes"] else 0
        if not stated and (first or len(chosen) < 2 * brief.count):  # as half may fail their pilot
            listed += await self._list(brief.population, self.question, brief.seed)
        own = list(map(Idea, listed))
        return await self.librarian.screen(brief, own[:first] + chosen + own[first:])

    async def follow_up(self, step: Step) -> Plan:
        """Links one further variable to a side of the finding."""
        parent, store = step.parent, self.store
        if step.move == "elsewhere":
            return await claims.carry_elsewhere(self.model, self.asker, step, parent)
        focus = render(PROMPTS / "focus.jinja", move=step.move, parent=parent)
        listed = await self._list(step.population, focus, step.seed)
        known = {name for (name,) in store.fields(Variable, "name")}
        new = next((column for column in listed if column.name not in known), None)
        if new is None:
            raise Unmeasurable("The model named nothing new to measure.")
        if step.move == "mechanism":
            return Plan(exposure=PlannedColumn.of(parent.cause), outcome=new)
        return Plan(exposure=new, outcome=PlannedColumn.of(parent.outcome))

    async def _list(self, population: Population, aim: str, seed: int) -> Sequence[PlannedColumn]:
        store, model = self.store, self.model
        known = store.top(Variable, "seq", _NAMED_IN_PROMPT, population_id=population.id)
        told = briefing(store) | {
            "population": population,
            "question": aim,
            "known": [variable.name for variable in reversed(known)],
            "copies": not model.abilities.varies_ideas,
        }
        with suppress(Unmeasurable):
            return await list_traits(model, told, seed)
        return []
