"""A folder with a document for each entity."""

import asyncio
from collections.abc import Sequence
from pathlib import Path

from armchair.memory.records import Entity, InputError

from ..progress import Reporter
from ..tasks import Once
from .catalogue import Catalogue
from .files import document_paths, read_each
from .formats import read_document
from .pages import Page

_ABOUT_THE_FOLDER = {"readme", "license", "licence", "source", "sources", "changelog"}


class Folder:
    def __init__(self, path: Path, reporter: Reporter) -> None:
        self.name = str(path)
        self._path = path
        self._paths = [
            each
            for each in document_paths(path)
            if each.stem.lower() not in _ABOUT_THE_FOLDER
            and (each.parent, each.stem.lower()) != (path, "index")
        ]
        self._reporter = reporter
        self._catalogue = Once[Catalogue]()

    async def catalogue(self) -> Catalogue:
        return await self._catalogue.get("", lambda: asyncio.to_thread(self._list))

    async def document(self, entity: Entity) -> Page | None:
        file = (await self.catalogue()).file_of(entity)
        try:
            return await asyncio.to_thread(read_document, self._path / file) if file else None
        except InputError:  # it has changed since it was listed
            return None

    async def copies_among(self, entities: Sequence[Entity]) -> dict[Entity, Entity]:
        """Each one whose document is, or is a copy of, an earlier one's; with that one."""
        catalogue = await self.catalogue()
        first, copies = dict[str, Entity](), dict[Entity, Entity]()
        for entity in entities:
            if file := catalogue.file_of(entity):
                earlier = first.setdefault(catalogue.originals[file], entity)
                copies |= {} if earlier is entity else {entity: earlier}
        return copies

    def _list(self) -> Catalogue:
        from .copies import Wordings  # too slow for --help

        titles, wordings = {}, Wordings()
        for page in read_each(self._paths, read_document, self._reporter):
            file = Path(page.address).relative_to(self._path).as_posix()
            titles[file] = page.title
            wordings.add(file, page.text)
        return Catalogue(titles, wordings.originals())
