"""Cells that the model reads from each entity's own document, which is silent on most things."""

from collections.abc import Sequence
from statistics import mode
from typing import Any

from rapidfuzz import fuzz

from armchair.memory.records import Entity, Property

from ..cells.asker import Asker
from ..cells.filler import CellStore
from ..cells.gates import Closed, Gates
from ..cells.privacy import YEAR_OF_DEATH, Privacy, is_a_death
from ..progress import Reporter
from ..sheets.sheet import some
from ..stats.silence import is_one_sided
from .filler import DocumentFiller, fields_of
from .length import length_column
from .passages import quoted
from .reader import Read
from .shelf import ShelfReader

_SAME_WORDS = 90  # of 100, which allows for another format's spacing and markup


class ReadFromDocuments(DocumentFiller):
    basis = "read"

    def __init__(
        self, store: CellStore, reader: ShelfReader, privacy: Privacy, reporter: Reporter
    ) -> None:
        super().__init__(store, reader, reporter)
        self._gates = Gates(store, Asker(reader.gateway), privacy, reporter)
        self._without: set[str] = set()  # entities that were reported to have no document

    def takes(self, prop: Property) -> bool:
        return bool(prop.question)

    def unanswered(self, prop: Property, entities: Sequence[Entity]) -> int:
        return len(entities) - len(self.known(prop, entities))

    async def as_tested(self, prop: Property, sample: Sequence[Entity]) -> Property:
        """Whether documents mention it, if they speak of it mostly when it is so.

        Left out, the silent ones would leave nothing to compare. Counted as "no", they would be
        wrong.
        """
        if prop.kind != "binary" or prop.mention:
            return prop
        self._store.add(prop)
        cells = (await self.fill(prop, sample)).values()
        said = [cell.value for cell in cells if cell.value is not None]
        silent = sum(cell.state == "not_stated" for cell in cells)
        if silent <= len(said) and not (is_one_sided(said, silent) and mode(said) == 1):
            return prop
        mention = prop.but(name=f"{prop.name}_mentioned", mention=True).within(prop.population_id)
        self._store.add(mention)
        return mention

    def covariates(self, prop: Property) -> list[Property]:
        """A longer document mentions more of everything, which would correlate any two traits."""
        return [length_column(prop.population_id)]

    def why_uncheckable(self, prop: Property) -> str:
        return "no source can show what a document leaves out" if prop.mention else ""

    async def is_an_echo(self, entity: Entity, prop: Property, quote: str, address: str) -> bool:
        """A copy of its document is no check either."""
        if await super().is_an_echo(entity, prop, quote, address):
            return True
        if (document := await self._reader.document(entity)) is None:
            return False
        if address == document.page.address:
            return True
        whole, parts = quoted(document.passages), quote.split(" [...] ")
        return all(fuzz.partial_ratio(part, whole, score_cutoff=_SAME_WORDS) for part in parts)

    async def _fields(self, entity: Entity, prop: Property) -> dict[str, Any]:
        if closed := await self._withheld(entity, prop):
            return {"origin": "model", **closed.fields()}
        return {"origin": "model", **fields_of(await self._read(entity, prop))}

    async def _read(self, entity: Entity, prop: Property) -> Read:
        return await self._reader.read(entity, prop)

    async def _withheld(self, entity: Entity, prop: Property) -> Closed | None:
        """Only from a published page, which has a credit, and only if that gives no death."""
        document = await self._reader.document(entity)
        if not (document and document.page.credit):
            return None
        if not (closed := await self._gates.withheld(entity, prop)):
            return None
        death = (await self._reader.read(entity, YEAR_OF_DEATH)).reading
        if death.state == "failed":
            return Closed.by(death, "failed", "")
        return None if is_a_death(death) else closed

    def _report(self, props: Sequence[Property], entities: list[Entity]) -> None:
        self._report_absent(props[0], entities)
        for prop in props:
            self._gates.report(entities, self._store.cells(prop, entities))

    def _report_absent(self, prop: Property, entities: list[Entity]) -> None:
        absent = {
            id for id, c in self._store.cells(prop, entities).items() if c.state == "no_document"
        }
        untold = absent - self._without
        if names := [entity.label for entity in entities if entity.id in untold]:
            self._reporter.note(
                f"{self._reader.name} has no document that is surely about {some(names)}, so "
                "nothing is read for them."
            )
        self._without |= absent
