"""Cells from the model's memory of an entity, which it is given only the name of."""

from functools import partial
from typing import Any

from armchair.memory.records import Cell, Entity, Population, Property, Reading

from ..documents.spans import Spans
from ..progress import Reporter
from ..tasks import map_limited
from ..text.dates import Moment, years_between
from .asker import Asker
from .filler import CellStore
from .gates import RECOGNISED, Gates
from .parsing import INVALID
from .privacy import Privacy
from .prompted import Prompted
from .recipe import Recipe
from .requests import Form, Stencil, form_of, second_look_request
from .uncertainty import combine

_DOUBTFUL = 0.5
_LIKE_A_YEAR = 100  # below it, ages were better asked outright


class Remembered(Prompted):
    basis = "remembered"
    may_be_unknown = True

    def __init__(
        self,
        store: CellStore,
        asker: Asker,
        privacy: Privacy,
        reporter: Reporter,
        recipe: Recipe,
        seed: int,
    ) -> None:
        super().__init__(store, asker, reporter, recipe, seed)
        self._spans = Spans(asker.gateway)
        self._gates = Gates(
            store, asker, privacy, reporter, guesses=recipe.unknown_names == "guess"
        )

    def takes(self, prop: Property) -> bool:
        return bool(prop.question)

    def _form_of(self, prop: Property, hint: str) -> Form:
        begun, recipe = self._gateway.capabilities.begun_replies, self._recipe
        named = self._store.fields(Population, "singular", id=prop.population_id)
        told = {"max_tokens": recipe.max_tokens, "hint": hint, "noun": named[0][0] if named else ""}
        return form_of(prop, begun, recipe.template, **told)

    def _conditions(self) -> list[str]:
        return [f"recognised at {RECOGNISED}"] * self._gates.needs_recognition

    async def _estimate(
        self, prop: Property, missing: list[Entity], cells: dict[str, Cell]
    ) -> None:
        await super()._estimate(prop, missing, cells)
        self._gates.report(missing, cells)

    async def _answer(self, entity: Entity, prop: Property, form: Form) -> dict[str, Any]:
        if closed := await self._gates.before_estimating(entity, prop):
            return closed.fields()
        if form.join is None:
            reading, readings = await self._measure(entity, form.stencils[0])
            if dates := await self._dates_behind(entity, form.stencils[0], reading):
                reading, readings = _between(prop, *dates), dates
            return vars(reading) | {"readings": readings}
        measure = partial(self._measure, entity)
        parts = [r for r, _ in await map_limited(measure, form.stencils, len(form.stencils))]
        return vars(form.join(parts)) | {"readings": parts}

    async def _dates_behind(self, entity: Entity, asked: Stencil, said: Reading) -> list[Reading]:
        """Asked how long something lasted, a small model often gives its dates, as "1816-1897"."""
        may_be_a_date = asked.blank.is_an_amount and abs(said.value or 0) >= _LIKE_A_YEAR
        if not (may_be_a_date and (span := await self._spans.of(asked.prop))):
            return []
        stencils = [self._form(entity, year)[0].stencils[0] for year in span]
        return [r for r, _ in await map_limited(partial(self._measure, entity), stencils, 2)]

    async def _measure(self, entity: Entity, stencil: Stencil) -> tuple[Reading, list[Reading]]:
        prop, request = stencil.prop, stencil.request(entity.label)
        ask = partial(self._asker.answer, prop=prop, recipe=self._recipe)
        readings = [await ask(request)]
        for repeat in range(1, self._recipe.repeats):
            again = request.but(temperature=1.0, seed=self._seed * 1000 + repeat)
            readings.append(await ask(again))
        reading = combine(readings, prop)

        look = self._recipe.second_look
        doubtful = reading.state == "invalid" or (reading.doubt or 0) > _DOUBTFUL
        if reading.state != "failed" and (look == "always" or (look == "doubtful" and doubtful)):
            readings.append(await ask(second_look_request(entity.label, prop, reading)))
            if readings[-1].state == "estimated":
                reading = readings[-1]
        return reading, readings


def _between(prop: Property, start: Reading, end: Reading) -> Reading:
    if start.value is None or end.value is None:
        return start if start.value is None and end.state != "failed" else end
    years = years_between(Moment(round(start.value)), Moment(round(end.value)))
    if years < 0 or not prop.admits(years):
        return INVALID.but(call_id=end.call_id)
    return end.but(value=float(years), expected=None)
