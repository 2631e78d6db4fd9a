"""Estimate a truth table by one method."""

import math
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from scipy.special import logit

from armchair.agent.workbench import Workbench
from armchair.memory.records import Call, Entity, Population, Property, Reading, stable_id
from armchair.tools.cells.remembered import Remembered
from armchair.tools.cells.uncertainty import without_lean
from armchair.tools.models.request import Request
from armchair.tools.stats.accuracy import Answer
from armchair.tools.tasks import map_limited
from armchair.tools.templates import render

from .methods import PROMPTS, Method
from .truth import Truth

Hint = Callable[[Entity, Property], str]


@dataclass
class Simulation:
    truth: Truth
    cells: dict[str, list[Reading]] = field(default_factory=dict)  # by column, in entity order
    calls: dict[str, list[Call]] = field(default_factory=dict)  # by column

    def column(self, name: str) -> list[Answer]:
        return [cell.answer for cell in self.cells[name]]


async def simulate(bench: Workbench, truth: Truth, method: Method) -> Simulation:
    population = Population(id=stable_id(truth.name), name=truth.name, supplied=True)
    entities = [
        Entity(
            id=stable_id(truth.name, name),
            population_id=population.id,
            name=name,
            part="exploration",
        )
        for name in truth.entities
    ]
    props = [prop.within(population.id) for prop in truth.properties]
    bench.store.add(population, *entities, *props)
    made = Simulation(truth)
    recalled = await _recall(bench, truth) if method.hint == "recall" else {}
    hints: dict[str | None, Hint] = {
        "earlier": lambda entity, _: _earlier_cells(made, entity),
        "random": lambda _, prop: _examples(truth, prop, extreme=False),
        "extreme": lambda _, prop: _examples(truth, prop, extreme=True),
        "recall": lambda entity, _: recalled[entity.name].reply.strip(),
    }
    recipe = replace(method.recipe, hint=hints.get(method.hint))
    filler = Remembered(
        bench.store, bench.asker, bench.privacy, bench.reporter, recipe, bench.settings.seed
    )
    for prop in props:
        by_entity = await filler.fill(prop, entities)
        cells = [by_entity[entity.id] for entity in entities]
        ids = [reading.call_id for cell in cells for reading in cell.readings]
        keys = [call.key for call in bench.store.all(Call, id=ids)]  # retries share their key
        made.calls[prop.name] = [*bench.store.all(Call, key=keys), *recalled.values()]
        made.cells[prop.name] = (
            _centred(cells) if method.centred and prop.kind == "binary" else [*cells]
        )
    return made


def busy_seconds(calls: Sequence[Call]) -> float:
    """The time during which any of the calls was in flight. A resumed run gives the same figure."""
    total, reached = 0.0, -math.inf
    for call in sorted(calls, key=lambda call: call.started):
        end = call.started + call.seconds
        total += max(end - max(call.started, reached), 0)
        reached = max(reached, end)
    return total


async def _recall(bench: Workbench, truth: Truth) -> dict[str, Call]:
    gateway = bench.asker.gateway

    async def describe(name: str) -> Call:
        prompt = render(PROMPTS / "recall.jinja", name=name, table=truth.name.replace("_", " "))
        return await gateway.ask(Request(purpose="recall", prompt=prompt))

    calls = await map_limited(describe, truth.entities, gateway.concurrency)
    return dict(zip(truth.entities, calls, strict=True))


def _earlier_cells(made: Simulation, entity: Entity) -> str:
    row = made.truth.entities.index(entity.name)
    cells = [(name, column[row].answer) for name, column in made.cells.items()]
    return render(PROMPTS / "earlier_cells.jinja", cells=[c for c in cells if c[1] is not None])


def _examples(truth: Truth, prop: Property, *, extreme: bool) -> str:
    """True values, only ever of entities outside the sample being scored."""
    scored = set(truth.entities)
    others = [
        (v, name)
        for name, v in truth.values[prop.name].items()
        if v is not None and name not in scored
    ]
    if prop.kind != "number" or len(others) < 2:
        return ""
    chosen = [min(others), max(others)] if extreme else random.Random(prop.name).sample(others, 2)
    return render(PROMPTS / "example_values.jinja", examples=[(name, v) for v, name in chosen])


def _centred(cells: Sequence[Reading]) -> list[Reading]:
    """Removes a lean without any truth, by taking away half the column's mean log-odds."""
    chances = np.array([cell.expected for cell in cells if cell.expected is not None])
    lean = -logit(chances.clip(1e-4, 1 - 1e-4)).mean() / 2 if len(chances) else 0
    return [without_lean(cell, lean) for cell in cells]
