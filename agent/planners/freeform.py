"""A strong model writes whole plans. Code checks each, and a refused one is sent back with why."""

from collections import defaultdict
from typing import Any

from armchair.memory.records import (
    Finding,
    Hypothesis,
    InputError,
    Plan,
    PlannedPopulation,
    Population,
    Unmeasurable,
)
from armchair.tools.models.steps import Objection, Reply, ask_step

from ..plan import Planner, Step
from ..plan_rules import check_plan, columns_in_hand, read_plan
from ..prompts import PROMPTS
from ..workbench import Workbench
from .briefing import briefing

_PLANS_AT_ONCE = 5
_COLUMNS_SHOWN, _FINDINGS_SHOWN = 40, 30
_TOKENS_FOR_A_PLAN = 700
_TEMPERATURE = 0.7


class Plans(Reply):
    plans: list[Any]  # each is checked by itself, so that one bad plan loses no other

    @classmethod
    def model_json_schema(cls, *args: Any, **kwargs: Any) -> dict[str, Any]:
        plan = _strict(Plan.model_json_schema())
        shared = {"$defs": plan.pop("$defs"), "type": "object"}
        return _strict(shared | {"properties": {"plans": {"type": "array", "items": plan}}})


class FreeformPlanner:
    """If the model's first plans do not validate, all is left to the `fallback`."""

    def __init__(self, bench: Workbench, question: str, fallback: Planner) -> None:
        self._bench = bench
        self._question = question
        self._fallback = fallback
        self._able: bool | None = None
        self._waiting: dict[str, list[Plan]] = defaultdict(list)  # by population
        self._notes: list[str] = []

    async def read_question(self, question: str, supplied: bool) -> PlannedPopulation | None:
        return await self._fallback.read_question(question, supplied)

    async def read_claim(self, population: Population, claim: str) -> Plan:
        plans = await self._ask(population, 1, 0, claim=claim)
        return plans[0] if plans else await self._fallback.read_claim(population, claim)

    async def propose(self, step: Step) -> Plan:
        if step.move != "proposed":
            plans = await self._ask(step.population, 1, step.seed, step=step)
            return plans[0] if plans else await self._fallback.propose(step)
        waiting, notes = self._waiting[step.population.id], briefing(self._bench.store)["notes"]
        if notes != self._notes or not waiting:
            self._notes = notes
            waiting[:] = await self._ask(step.population, _PLANS_AT_ONCE, step.seed, step=step)
        return waiting.pop(0) if waiting else await self._fallback.propose(step)

    async def _ask(
        self,
        population: Population,
        count: int,
        seed: int,
        claim: str = "",
        step: Step | None = None,
    ) -> list[Plan]:
        """None, if the model is not up to it. Raises Unmeasurable if an able one failed."""
        if self._able is False:
            return []
        store, valid = self._bench.store, list[Plan]()
        in_hand, moves_on = columns_in_hand(store, population.id), step and step.move == "elsewhere"

        def check(reply: Plans) -> None:
            problems = []
            for fields in reply.plans[:count]:
                try:
                    plan = _read(fields, valid)
                    if not (moves_on or (claim and not population.supplied)):
                        plan = plan.but(population=None)
                    is_home = plan.population is None or plan.population.plural == population.name
                    check_plan(plan, in_hand * is_home, population.name)
                    if step and step.parent and not plan.exposure:
                        raise InputError("A follow-up links an exposure to an outcome.")
                    valid.append(plan)
                except InputError as problem:
                    problems.append(str(problem))
            if not valid:
                raise Objection(" ".join(problems[:2]) or "Give at least one plan.")

        names = [prop.label for prop in in_hand]
        shown = self._bench.meaning.nearest(claim or self._question, names, _COLUMNS_SHOWN, -1)
        told = briefing(store) | {
            "question": self._question,
            "population": population,
            "columns": [in_hand[index] for index in sorted(shown)],
            "findings": store.top(Finding, "changed", _FINDINGS_SHOWN, population=population.name),
            "under_way": [
                c for (c,) in store.fields(Hypothesis, "claim", state=["queued", "active"])
            ],
            "reads": bool(self._bench.settings.read),
            "count": count,
            "claim": claim,
            "step": step,
        }
        try:
            await ask_step(
                self._bench.planner,
                PROMPTS / "plans.jinja",
                Plans,
                told,
                check=check,
                temperature=0 if claim else _TEMPERATURE,
                seed=seed,
                max_tokens=_TOKENS_FOR_A_PLAN * (count + 1),
            )
        except Unmeasurable:
            if self._able:
                raise
            if self._able is None:
                self._bench.reporter.note(
                    "The model's whole plans did not validate, so it plans in small steps."
                )
        self._able = self._able or bool(valid)
        return valid


def _read(fields: Any, earlier: list[Plan]) -> Plan:
    """A strict schema has a model fill every field, and it spells a column out only once."""
    plan = read_plan({k: v for k, v in fields.items() if v} if isinstance(fields, dict) else fields)
    spelled_out = {column.name: column for each in earlier for column in each.columns}
    return plan.with_each(lambda c: c if c.is_spelled_out else spelled_out.get(c.name, c))


def _strict(schema: Any) -> Any:
    """Strict endpoints need every field required, and take no defaults or bounds."""
    if isinstance(schema, list):
        return list(map(_strict, schema))
    if not isinstance(schema, dict):
        return schema
    kept = {
        key: _strict(schema[key])
        for key in ("type", "enum", "items", "anyOf", "$ref")
        if key in schema
    }
    for group in ("$defs", "properties"):
        if group in schema:
            kept[group] = {k: _strict(v) for k, v in schema[group].items() if k != "variable_id"}
    if "properties" in kept:
        kept |= {"required": list(kept["properties"]), "additionalProperties": False}
    return kept
