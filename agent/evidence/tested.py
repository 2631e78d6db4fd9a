"""The cells that a test reads. A report needs these, and need not wait for SciPy."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self

from armchair.memory.records import Cell, Design, Entity, Population, Property
from armchair.memory.store import Store

Cells = dict[str, dict[str, Cell]]  # by property, then by entity


@dataclass(frozen=True)
class Tested:
    """A design's columns for some entities."""

    design: Design
    props: dict[str, Property]
    entity_ids: list[str]  # those in its subgroup, complete or not
    cells: Cells
    clusters: dict[str, str] = field(default_factory=dict)  # by entity, for those that are in one

    @classmethod
    def as_tested(cls, store: Store, design: Design, cell_ids: list[str]) -> Self:
        props = {prop.id: prop for prop in store.each(Property, design.column_ids)}
        tested = set(cell_ids)
        cells = {
            id: {c.entity_id: c for c in store.all(Cell, property_id=id) if c.id in tested}
            for id in props
        }
        clusters = clusters_in(store, props[design.outcome_id].population_id)
        return cls.of(design, props, list(cells[design.exposure_id]), cells, clusters)

    @classmethod
    def of(
        cls,
        design: Design,
        props: dict[str, Property],
        ids: list[str],
        cells: Cells,
        clusters: dict[str, str] | None = None,
    ) -> Self:
        if group := design.subgroup:
            known = measurements(cells[group.property_id])
            ids = [id for id in ids if id in known and group.holds(known[id])]
        return cls(design, props, ids, cells, clusters or {})

    @property
    def cell_ids(self) -> list[str]:
        return [cell.id for column in self.cells.values() for cell in column.values()]

    def clusters_of(self, ids: Sequence[str]) -> list[str]:
        """Empty if all entities are independent."""
        return [self.clusters.get(id, id) for id in ids] if self.clusters else []

    def known(self, property_id: str) -> dict[str, float | str]:
        return measurements(self.cells[property_id])

    def complete(self) -> list[str]:
        known = [self.known(id) for id in self.design.measured_ids]
        return [id for id in self.entity_ids if all(id in column for column in known)]


def clusters_in(store: Store, population_id: str) -> dict[str, str]:
    if not store.get(Population, population_id).grouped_by:
        return {}
    named = store.fields(Entity, "id", "cluster", population_id=population_id)
    return {id: cluster for id, cluster in named if cluster}


def measurements(cells: dict[str, Cell]) -> dict[str, float | str]:
    return {id: value for id, cell in cells.items() if (value := cell.measurement) is not None}
