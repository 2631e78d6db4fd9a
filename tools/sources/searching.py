"""Pages that a search finds, as a source. They may be about anyone."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace

from armchair.memory.records import Entity, Property

from ..documents.attribution import passages_about
from ..documents.pages import Retriever
from ..documents.reader import Reader
from ..documents.search import Document
from ..documents.subject import Subject
from ..synonyms import Synonyms
from ..text.meaning import Meaning
from ..text.quantities import stated_years
from ..text.words import words
from .base import Absent, Evidence
from .grids import year_of
from .library import Library
from .statements import stated_in
from .table import NO_ROW, TableLookup


@dataclass
class TextSource:
    retriever: Retriever
    reader: Reader
    meaning: Meaning
    synonyms: Synonyms
    known_names: Callable[[], Collection[str]]

    def __post_init__(self) -> None:
        self.name = self.retriever.name
        if isinstance(self.retriever, Library):
            self._tables = TableLookup(self.retriever, self.synonyms, self.retriever.reporter)

    async def may_hold(self, entity: Entity, prop: Property) -> bool:
        return True

    async def look_up(self, entity: Entity, prop: Property) -> Evidence | Absent:
        if not isinstance(self.retriever, Library):
            return await self._read(entity, prop)
        await self.retriever.open()
        if isinstance(listed := await self._tables.look_up(entity, prop), Evidence):
            return listed
        read = await self._read(entity, prop)
        if isinstance(read, Absent) and listed.reason != NO_ROW:
            return replace(read, reason=listed.reason)
        return read

    async def _read(self, entity: Entity, prop: Property) -> Evidence | Absent:
        if (years := year_of(entity)) and not stated_years(prop.question):
            prop = prop.but(question=f"{prop.question} ({max(years)})")
        subject = Subject(
            entity.name, entity.label, self.known_names(), words(f"{prop.label} {prop.question}")
        )
        pages = await self.retriever.pages(entity, prop)
        about = [passage for page in pages for passage in passages_about(subject, page)]
        if not about:
            return Absent("nothing was found about the entity")
        document = Document(entity.label, about, self.meaning, gathered=True)
        return await stated_in(document, prop, self.reader)
