"""A random sample of a folder, where each document is an entity."""

from armchair.memory.records import Population

from ..documents.folder import Folder
from .base import Member, Sample, draw_at_random, require_first


class FolderFrame:
    def __init__(self, folder: Folder) -> None:
        self._folder = folder

    async def draw(self, population: Population, count: int, seed: int) -> Sample:
        require_first(population, self._folder.name)
        catalogue = await self._folder.catalogue()
        members = [Member(name, item=file) for file, name in catalogue.members().items()]
        sampling, entities = draw_at_random(members, self._folder.name, population, count, seed)
        return Sample(sampling.but(repeats=len(catalogue.originals) - len(members)), entities)
