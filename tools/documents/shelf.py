"""Each entity's own document, and what is read in it."""

import asyncio
from importlib.metadata import version

from armchair.memory.records import Entity, Property, Reading, stable_id

from ..tasks import Once
from ..text.meaning import Meaning
from .pages import Shelf
from .passages import in_context, passages_of
from .questions import TEMPLATES, unpronounced
from .reader import Read, Reader
from .search import Document

OPEN_AT_ONCE = 12  # documents: more would push each other out of the model's memory
_PASSAGES_KEPT = 200_000


class ShelfReader:
    """Its methods raise SourceUnavailable, so that an outage is never taken for silence."""

    def __init__(self, shelf: Shelf, reader: Reader, meaning: Meaning, named: bool = True) -> None:
        """Unless they are `named`, the model is shown nothing of whose each document is."""
        self.name = shelf.name
        self.reader = reader
        self.gateway = reader.gateway
        endpoint, prompts = self.gateway.endpoint, [path.read_text("utf-8") for path in TEMPLATES]
        # Each release may choose other passages. Those that it does not are never paid for again.
        self.method = stable_id(
            self.name, endpoint.name, endpoint.url, prompts, version("armchair")
        )
        self.editions: dict[str, str] = {}  # by entity: a fingerprint of its document, once fetched
        self._shelf = shelf
        self._meaning = meaning
        self._named = named
        self._documents = Once[Document | None](_PASSAGES_KEPT, _size)

    def width(self, columns: int) -> int:
        """The documents to read at once."""
        width = max(self.gateway.concurrency // columns, 1)
        return min(width, OPEN_AT_ONCE) if self.gateway.capabilities.keeps_prefix else width

    async def document(self, entity: Entity) -> Document | None:
        async def fetch() -> Document | None:
            page = await self._shelf.document(entity)
            self.editions[entity.id] = stable_id(page and (page.address, page.text))
            name = entity.label * self._named
            document = Document(name, passages_of(page), self._meaning) if page else None
            return document if document and document.passages else None

        return await self._documents.get(entity.id, fetch)

    async def embedded(self, entity: Entity) -> Document | None:
        """Ready to be searched. Many calls at once use every core."""
        if (document := await self.document(entity)) and not document.is_embedded:
            self._meaning.vectors([])  # it loads here, and not in each thread
            await asyncio.to_thread(document.vectors, document.searchable)
        return document

    async def read(self, entity: Entity, prop: Property) -> Read:
        if (document := await self.document(entity)) is None:
            return Read(Reading(state="no_document"))
        return await self.reader.read(document, prop)

    async def opening(self, entity: Entity) -> str:
        document = await self.document(entity)
        opening = document.opening(self.reader.extent.characters) if document else []
        return unpronounced(in_context(opening))


def _size(document: Document | None) -> int:
    return min(len(document.passages), _PASSAGES_KEPT // OPEN_AT_ONCE) if document else 1
