"""Fill the cells that are missing."""

from collections.abc import Sequence
from typing import Protocol

from armchair.memory.records import Cell, Entity, Property, Reading, Record, stable_id

from ..model.gateway import Gateway
from ..model.request import Request
from ..progress import Reporter
from ..tasks import map_limited
from .parsing import parse_reply
from .recipe import Recipe
from .requests import cell_request, second_look_request
from .uncertainty import combine, with_probabilities, without_lean

_DOUBTFUL = 0.5
_CELLS_PER_WRITE = 1000  # a cell that a kill loses is read again from the journal, for nothing


class CellStore(Protocol):
    def cells(self, prop: Property, entities: Sequence[Entity]) -> dict[str, Cell]: ...

    def add(self, *records: Record) -> None: ...


class Estimator:
    def __init__(
        self, gateway: Gateway, store: CellStore, reporter: Reporter, recipe: Recipe, seed: int
    ) -> None:
        self.gateway = gateway
        self._store = store
        self._reporter = reporter
        self._recipe = recipe
        self._seed = seed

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
                await map_limited(estimate, missing, self._width(prop))
            finally:
                save()
        return cells

    def known(self, prop: Property, entities: Sequence[Entity]) -> dict[str, Cell]:
        """The stored cells that `fill` would reuse."""
        cells = self._store.cells(prop, entities)
        return {e.id: cells[e.id] for e in entities if self._stands(cells.get(e.id), e, prop)}

    async def chances(
        self, names: Sequence[str], question: str, key: str, *, unlean: bool = False
    ) -> list[float | None]:
        """The probability of yes for each, in a check that is journalled but is not a column."""
        prop = Property.define(name=key, kind="binary", question=question)
        plain = self.using(Recipe(unlean=unlean))

        async def chance(name: str) -> float | None:
            reading = await plain._read(plain._request(name, prop).but(purpose="check"), prop)
            return reading.value if reading.expected is None else reading.expected

        return await map_limited(chance, names, self._width(prop))

    def _width(self, prop: Property) -> int:
        """Each embedded slot reads the question anew, which one-token answers do not repay."""
        narrow = self.gateway.embedded and prop.kind == "binary" and self._recipe.template is None
        return min(self.gateway.concurrency, 2) if narrow else self.gateway.concurrency

    def _stands(self, cell: Cell | None, entity: Entity, prop: Property) -> bool:
        if cell is None or cell.state == "failed":
            return False
        return cell.origin != "model" or cell.method == self._method(self._first(entity, prop))

    def _method(self, request: Request) -> str:
        seed = self._seed if self._recipe.repeats > 1 else None
        return stable_id(self.gateway.key(request), self._recipe.fingerprint(), seed)

    def _first(self, entity: Entity, prop: Property) -> Request:
        hint = self._recipe.hint(entity, prop) if self._recipe.hint else ""
        return self._request(entity.label, prop, hint)

    def _request(self, name: str, prop: Property, hint: str = "") -> Request:
        return cell_request(
            name,
            prop,
            embedded=self.gateway.embedded,
            template=self._recipe.template,
            hint=hint,
            max_tokens=self._recipe.max_tokens,
        )

    async def _cell(self, entity: Entity, prop: Property, previous: Cell | None) -> Cell:
        request = self._first(entity, prop)
        reading, readings = await self._measure(entity, prop, request)
        method = self._method(request)
        return Cell(
            id=stable_id(entity.id, prop.id, method, previous and previous.id),
            entity_id=entity.id,
            property_id=prop.id,
            origin="model",
            method=method,
            readings=readings,
            **dict(reading),
        )

    async def _measure(
        self, entity: Entity, prop: Property, request: Request
    ) -> tuple[Reading, list[Reading]]:
        if prop.requires:
            condition = Property.define(name="is_so", kind="binary", question=prop.requires)
            applies = await self._read(self._request(entity.label, condition), condition)
            if applies.value != 1:
                state = "failed" if applies.state == "failed" else "unknown"
                return Reading(state=state, call_id=applies.call_id), [applies]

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

    async def _read(self, request: Request, prop: Property) -> Reading:
        call = await self.gateway.ask(request)
        if call.refused:
            return Reading(state="refused", call_id=call.id)
        if not call.final:
            return Reading(state="failed", call_id=call.id)
        parse = self._recipe.parse if request.purpose == "cell" else parse_reply
        reading = parse(call.reply, prop)
        reading = with_probabilities(reading, call.tokens, prop, average=self._recipe.average)
        lean = getattr(self.gateway.endpoint.local, "lean", 0)
        if lean and self._recipe.unlean and request.prefill and prop.kind == "binary":
            reading = without_lean(reading, lean)
        return reading.but(call_id=call.id)
