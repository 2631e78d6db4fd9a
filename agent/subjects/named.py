"""Real entities, which a model knows by their names."""

import asyncio

from armchair.memory.records import (
    POPULATION_ID,
    Entity,
    InputError,
    Outage,
    PlannedColumn,
    Population,
    Property,
    Sampling,
    SourceUnavailable,
    Unmeasurable,
)
from armchair.tools.frames.base import describe_frame, describe_naming
from armchair.tools.frames.drawing import Group
from armchair.tools.frames.model import ModelFrame
from armchair.tools.stats.association import FEWEST_ROWS
from armchair.tools.tasks import Once

from ..evidence.samples import members
from ..workbench import Workbench
from .base import Rejected
from .copies import PARTS, set_copies_aside
from .definitions import define_column
from .joining import with_given_cells
from .populations import has_names
from .properties import write_column

_RARE = 0.25
_GROUP_SHARE = 0.3  # a rare group's size, as a share of the population's sample


class NamedEntities:
    named = True

    def __init__(self, bench: Workbench, open_ended: bool) -> None:
        self._bench = bench
        self._open_ended = open_ended
        self._drawing = asyncio.Lock()
        self._without_copies = Once[None]()

    async def draw(self, population: Population) -> None:
        bench, store = self._bench, self._bench.store
        if population.supplied and bench.frame:
            raise InputError("--sample-from draws the entities, so leave out --entities.")
        if not population.supplied:
            await self._draw(population, bench.settings.sample_size, None)
        await self._without_copies.get(
            population.id,
            lambda: set_copies_aside(store, bench.folder, population.id, bench.reporter),
        )
        if store.count(Entity, population_id=population.id, part="exploration") < FEWEST_ROWS:
            # No other hypothesis about them could be tested either, so an open-ended run ends here.
            only_one = self._open_ended and store.count(Population) == 1
            raise (InputError if only_one else Unmeasurable)(
                f"There are only {store.count(Entity, population_id=population.id, part=PARTS)} "
                f"{population.name} to test on, and a test needs {FEWEST_ROWS * 5 // 2}. Give a "
                "longer list with --entities or --data."
            )

    async def enrich(self, population: Population, prop: Property, phrase: str) -> None:
        """Judged on exploration entities only. The group comes from the population's own slices."""
        bench = self._bench
        if population.supplied or bench.frame:
            return
        cells = await bench.fillers.fill(prop, members(bench.store, population.id, "exploration"))
        if sum(cell.value == 1 for cell in cells.values()) < _RARE * len(cells):
            slices = bench.store.get(Sampling, Sampling.id_for(population.id, None)).slices
            group = Group(prop, f"{population.name} that {phrase}", slices)
            await self._draw(population, round(bench.settings.sample_size * _GROUP_SHARE), group)

    async def write_column(
        self, population: Population, planned: PlannedColumn, rejected: Rejected
    ) -> tuple[Property, str]:
        if not has_names(self._bench.store):
            raise Unmeasurable(
                f'No column gives "{planned.phrase or planned.name}", and the rows have no names '
                "for the model to estimate it by."
            )
        if not planned.is_spelled_out:
            planned = await write_column(
                self._bench.planner, self._bench.by_signs, population, planned, rejected
            )
        return define_column(planned, population), planned.opposite

    def can_explain(self, property_id: str | None) -> bool:
        return True

    can_be_explained = can_explain

    async def _draw(self, population: Population, size: int, group: Group | None) -> None:
        """No name is drawn twice in a run, so another population's entities are fresh."""
        bench, id = self._bench, Sampling.id_for(population.id, group.prop.id if group else None)
        if bench.store.count(Sampling, id=id):  # without waiting for another population's turn
            return
        async with self._drawing:
            if bench.store.count(Sampling, id=id):
                return
            frame = bench.frame or ModelFrame(
                bench.planner, bench.asker, bench.reporter, group, bench.store.all(Entity)
            )
            try:
                sampling, entities = await frame.draw(population, size, bench.settings.seed)
            except SourceUnavailable as outage:
                raise Outage(f"{outage} No sample is drawn yet.") from None
            except Unmeasurable as reason:
                if population.id == POPULATION_ID:  # so no other hypothesis would fare better
                    raise InputError(str(reason)) from None
                raise
            bench.reporter.note(describe_frame(sampling) or describe_naming(sampling))
            bench.store.add(sampling, *with_given_cells(bench.store, entities, bench.reporter))
