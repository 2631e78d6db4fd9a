"""What remembered and simulated cells share: each is the model's answer to a column's form."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

from armchair.memory.records import Call, Cell, Entity, Property, stable_id

from ..progress import Reporter
from ..tasks import map_limited
from .asker import Asker
from .direction import is_reversed
from .filler import CellStore, Filler
from .recipe import Recipe
from .requests import Form

_CELLS_PER_WRITE = 1000  # a cell that a kill loses is read again from the journal, for nothing


class Prompted(Filler, ABC):
    carries_an_impression = True

    def __init__(
        self, store: CellStore, asker: Asker, reporter: Reporter, recipe: Recipe, seed: int
    ) -> None:
        super().__init__(store)
        self._asker, self._gateway = asker, asker.gateway
        self._reporter = reporter
        self._recipe = recipe
        self._seed = seed
        self._forms: dict[tuple[str, str], tuple[Form, str]] = {}
        self._unmixed: set[str] = set()

    @abstractmethod
    def _form_of(self, prop: Property, hint: str) -> Form: ...

    @abstractmethod
    async def _answer(self, entity: Entity, prop: Property, form: Form) -> dict[str, Any]:
        """The fields of its cell."""

    def _conditions(self) -> list[str]:
        """What decides a cell besides its requests and the recipe."""
        return []

    async def fill(self, prop: Property, entities: Sequence[Entity]) -> dict[str, Cell]:
        cells = self._store.cells(prop, entities)
        missing = [e for e in entities if not self._stands(cells.get(e.id), e, prop)]
        if not missing:
            return cells
        if left := self._left_by_another_model(prop, missing):
            await self._estimate(prop, left, self._store.cells(prop, left))
        await self._estimate(prop, missing, cells)
        return cells

    def _left_by_another_model(self, prop: Property, missing: list[Entity]) -> list[Entity]:
        """The column's other entities, which are asked again so that it is one model's work."""
        if prop.id in self._unmixed or not self._gateway.endpoint.local:  # others may cost money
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
        foreign = {call for call, model in models if model != self._gateway.endpoint.name}
        left = self._store.all(Entity, id=[id for id, call in calls.items() if call in foreign])
        cells = self._store.cells(prop, left)
        return [entity for entity in left if cells[entity.id].origin == "model"]

    async def _estimate(
        self, prop: Property, missing: list[Entity], cells: dict[str, Cell]
    ) -> None:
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
                await map_limited(estimate, missing, self._gateway.concurrency)
            finally:
                save()

    def unanswered(self, prop: Property, entities: Sequence[Entity]) -> int:
        if not entities:
            return 0
        method = self._form(entities[0], prop)[1]
        stored = self._store.fields(Cell, "entity_id", property_id=prop.id, method=method)
        return len({entity.id for entity in entities} - {id for (id,) in stored})

    def known(self, prop: Property, entities: Sequence[Entity]) -> dict[str, Cell]:
        cells = self._store.cells(prop, entities)
        return {e.id: cells[e.id] for e in entities if self._stands(cells.get(e.id), e, prop)}

    async def is_reversed(self, prop: Property, entities: Sequence[Entity]) -> bool:
        return await is_reversed(self._asker, prop, entities, self.known(prop, entities))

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
            form = self._form_of(prop, hint)
            keys = [self._gateway.key(stencil.blank) for stencil in form.stencils]
            seed = self._seed if recipe.repeats > 1 else None
            method = stable_id(*keys, *self._conditions(), recipe.fingerprint(), seed)
            self._forms[prop.id, hint] = form, method
        return self._forms[prop.id, hint]

    async def _cell(self, entity: Entity, prop: Property, previous: Cell | None) -> Cell:
        form, method = self._form(entity, prop)
        return Cell(
            id=stable_id(entity.id, prop.id, method, previous and previous.id),
            entity_id=entity.id,
            property_id=prop.id,
            origin="model",
            method=method,
            **await self._answer(entity, prop, form),
        )
