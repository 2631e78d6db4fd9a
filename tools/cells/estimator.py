"""Fill the cells that are missing."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from armchair.memory.records import (
    Call,
    Cell,
    Entity,
    Population,
    Property,
    Reading,
    Record,
    stable_id,
)

from ..models.gateway import Gateway
from ..models.request import Request
from ..progress import Reporter
from ..tasks import map_limited
from . import ratings
from .amounts import read_amount
from .gates import RECOGNISED, Gates
from .parsing import parse_reply
from .polling import read_poll
from .recipe import Recipe
from .requests import PROMPTS, Form, Stencil, cell_request, form_of, second_look_request
from .uncertainty import combine, with_probabilities

_DOUBTFUL = 0.5
_CELLS_PER_WRITE = 1000  # a cell that a kill loses is read again from the journal, for nothing


class CellStore(Protocol):
    def cells(self, prop: Property, entities: Sequence[Entity]) -> dict[str, Cell]: ...

    def add(self, *records: Record) -> None: ...

    def all(self, kind: type[Entity], /, **where: object) -> list[Entity]: ...

    def fields(
        self, kind: type[Record], /, *names: str, **where: object
    ) -> list[tuple[Any, ...]]: ...


class Estimator:
    def __init__(
        self, gateway: Gateway, store: CellStore, reporter: Reporter, recipe: Recipe, seed: int
    ) -> None:
        self.gateway = gateway
        self.gates = Gates(self, gateway, reporter, self._class_of, recipe.unknown_names == "guess")
        self._begun = gateway.capabilities.begun_replies
        self._store = store
        self._reporter = reporter
        self._recipe = recipe
        self._seed = seed
        self._forms: dict[tuple[str, str], tuple[Form, str]] = {}
        self._unmixed: set[str] = set()

    def writing_to(self, store: CellStore) -> "Estimator":
        return Estimator(self.gateway, store, self._reporter, self._recipe, self._seed)

    def using(self, recipe: Recipe) -> "Estimator":
        return Estimator(self.gateway, self._store, self._reporter, recipe, self._seed)

    async def fill(self, prop: Property, entities: Sequence[Entity]) -> dict[str, Cell]:
        """A column's cells by entity id. A column that has no question is never estimated."""
        cells = self._store.cells(prop, entities)
        if not prop.question:
            return cells
        missing = [e for e in entities if not self._stands(cells.get(e.id), e, prop)]
        if not missing:
            return cells
        if left := self._left_by_another_model(prop, missing):
            await self._estimate(prop, left, self._store.cells(prop, left))
        await self._estimate(prop, missing, cells)
        return cells

    def _left_by_another_model(self, prop: Property, missing: list[Entity]) -> list[Entity]:
        """The column's other entities, which are asked again so that it is one model's work."""
        if prop.id in self._unmixed or not self.gateway.endpoint.local:  # others may cost money
            return []
        self._unmixed.add(prop.id)
        method, wanted = self._form(missing[0], prop)[1], {entity.id for entity in missing}
        history = self._store.fields(
            Cell, "entity_id", "method", "call_id", property_id=prop.id, origin="model"
        )
        latest = {entity: (how, call) for entity, how, call in history if entity not in wanted}
        calls = {entity: call for entity, (how, call) in latest.items() if how != method and call}
        if not calls:
            return []
        models = self._store.fields(Call, "id", "model", id=list(calls.values()))
        foreign = {call for call, model in models if model != self.gateway.endpoint.name}
        left = self._store.all(Entity, id=[id for id, call in calls.items() if call in foreign])
        cells = self._store.cells(prop, left)
        return [entity for entity in left if cells[entity.id].origin == "model"]

    async def _estimate(
        self, prop: Property, missing: list[Entity], cells: dict[str, Cell]
    ) -> None:
        can = self.gateway.capabilities
        if prop.is_survey_question and can.keeps_prefix and not can.packs:
            for stencil in self._form(missing[0], prop)[0].stencils[1:]:
                await self._ask_ahead(prop, missing, stencil)
        unsaved: list[Cell] = []

        def save() -> None:
            self._store.add(*unsaved)
            unsaved.clear()

        async def estimate(entity: Entity) -> None:
            cells[entity.id] = await self._cell(entity, prop, cells.get(entity.id))
            unsaved.append(cells[entity.id])
            if len(unsaved) >= _CELLS_PER_WRITE:
                save()
            advance(1)

        with self._reporter.task(f"Estimating {prop.label}", len(missing)) as advance:
            try:
                await map_limited(estimate, missing, self.gateway.concurrency)
            finally:
                save()
        self.gates.report(missing, cells)

    async def prepare(self, props: Sequence[Property], entities: Sequence[Entity]) -> None:
        """These columns are about to be filled. One that reads documents does them together."""

    def unanswered(self, prop: Property, entities: Sequence[Entity]) -> int:
        """How many cells `fill` would pay for, near enough for a forecast."""
        if not (entities and prop.question):
            return 0
        method = self._form(entities[0], prop)[1]
        stored = self._store.fields(Cell, "entity_id", property_id=prop.id, method=method)
        return len({entity.id for entity in entities} - {id for (id,) in stored})

    def known(self, prop: Property, entities: Sequence[Entity]) -> dict[str, Cell]:
        """The stored cells that `fill` would reuse."""
        cells = self._store.cells(prop, entities)
        return {e.id: cells[e.id] for e in entities if self._stands(cells.get(e.id), e, prop)}

    async def hidden_states(self, prop: Property, entities: Sequence[Entity]) -> np.ndarray:
        """A row for each cell, if the backend has them. They are free just after `fill`."""
        requests = [self._form(e, prop)[0].stencils[0].request(e.label) for e in entities]
        return await self.gateway.backend.hidden_states(requests)

    async def chances(self, names: Sequence[str], question: str, key: str) -> list[float | None]:
        """The probability of yes for each, in a check that is journalled but is not a column."""
        prop = Property(id="", population_id="", name=key, kind="binary", question=question)
        template = PROMPTS / ("embedded_check.jinja" if self._begun else "cell.jinja")
        ask = partial(self._chance_of_yes, prop, template)
        return await map_limited(ask, names, self.gateway.concurrency)

    async def chance(self, question: str, subject: str) -> float | None:
        """The probability of yes to a question that names its own subject, or None if unknown."""
        prop = Property(id="", population_id="", name="answer", kind="binary", question=question)
        template = PROMPTS / ("embedded_question.jinja" if self._begun else "cell.jinja")
        return await self._chance_of_yes(prop, template, subject)

    async def _chance_of_yes(self, prop: Property, template: Path, name: str) -> float | None:
        reading = await self.read(name, prop, template, "check", hint="")
        return reading.value if reading.expected is None else reading.expected

    async def read(
        self, name: str, prop: Property, template: Path | None, purpose: str, **variables: Any
    ) -> Reading:
        """One typed answer that is journalled, but is not a cell."""
        request = cell_request(name, prop, self._begun, template, **variables)
        plain = Recipe(average=prop.kind == "binary")
        return await self._read(request.but(purpose=purpose), prop, plain)

    def _class_of(self, entity: Entity) -> str:
        named = self._store.fields(Population, "name", "singular", id=entity.population_id)
        return next((plural for plural, singular in named if singular), "")

    def _stands(self, cell: Cell | None, entity: Entity, prop: Property) -> bool:
        if cell is None or cell.state == "failed":
            return False
        came_with_the_table = prop.supplied and not cell.method
        return (
            cell.origin != "model"
            or came_with_the_table
            or cell.method == self._form(entity, prop)[1]
        )

    def _form(self, entity: Entity, prop: Property) -> tuple[Form, str]:
        """With a fingerprint of all that decides a cell but its entity."""
        recipe = self._recipe
        hint = recipe.hint(entity, prop) if recipe.hint else ""
        if (prop.id, hint) not in self._forms:
            form = form_of(
                prop, self._begun, recipe.template, max_tokens=recipe.max_tokens, hint=hint
            )
            keys = [self.gateway.key(stencil.blank) for stencil in form.stencils]
            keys += [f"recognised at {RECOGNISED}"] * (
                self.gates.needs_recognition and not prop.options
            )
            seed = self._seed if recipe.repeats > 1 else None
            self._forms[prop.id, hint] = form, stable_id(*keys, recipe.fingerprint(), seed)
        return self._forms[prop.id, hint]

    async def _ask_ahead(self, prop: Property, people: list[Entity], stencil: Stencil) -> None:
        """One wording for everyone, so that llama.cpp reads its question once."""

        async def ask(person: Entity) -> None:
            await self.gateway.ask(stencil.request(person.context))
            advance(1)

        with self._reporter.task(f"Asking about {prop.label}", len(people)) as advance:
            await map_limited(ask, people, self.gateway.concurrency)

    async def _cell(self, entity: Entity, prop: Property, previous: Cell | None) -> Cell:
        form, method = self._form(entity, prop)
        closed = not prop.is_survey_question and await self.gates.before_estimating(entity, prop)
        fields = closed.fields() if closed else await self._answer(entity, prop, form)
        return Cell(
            id=stable_id(entity.id, prop.id, method, previous and previous.id),
            entity_id=entity.id,
            property_id=prop.id,
            origin="model",
            method=method,
            **fields,
        )

    async def _answer(self, entity: Entity, prop: Property, form: Form) -> dict[str, Any]:
        if form.join is None:
            reading, readings = await self._measure(entity, form.stencils[0])
            return vars(reading) | {"readings": readings}
        if prop.is_survey_question:
            parts = [await self._poll(entity, each, n) for n, each in enumerate(form.stencils)]
        else:
            measure = partial(self._measure, entity)
            parts = [r for r, _ in await map_limited(measure, form.stencils, len(form.stencils))]
        return vars(form.join(parts)) | {"readings": parts}

    async def _poll(self, person: Entity, stencil: Stencil, wording: int) -> Reading:
        call = await self.gateway.ask(stencil.request(person.context))
        return _without_reply(call) or read_poll(call, stencil.prop, wording).but(call_id=call.id)

    async def _measure(self, entity: Entity, stencil: Stencil) -> tuple[Reading, list[Reading]]:
        prop, request = stencil.prop, stencil.request(entity.label)
        readings = [await self._read(request, prop)]
        for repeat in range(1, self._recipe.repeats):
            again = request.but(temperature=1.0, seed=self._seed * 1000 + repeat)
            readings.append(await self._read(again, prop))
        reading = combine(readings, prop)

        look = self._recipe.second_look
        doubtful = reading.state == "invalid" or (reading.doubt or 0) > _DOUBTFUL
        if reading.state != "failed" and (look == "always" or (look == "doubtful" and doubtful)):
            readings.append(
                await self._read(second_look_request(entity.label, prop, reading), prop)
            )
            if readings[-1].state == "estimated":
                reading = readings[-1]
        return reading, readings

    async def _read(
        self, request: Request, prop: Property, recipe: Recipe | None = None
    ) -> Reading:
        recipe = recipe or self._recipe
        call = await self.gateway.ask(request)
        if missing := _without_reply(call):
            return missing
        if request.rating_words:
            return ratings.read_rating(request, call, prop).but(call_id=call.id)
        if request.is_an_amount:
            return read_amount(call, prop, recipe.average).but(call_id=call.id)
        parse = recipe.parse if request.purpose == "cell" else parse_reply
        reading = parse(call.reply, prop)
        if call.tokens:
            reading = with_probabilities(reading, call.tokens, prop, average=recipe.average)
        return reading.but(call_id=call.id)


def _without_reply(call: Call) -> Reading | None:
    if call.final and not call.refused:
        return None
    return Reading(state="refused" if call.refused else "failed", call_id=call.id)
