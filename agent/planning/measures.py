"""Find the column for one side of a claim: reuse one, or write, check and pilot a new one."""

import re
from dataclasses import dataclass
from typing import Any, Literal

from armchair.memory.records import Design, Property, Unmeasurable
from armchair.tools.model.steps import Objection, Reply, ask_step
from armchair.tools.templates import render

from ..samples import draw_group_if_rare, draw_population, members
from ..state import Context
from ..wiring import Workbench
from .properties import write_property
from .steps import PROMPTS, stems, words

_DRAFTS = 3
_PILOT_SIZE = 12


@dataclass(frozen=True)
class Measure:
    prop: Property
    pole: int  # 1 if the phrase means a high value or yes, -1 if low or no, 0 for a category


class HighOrLow(Reply):
    answer: Literal["high", "low", "unrelated"]


class YesOrNo(Reply):
    answer: Literal["yes", "no", "unrelated"]


class Match(Reply):
    column: str


async def choose_measure(context: Context, phrase: str, *, enrich: bool) -> Measure:
    """With `enrich`, a yes/no column whose yes is rare gets a group drawn for it."""
    bench, population = context.bench, context.population
    rejected: list[tuple[Property, str]] = []
    for attempt in range(_DRAFTS):
        prop = await _users_column(context, phrase) if attempt == 0 else None
        if prop is None:
            prop = await write_property(bench, population, phrase, rejected)
            prop = await _stored_twin(bench, prop) or prop
        try:
            pole = await _pole(context, phrase, prop)
            await draw_population(context)
            await _pilot(context, prop, phrase if enrich and pole > 0 else None)
            return Measure(prop, pole)
        except Objection as problem:
            rejected.append((prop, str(problem)))
    last, problem_text = rejected[-1]
    raise Unmeasurable(f'Found no way to measure "{phrase}". Of "{last.question}": {problem_text}')


async def measure_the_same(bench: Workbench, first: Property, second: Property) -> bool:
    if first.id == second.id or words(first.name) == words(second.name):
        return True
    if first.kind != second.kind or not (first.question and second.question):
        return False
    if first.question == second.question:
        return True
    if not (stems(first.label) & stems(second.label) or (first.unit and first.unit == second.unit)):
        return False
    pair = f"{first.label} / {second.label}"
    (chance,) = await bench.estimator.chances([pair], render(PROMPTS / "same.jinja"), "synonyms")
    return (chance or 0) > 0.5


async def _stored_twin(bench: Workbench, prop: Property) -> Property | None:
    """Only properties that passed their pilot, which are those that a design uses."""
    used = [id for d in bench.store.all(Design) for id in (d.exposure_id, d.outcome_id)]
    for stored in bench.store.all(Property, id=used):
        if await measure_the_same(bench, stored, prop):
            return stored
    return None


async def _users_column(context: Context, phrase: str) -> Property | None:
    offered = {p.label.casefold(): p for p in context.bench.store.all(Property) if p.supplied}
    if not offered:
        return None

    def check(match: Match) -> None:
        if match.column.casefold() not in (*offered, "none"):
            raise Objection('Give one of the columns as it is written, or "none".')

    variables = {"population": context.population, "phrase": phrase, "columns": list(offered)}
    template = PROMPTS / "column.jinja"
    match = await ask_step(context.bench.planner, template, Match, variables, check=check)
    return offered.get(match.column.casefold())


async def _pole(context: Context, phrase: str, prop: Property) -> int:
    """Read back what the phrase says of the property, which checks that they agree."""
    if prop.kind == "category":
        return 0
    built = re.fullmatch(r"have a (higher|lower) (.+)", phrase)
    if built and prop.kind == "number" and words(built[2]) == words(prop.label):
        return 1 if built[1] == "higher" else -1
    shape = YesOrNo if prop.kind == "binary" else HighOrLow
    variables = {"population": context.population, "phrase": phrase, "prop": prop}
    pole: Any = await ask_step(context.bench.planner, PROMPTS / "reading.jinja", shape, variables)
    if pole.answer == "unrelated":
        raise Objection("It does not measure what the phrase says.")
    return 1 if pole.answer in ("high", "yes") else -1


async def _pilot(context: Context, prop: Property, group_phrase: str | None) -> None:
    bench = context.bench
    bench.store.add(prop)
    bench.reporter.note(f"  {prop.label}: {prop.question or 'from your table'}")
    entities = members(bench.store, "exploration", (prop,))
    step = max(len(entities) // _PILOT_SIZE, 1)  # spread over the slices
    cells = await bench.estimator.fill(prop, entities[::step][:_PILOT_SIZE])
    answers = [cell.answer for cell in cells.values() if cell.answer is not None]
    if prop.supplied:
        return
    if len(answers) * 2 < len(cells):
        raise Objection("The answer is unknown for most of them.")
    if prop.kind == "binary" and group_phrase:
        await draw_group_if_rare(context, prop, f"{context.population.name} that {group_phrase}")
    if len(set(answers)) == 1:
        # A few alike may be chance, so only the whole exploration part can show it constant.
        cells = await bench.estimator.fill(prop, members(bench.store, "exploration", (prop,)))
        if len({cell.answer for cell in cells.values()} - {None}) == 1:
            raise Objection("The answer is the same for all of them.")
