"""A strong model writes whole plans. Code checks each, and a refused one is sent back with why."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

from armchair.memory.records import (
    Finding,
    InputError,
    Plan,
    PlannedColumn,
    PlannedPopulation,
    Population,
    Unmeasurable,
)
from armchair.memory.store import Store
from armchair.tools.cells.filler import Fillers
from armchair.tools.models.gateway import Gateway
from armchair.tools.models.steps import Objection, R, Reply, ask_step
from armchair.tools.progress import Reporter
from armchair.tools.text.meaning import Meaning
from armchair.tools.text.words import key_words

from ..plan import Brief, Idea, Planner, Step
from ..plan_rules import check_blind, check_column, check_plan, columns_in_hand, read_plan
from ..prompts import PROMPTS
from .briefing import briefing
from .explanations import Librarian

_SPARE = 4  # columns beyond those wanted
_NOT_ASKED = ("variable_id", "examples", "phrases")
_TRIED_SHOWN = 100
_COLUMNS_SHOWN, _FINDINGS_SHOWN = 40, 30
_TOKENS_FOR_A_PLAN, _TOKENS_FOR_A_COLUMN = 1400, 150
_TEMPERATURE = 0.7


class Plans(Reply):
    plans: list[Any]

    @classmethod
    def model_json_schema(cls, *args: Any, **kwargs: Any) -> dict[str, Any]:
        return _list_schema("plans", Plan)


class Explanations(Reply):
    columns: list[Any]  # each is checked by itself, so that a bad one loses no other

    @classmethod
    def model_json_schema(cls, *args: Any, **kwargs: Any) -> dict[str, Any]:
        return _list_schema("columns", PlannedColumn)


class FreeformPlanner:
    """If the model's first plans do not validate, all is left to the `fallback`."""

    def __init__(
        self,
        store: Store,
        model: Gateway,
        fillers: Fillers,
        meaning: Meaning,
        reporter: Reporter,
        question: str,
        fallback: Planner,
        librarian: Librarian,
    ) -> None:
        self._store = store
        self._model = model
        self._fillers = fillers
        self._meaning = meaning
        self._reporter = reporter
        self._question = question
        self._fallback = fallback
        self._able: bool | None = None
        self._librarian = librarian

    async def read_question(self, question: str, supplied: bool) -> PlannedPopulation | None:
        return await self._fallback.read_question(question, supplied)

    async def read_outcome(self, population: Population, question: str) -> PlannedColumn | None:
        return await self._fallback.read_outcome(population, question)

    async def read_claim(self, population: Population, claim: str) -> Plan:
        plan = await self._plan(population, 0, claim=claim)
        return plan or await self._fallback.read_claim(population, claim)

    async def follow_up(self, step: Step) -> Plan:
        plan = await self._plan(step.population, step.seed, step=step)
        return plan or await self._fallback.follow_up(step)

    async def explain(self, brief: Brief) -> list[Idea]:
        """The library makes up for any that it does not give."""
        valid: list[Idea] = []

        def check(reply: Explanations) -> None:
            problems = []
            for fields in reply.columns[: brief.count + _SPARE]:
                try:
                    valid.append(Idea(_read_column(fields, brief)))
                except InputError as problem:
                    problems.append(str(problem))
            if not valid:
                raise Objection(" ".join(problems[:2]) or "Give at least one column.")

        known = [*(prop.label for prop in brief.known), *brief.unusable][-_TRIED_SHOWN:]
        told = {"outcome": brief.outcome, "known": known, "count": brief.count + _SPARE}
        tokens = _TOKENS_FOR_A_COLUMN * (brief.count + _SPARE + 1)
        with suppress(Unmeasurable):
            await self._ask(
                "explanations.jinja",
                Explanations,
                brief.population,
                told,
                check,
                brief.seed,
                tokens,
            )
        ideas = await self._librarian.screen(brief, valid)
        if len(ideas) >= brief.count:
            return ideas
        return await self._librarian.screen(brief, ideas + await self._fallback.explain(brief))

    async def _plan(
        self, population: Population, seed: int, claim: str = "", step: Step | None = None
    ) -> Plan | None:
        """None, if the model is not up to it. Raises Unmeasurable if an able one failed."""
        store, valid = self._store, list[Plan]()
        in_hand, moves_on = columns_in_hand(store, population.id), step and step.move == "elsewhere"

        def check(reply: Plans) -> None:
            if not reply.plans:
                raise Objection("Give one plan.")
            try:
                plan = read_plan(_given(reply.plans[0]))
                if not (moves_on or (claim and not population.supplied)):
                    plan = plan.but(population=None)
                is_home = plan.population is None or plan.population.plural == population.name
                check_plan(plan, in_hand * is_home, population.name)
            except InputError as problem:
                raise Objection(str(problem)) from None
            if step and not plan.exposure:
                raise Objection("A follow-up links an exposure to an outcome.")
            valid.append(plan)

        names = [prop.label for prop in in_hand]
        shown = self._meaning.nearest(claim or self._question, names, _COLUMNS_SHOWN, -1)
        told = {
            "columns": [in_hand[index] for index in sorted(shown)],
            "findings": store.top(Finding, "changed", _FINDINGS_SHOWN, population=population.name),
            "claim": claim,
            "step": step,
        }
        await self._ask("plans.jinja", Plans, population, told, check, seed, _TOKENS_FOR_A_PLAN)
        return valid[0] if valid else None

    async def _ask(
        self,
        template: str,
        shape: type[R],
        population: Population,
        told: Mapping[str, Any],
        check: Callable[[R], None],
        seed: int,
        tokens: int,
    ) -> None:
        """`check` keeps what is valid. A model whose first reply has nothing is not asked again."""
        if self._able is False:
            return
        always = {
            "question": self._question,
            "population": population,
            "reads": self._fillers.of_questions.basis == "read",
        }
        try:
            await ask_step(
                self._model,
                PROMPTS / template,
                shape,
                {**briefing(self._store), **always, **told},
                check=check,
                temperature=0 if told.get("claim") else _TEMPERATURE,
                seed=seed,
                max_tokens=tokens,
            )
        except Unmeasurable:
            if self._able:
                raise
            self._reporter.note(
                "The model's whole plans did not validate, so it plans in small steps."
            )
            self._able = False
        else:
            self._able = True


def _given(fields: Any) -> Any:
    """A strict schema has a model fill every field."""
    return {k: v for k, v in fields.items() if v} if isinstance(fields, dict) else fields


def _read_column(fields: Any, brief: Brief) -> PlannedColumn:
    (column,) = read_plan({"outcome": fields}).columns or [PlannedColumn()]
    if not column.is_spelled_out:
        raise InputError("Each column needs a name, a kind and a question.")
    check_column(column, [])
    if outcome := brief.outcome:
        check_blind(
            column,
            PlannedColumn(name=outcome.label[:120], kind=outcome.kind),
            key_words(brief.population.name),
        )
    return column


def _list_schema(field: str, record: type[Plan | PlannedColumn]) -> dict[str, Any]:
    item = _strict(record.model_json_schema())
    shared = {"$defs": item.pop("$defs")} if "$defs" in item else {}
    return _strict(
        shared | {"type": "object", "properties": {field: {"type": "array", "items": item}}}
    )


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
            kept[group] = {k: _strict(v) for k, v in schema[group].items() if k not in _NOT_ASKED}
    if "properties" in kept:
        kept |= {"required": list(kept["properties"]), "additionalProperties": False}
    return kept
