"""A folder of documents and tables. The text is searched with BM25."""

import asyncio
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from armchair.memory.records import Entity, InputError, Property

from ..documents.files import READABLE, document_paths, read_each
from ..documents.formats import read_document
from ..documents.pages import Page
from ..documents.tables import tables_in
from ..progress import Reporter
from ..sheets.layout import from_lines
from ..sheets.reading import TABLE_SUFFIXES
from ..text.countries import other_names
from ..text.matching import NameIndex
from ..text.names import words
from .grids import Grid, grids_of
from .table import TruthTable

_RETRIEVED = 4
_CHARACTERS_IN_A_PART = 50_000  # a book is searched in parts


def _text_and_tables(path: Path) -> tuple[Page | None, list[Grid]]:
    if path.suffix.lower() in TABLE_SUFFIXES:
        return None, TruthTable(path, str(path)).grids
    page, sheets = read_document(path), []
    for table in tables_in(page.text):
        with suppress(InputError):  # its rows are still read as text
            sheets.append(from_lines(page.address, table.rows))
            sheets[-1].titles[:0] = dict.fromkeys([page.title, *table.captions])
    return page, grids_of(sheets)


def _parts(text: str) -> Iterator[str]:
    start = 0
    while start < len(text):
        limit = start + _CHARACTERS_IN_A_PART
        end = text.rfind("\n", start, limit) + 1 or text.rfind(". ", start, limit) + 1 or limit
        end = len(text) if limit >= len(text) else end
        yield text[start:end]
        start = end


class Library:
    def __init__(self, folder: Path, reporter: Reporter) -> None:
        self.name = str(folder)
        self.grids: list[Grid] = []
        self._paths = document_paths(folder, READABLE)
        self.reporter = reporter
        self._pages: list[Page] = []
        self._titles = NameIndex([])
        self._index: Any = None
        self._building: asyncio.Future[None] | None = None

    async def open(self) -> None:
        self._building = self._building or asyncio.ensure_future(asyncio.to_thread(self._build))
        await asyncio.shield(self._building)

    async def pages(self, entity: Entity, prop: Property) -> list[Page]:
        await self.open()
        if not self._pages or not words(entity.name):
            return []
        spellings = (entity.name, *other_names(entity.name))
        naming = self._index.get_scores([*{word: 0 for name in spellings for word in words(name)}])
        scores = (naming > 0) * (3 * naming + self._index.get_scores([*words(prop.label)] or [""]))
        best = [int(i) for i in (-scores).argsort(kind="stable")[:_RETRIEVED] if scores[i] > 0]
        own = self._titles.find_all(entity.name)
        return [self._pages[index] for index in dict.fromkeys([*own, *best])]

    def _build(self) -> None:
        import bm25s

        for page, grids in read_each(self._paths, _text_and_tables, self.reporter):
            self.grids += grids
            self._pages += [replace(page, text=part) for part in _parts(page.text)] if page else []
        self._titles = NameIndex(page.title for page in self._pages)
        if self._pages:
            self._index = bm25s.BM25()
            tokens = [
                [*words.__wrapped__(f"{page.title} {page.text}".replace("(", " "))]
                for page in self._pages
            ]
            self._index.index(tokens, show_progress=False)
