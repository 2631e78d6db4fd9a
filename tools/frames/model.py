"""The names that a model finds notable, where there is no list to draw from."""

from collections.abc import Sequence
from dataclasses import dataclass

from armchair.memory.records import Entity, Population

from ..cells.asker import Asker
from ..models.gateway import Gateway
from ..progress import Reporter
from .base import Sample
from .drawing import Drawing, Group


@dataclass
class ModelFrame:
    planner: Gateway
    asker: Asker
    reporter: Reporter
    group: Group | None = None
    taken: Sequence[Entity] = ()

    async def draw(self, population: Population, count: int, seed: int) -> Sample:
        drawing = Drawing(
            population, self.planner, self.asker, self.reporter, seed, self.group, self.taken
        )
        return Sample(*await drawing.draw(count))
