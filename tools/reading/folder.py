"""A folder with a document for each entity, found by its title or its file's name."""

import asyncio
import re
from collections import Counter
from pathlib import Path

from armchair.memory.records import Entity, InputError

from ..progress import Reporter
from ..sources.base import Page
from ..sources.documents import document_paths, read_documents
from ..sources.formats import read_document
from ..tasks import Once
from ..text.matching import NameIndex, letters, may_be_one_person

HONORIFIC = re.compile(r"^(?:Sir|Dame|Dr|Prof|Professor)\.? (?=\S+ \S)")
_KIND_OF_FILE = re.compile(
    r"(?i)\b(?:interview(?: with)?|transcript|biography|bio|profile|notes|cv)\b"
)
_ABOUT_THE_FOLDER = {"readme", "license", "licence", "source", "sources", "index", "changelog"}


class Folder:
    def __init__(self, path: Path, reporter: Reporter) -> None:
        self.name = str(path)
        self._path = path
        self._paths = [p for p in document_paths(path) if p.stem.lower() not in _ABOUT_THE_FOLDER]
        self._reporter = reporter
        self._catalogue = Once["_Catalogue"]()

    async def titles(self) -> dict[str, str]:
        """By each readable file's path within the folder."""
        return (await self._listed()).titles

    async def document(self, entity: Entity) -> Page | None:
        catalogue = await self._listed()
        file = entity.item if entity.item in catalogue.titles else catalogue.file_of(entity)
        try:
            return await asyncio.to_thread(read_document, self._path / file) if file else None
        except InputError:  # it has changed since it was listed
            return None

    async def _listed(self) -> "_Catalogue":
        return await self._catalogue.get("", lambda: asyncio.to_thread(self._list))

    def _list(self) -> "_Catalogue":
        pages = read_documents(self._paths, self._reporter)
        titles = {Path(p.address).relative_to(self._path).as_posix(): p.title for p in pages}
        # Where every transcript is headed "Interview", only the files' names tell them apart.
        shared = Counter(map(letters, titles.values()))
        for file, title in titles.items():
            if shared[letters(title)] > 1:
                titles[file] = _spaced(Path(file).with_suffix("").as_posix())
        return _Catalogue(titles)


class _Catalogue:
    def __init__(self, titles: dict[str, str]) -> None:
        self.titles = titles
        self._files = list(titles)
        stems = [_spaced(Path(file).stem) for file in titles]
        leads = [re.split(r" [-|\u2013\u2014] |: ", title)[0] for title in titles.values()]
        bare = [_KIND_OF_FILE.sub("", lead).strip() for lead in leads]
        self._indexes = [NameIndex(names) for names in (titles.values(), stems, leads, bare)]
        self._by_surname: dict[str, list[tuple[str, str]]] = {}
        for file, *names in zip(self._files, leads, stems, strict=True):
            for name in names:
                self._by_surname.setdefault(_surname(name), []).append((name, file))

    def file_of(self, entity: Entity) -> str | None:
        """None where two could be its own."""
        details = [part.rpartition(": ")[2] for part in entity.context.split("; ") if part]
        untitled = HONORIFIC.sub("", entity.name)
        for name in (*(f"{entity.name} ({each})" for each in details), entity.name, untitled):
            for index in self._indexes:
                if found := index.find_all(name):
                    return self._files[found[0]] if len(found) == 1 else None
        namesakes = self._by_surname.get(_surname(entity.name), [])
        alike = {file for name, file in namesakes if may_be_one_person(untitled, name)}
        return alike.pop() if len(alike) == 1 else None


def _spaced(name: str) -> str:
    return re.sub(r"[-_]+", " ", name)


def _surname(name: str) -> str:
    return letters(re.split(r"[ -]", re.sub(r" ?\(.*?\)", "", name).strip())[-1])
