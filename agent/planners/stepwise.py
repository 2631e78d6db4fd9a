"""Plans in steps that a small model can take.

Asked for an explanation outright, it offers "are adapted to their environment", or copies its
example. So it chooses among the library's, and adds only a few of its own.
"""

from collections.abc import Sequence
from contextlib import suppress

from armchair.memory.records import (
    Plan,
    PlannedColumn,
    PlannedPopulation,
    Population,
    Unmeasurable,
    Variable,
)
from armchair.tools.templates import render

from ..plan import Brief, Idea, Step
from ..prompts import PROMPTS
from ..workbench import Workbench
from . import claims
from .briefing import briefing
from .explanations import Librarian
from .stated import list_stated
from .traits import list_traits, read_aim

_ROWS_FOR_EACH_OWN = 10
_NAMED_IN_PROMPT = 10


class StepwisePlanner:
    def __init__(self, bench: Workbench, question: str, librarian: Librarian) -> None:
        self._bench = bench
        self._question = question
        self._librarian = librarian

    async def read_question(self, question: str, supplied: bool) -> PlannedPopulation | None:
        return await claims.read_scope(self._bench, question, supplied)

    async def read_outcome(self, population: Population, question: str) -> PlannedColumn | None:
        return await read_aim(self._bench.planner, population, question)

    async def read_claim(self, population: Population, claim: str) -> Plan:
        return await claims.read_claim(self._bench, population, claim)

    async def explain(self, brief: Brief) -> list[Idea]:
        """What the documents state, and what a reader's note asks for, come before the library."""
        stated = [] if brief.known else await list_stated(self._bench, brief.population)
        listed = stated or await self._list(brief.population, self._question, brief.seed)
        own, chosen = list(map(Idea, listed)), await self._librarian.choose(brief)
        if stated or briefing(self._bench.store)["notes"]:
            first = (brief.count + 1) // 2
            ideas = own[:first] + chosen + own[first:]
        else:
            few = brief.count // _ROWS_FOR_EACH_OWN
            most = brief.count - few
            ideas = chosen[:most] + own[:few] + chosen[most : 2 * brief.count] + own[few:]
        return await self._librarian.screen(brief, ideas)

    async def follow_up(self, step: Step) -> Plan:
        """Links one further variable to a side of the finding."""
        parent, store = step.parent, self._bench.store
        if step.move == "elsewhere":
            return await claims.carry_elsewhere(self._bench, step, parent)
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
        store, model = self._bench.store, self._bench.planner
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
