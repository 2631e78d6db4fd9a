"""What read and computed cells share: each is made from one edition of its entity's document."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from armchair.memory.records import Cell, Entity, Outage, Property, SourceUnavailable, stable_id

from ..cells.filler import CellStore, Filler
from ..progress import Reporter
from ..sheets.sheet import some
from ..tasks import map_limited
from .reader import Read
from .shelf import OPEN_AT_ONCE, ShelfReader

_CELLS_PER_WRITE = 1000


@contextmanager
def resumable() -> Iterator[None]:
    """An outage stops the run, or its tests would be made and kept without the unread cells."""
    try:
        yield
    except SourceUnavailable as error:
        raise Outage(f"{error} Some cells are left unread.") from None


def _edition_of(cell: Cell) -> str:
    return cell.method.partition(" ")[2]


def fields_of(read: Read) -> dict[str, Any]:
    """Those of its cell."""
    page = {"address": read.page.address, "credit": read.page.credit} if read.page else {}
    return {"quote": read.quote, **page, **vars(read.reading)}


class DocumentFiller(Filler, ABC):
    def __init__(self, store: CellStore, reader: ShelfReader, reporter: Reporter) -> None:
        super().__init__(store)
        self._reader = reader
        self._reporter = reporter

    @abstractmethod
    async def _fields(self, entity: Entity, prop: Property) -> dict[str, Any]:
        """Those of its cell, with their origin."""

    def _report(self, props: Sequence[Property], entities: list[Entity]) -> None:
        """Tells the user of what was left empty, in the cells that were just made."""

    async def fill(self, prop: Property, entities: Sequence[Entity]) -> dict[str, Cell]:
        await self.prepare([prop], entities)
        return self._store.cells(prop, entities)

    async def prepare(self, props: Sequence[Property], entities: Sequence[Entity]) -> None:
        """A document at a time, so that the model reads its opening once for all the columns."""
        cells = {prop.id: self._store.cells(prop, entities) for prop in props}
        await self._look_at([e for e in entities if any(e.id in own for own in cells.values())])
        missing = {
            entity.id: [p for p in props if not self._kept(cells[p.id].get(entity.id))]
            for entity in entities
        }
        if not (todo := [entity for entity in entities if missing[entity.id]]):
            return
        unsaved: list[Cell] = []

        def save() -> None:
            self._store.add(*unsaved)
            unsaved.clear()

        async def read(entity: Entity) -> None:
            await self._reader.document(entity)
            columns = missing[entity.id]
            made = [self._cell(entity, p, cells[p.id].get(entity.id)) for p in columns]
            results = await asyncio.gather(*made, return_exceptions=True)
            unsaved.extend(cell for cell in results if isinstance(cell, Cell))
            for error in (each for each in results if isinstance(each, BaseException)):
                raise error
            if len(unsaved) >= _CELLS_PER_WRITE:
                save()
            advance(1)

        labels = [prop.label for prop in props]
        with self._reporter.task(f"Reading {some(labels, 3)}", len(todo)) as advance:
            try:
                with resumable():
                    await map_limited(read, todo, self._reader.width(len(props)))
            finally:
                save()
        self._report(props, todo)

    async def opening(self, entity: Entity) -> str:
        with resumable():
            return await self._reader.opening(entity)

    async def outdated(self, prop: Property, entities: Sequence[Entity]) -> list[Entity]:
        cells = self._store.cells(prop, entities)
        read = [e for e in entities if e.id in cells and _edition_of(cells[e.id])]
        await self._look_at(read)
        return [e for e in read if _edition_of(cells[e.id]) != self._reader.editions[e.id]]

    def known(self, prop: Property, entities: Sequence[Entity]) -> dict[str, Cell]:
        return {id: c for id, c in self._store.cells(prop, entities).items() if self._kept(c)}

    def _kept(self, cell: Cell | None) -> bool:
        if cell is None or cell.state == "failed":
            return False
        if cell.origin != "model" and not cell.method:  # the user's own
            return True
        edition = self._reader.editions.get(cell.entity_id, _edition_of(cell))
        return cell.method == f"{self._reader.method} {edition}"

    async def _look_at(self, entities: Sequence[Entity]) -> None:
        """So that their documents' editions are known."""
        unseen = [entity for entity in entities if entity.id not in self._reader.editions]

        async def look(entity: Entity) -> None:
            await self._reader.document(entity)

        with resumable():
            await map_limited(look, unseen, OPEN_AT_ONCE)

    async def _cell(self, entity: Entity, prop: Property, previous: Cell | None) -> Cell:
        method = f"{self._reader.method} {self._reader.editions[entity.id]}"
        return Cell(
            id=stable_id(entity.id, prop.id, method, previous and previous.id),
            entity_id=entity.id,
            property_id=prop.id,
            method=method,
            **await self._fields(entity, prop),
        )
