"""A folder of documents and tables."""

import asyncio
from contextlib import suppress
from pathlib import Path

from armchair.memory.records import Entity, InputError, Property

from ..documents.files import READABLE, document_paths, read_each
from ..documents.formats import read_document
from ..documents.index import Index
from ..documents.pages import Page
from ..documents.tables import tables_in
from ..progress import Reporter
from ..sheets.layout import from_lines
from ..sheets.reading import TABLE_SUFFIXES
from ..tasks import Once
from .grids import Grid, grids_of
from .table import TruthTable


def _text_and_tables(path: Path) -> tuple[Page | None, list[Grid]]:
    if path.suffix.lower() in TABLE_SUFFIXES:
        return None, TruthTable(path, str(path)).grids
    page, sheets = read_document(path), []
    for table in tables_in(page.text):
        with suppress(InputError):  # its rows are still read as text
            sheets.append(from_lines(page.address, table.rows))
            sheets[-1].titles[:0] = dict.fromkeys([page.title, *table.captions])
    return page, grids_of(sheets)


class Library:
    def __init__(self, folder: Path, reporter: Reporter) -> None:
        self.name = str(folder)
        self.grids: list[Grid] = []
        self.reporter = reporter
        self._paths = document_paths(folder, READABLE)
        self._index = Once[Index]()

    async def open(self) -> Index:
        return await self._index.get("", lambda: asyncio.to_thread(self._read))

    async def pages(self, entity: Entity, prop: Property) -> list[Page]:
        return (await self.open()).find(entity, prop)

    def _read(self) -> Index:
        read = list(read_each(self._paths, _text_and_tables, self.reporter))
        self.grids = [grid for _, grids in read for grid in grids]
        return Index(page for page, _ in read if page)
