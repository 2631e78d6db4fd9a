"""The estimator under `--read`: cells come from documents, and all else is asked as before."""

import asyncio
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from rapidfuzz import fuzz

from armchair.memory.records import (
    Cell,
    Entity,
    Outage,
    Property,
    Reading,
    SourceUnavailable,
    stable_id,
)

from ..cells.estimator import CellStore, Estimator
from ..cells.gates import Closed
from ..cells.privacy import YEAR_OF_DEATH, is_a_death
from ..cells.recipe import Recipe
from ..progress import Reporter
from ..sheets.roster import some
from ..tasks import map_limited
from .length import is_length
from .passages import quoted
from .reader import Read
from .shelf import ShelfReader

_CELLS_PER_WRITE = 200
_SAME_WORDS = 90  # of 100, which allows for another format's spacing and markup
_OPEN_AT_ONCE = 12  # documents: more would push each other out of the model's memory


@contextmanager
def _resumable() -> Iterator[None]:
    """An outage stops the run, or its tests would be made and kept without the unread cells."""
    try:
        yield
    except SourceUnavailable as error:
        raise Outage(f"{error} Some cells are left unread.") from None


def _edition_of(cell: Cell) -> str:
    return cell.method.partition(" ")[2]


class ReadingEstimator(Estimator):
    def __init__(
        self, reader: ShelfReader, store: CellStore, reporter: Reporter, seed: int
    ) -> None:
        super().__init__(reader.gateway, store, reporter, Recipe(), seed)
        self.reader = reader
        self._without: set[str] = set()  # entities that were reported to have no document

    def writing_to(self, store: CellStore) -> Estimator:
        return ReadingEstimator(self.reader, store, self._reporter, self._seed)

    async def fill(self, prop: Property, entities: Sequence[Entity]) -> dict[str, Cell]:
        await self.prepare([prop], entities)
        return self._store.cells(prop, entities)

    async def prepare(self, props: Sequence[Property], entities: Sequence[Entity]) -> None:
        """A document at a time, so that the model reads its opening once for all the columns."""
        wanted = [p for p in props if p.question or is_length(p)]
        cells = {prop.id: self._store.cells(prop, entities) for prop in wanted}
        await self._look_at([e for e in entities if any(e.id in own for own in cells.values())])
        missing = {
            entity.id: [p for p in wanted if not self._kept(cells[p.id].get(entity.id))]
            for entity in entities
        }
        if not (todo := [entity for entity in entities if missing[entity.id]]):
            return
        unsaved: list[Cell] = []

        def save() -> None:
            self._store.add(*unsaved)
            unsaved.clear()

        async def read(entity: Entity) -> None:
            await self.reader.document(entity)
            columns = missing[entity.id]
            made = [self._read_cell(entity, p, cells[p.id].get(entity.id)) for p in columns]
            results = await asyncio.gather(*made, return_exceptions=True)
            unsaved.extend(cell for cell in results if isinstance(cell, Cell))
            for error in (each for each in results if isinstance(each, BaseException)):
                raise error
            if len(unsaved) >= _CELLS_PER_WRITE:
                save()
            advance(1)

        width = max(self.gateway.concurrency // len(wanted), 1)
        width = min(width, _OPEN_AT_ONCE) if self.gateway.capabilities.keeps_prefix else width
        labels = [prop.label for prop in wanted if prop.question] or ["the documents"]
        with self._reporter.task(f"Reading {some(labels, 3)}", len(todo)) as advance:
            try:
                with _resumable():
                    await map_limited(read, todo, width)
            finally:
                save()
        self._report_absent(wanted[0], todo)
        for prop in wanted:
            self.gates.report(todo, self._store.cells(prop, todo))

    async def opening(self, entity: Entity) -> str:
        """The start of its document, if it has one."""
        with _resumable():
            return await self.reader.opening(entity)

    async def outdated(self, prop: Property, entities: Sequence[Entity]) -> list[Entity]:
        """Those whose cell was read from a document that has since changed, come or gone."""
        cells = self._store.cells(prop, entities)
        read = [e for e in entities if e.id in cells and _edition_of(cells[e.id])]
        await self._look_at(read)
        return [e for e in read if _edition_of(cells[e.id]) != self.reader.editions[e.id]]

    async def has_seen(self, entity: Entity, quote: str, address: str) -> bool:
        """Whether these words are from its document, or from a copy of that."""
        if (document := await self.reader.document(entity)) is None:
            return False
        if address == document.page.address:
            return True
        whole, parts = quoted(document.passages), quote.split(" [...] ")
        return all(fuzz.partial_ratio(part, whole, score_cutoff=_SAME_WORDS) for part in parts)

    def unanswered(self, prop: Property, entities: Sequence[Entity]) -> int:
        return len(entities) - len(self.known(prop, entities)) if prop.question else 0

    def known(self, prop: Property, entities: Sequence[Entity]) -> dict[str, Cell]:
        return {id: c for id, c in self._store.cells(prop, entities).items() if self._kept(c)}

    def _kept(self, cell: Cell | None) -> bool:
        if cell is None or cell.state == "failed":
            return False
        if cell.origin != "model" and not cell.method:  # the user's own
            return True
        edition = self.reader.editions.get(cell.entity_id, _edition_of(cell))
        return cell.method == f"{self.reader.method} {edition}"

    async def _look_at(self, entities: Sequence[Entity]) -> None:
        """So that their documents' editions are known."""
        unseen = [entity for entity in entities if entity.id not in self.reader.editions]

        async def look(entity: Entity) -> None:
            await self.reader.document(entity)

        with _resumable():
            await map_limited(look, unseen, _OPEN_AT_ONCE)

    async def _read_cell(self, entity: Entity, prop: Property, previous: Cell | None) -> Cell:
        document = await self.reader.document(entity)
        method = f"{self.reader.method} {self.reader.editions[entity.id]}"
        identity: dict[str, Any] = {
            "id": stable_id(entity.id, prop.id, method, previous and previous.id),
            "entity_id": entity.id,
            "property_id": prop.id,
            "method": method,
        }
        if closed := await self._withheld(entity, prop):
            return Cell(**identity, origin="model", **closed.fields())
        if prop.question or document is None:
            read = await self.reader.read(entity, prop)
        else:
            read = Read(Reading(state="given", value=document.length), document.page)
        return Cell(
            **identity,
            origin="model" if prop.question else "table",
            quote=read.quote,
            address=read.page.address if read.page else "",
            credit=read.page.credit if read.page else "",
            **vars(read.reading),
        )

    async def _withheld(self, entity: Entity, prop: Property) -> Closed | None:
        """Only from a published page, which has a credit, and only if that gives no death."""
        document = await self.reader.document(entity)
        if not (document and document.page.credit):
            return None
        if not (closed := await self.gates.withheld(entity, prop)):
            return None
        death = (await self.reader.read(entity, YEAR_OF_DEATH)).reading
        if death.state == "failed":
            return Closed.by(death, "failed", "")
        return None if is_a_death(death) else closed

    def _report_absent(self, prop: Property, entities: list[Entity]) -> None:
        absent = {
            id for id, c in self._store.cells(prop, entities).items() if c.state == "no_document"
        }
        if names := [entity.label for entity in entities if entity.id in absent - self._without]:
            self._reporter.note(
                f"{self.reader.name} has no document that is surely about {some(names)}, so "
                "nothing is read for them."
            )
        self._without |= absent
