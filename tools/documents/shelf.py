"""Each entity's own document, and what is read in it."""

from importlib.metadata import version

from armchair.memory.records import Entity, Property, Reading, stable_id

from ..tasks import Once
from ..text.meaning import Meaning
from .pages import Shelf
from .passages import in_context, passages_of
from .questions import TEMPLATES, unpronounced
from .reader import Read, Reader
from .search import Document

_DOCUMENTS_KEPT = 512


class ShelfReader:
    """Its methods raise SourceUnavailable, so that an outage is never taken for silence."""

    def __init__(self, shelf: Shelf, reader: Reader, meaning: Meaning) -> None:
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
        self._documents = Once[Document | None](_DOCUMENTS_KEPT)

    async def document(self, entity: Entity) -> Document | None:
        async def fetch() -> Document | None:
            page = await self._shelf.document(entity)
            self.editions[entity.id] = stable_id(page and (page.address, page.text))
            document = Document(entity.label, passages_of(page), self._meaning) if page else None
            return document if document and document.passages else None

        return await self._documents.get(entity.id, fetch)

    async def read(self, entity: Entity, prop: Property) -> Read:
        if (document := await self.document(entity)) is None:
            return Read(Reading(state="no_document"))
        return await self.reader.read(document, prop)

    async def opening(self, entity: Entity) -> str:
        document = await self.document(entity)
        opening = document.opening(self.reader.extent.characters) if document else []
        return unpronounced(in_context(opening))
