"""The cells that a test reads. A report needs these, and need not wait for SciPy."""

from dataclasses import dataclass
from typing import Self

from armchair.memory.records import Cell, Design, Property
from armchair.memory.store import Store

Cells = dict[str, dict[str, Cell]]  # by property, then by entity


@dataclass(frozen=True)
class Tested:
    """A design's columns for some entities."""

    design: Design
    props: dict[str, Property]
    entity_ids: list[str]  # those in its subgroup, complete or not
    cells: Cells

    @classmethod
    def as_tested(cls, store: Store, design: Design, cell_ids: list[str]) -> Self:
        props = {prop.id: prop for prop in store.each(Property, design.column_ids)}
        tested = set(cell_ids)
        cells = {
            id: {c.entity_id: c for c in store.all(Cell, property_id=id) if c.id in tested}
            for id in props
        }
        return cls.of(design, props, list(cells[design.exposure_id]), cells)

    @classmethod
    def of(cls, design: Design, props: dict[str, Property], ids: list[str], cells: Cells) -> Self:
        if group := design.subgroup:
            known = measurements(cells[group.property_id])
            ids = [id for id in ids if id in known and group.holds(known[id])]
        return cls(design, props, ids, cells)

    @property
    def cell_ids(self) -> list[str]:
        return [cell.id for column in self.cells.values() for cell in column.values()]

    def known(self, property_id: str) -> dict[str, float | str]:
        return measurements(self.cells[property_id])

    def complete(self) -> list[str]:
        known = [self.known(id) for id in self.design.measured_ids]
        return [id for id in self.entity_ids if all(id in column for column in known)]


def measurements(cells: dict[str, Cell]) -> dict[str, float | str]:
    return {id: value for id, cell in cells.items() if (value := cell.measurement) is not None}
