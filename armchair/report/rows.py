"""The entities of a finding, with the cells that were tested and any checks of them."""

from armchair.agent.evidence.grading import Dossier
from armchair.agent.evidence.labels import checks_in
from armchair.agent.evidence.tested import Tested
from armchair.memory.records import Cell, Entity, Finding
from armchair.memory.store import Store

from .account import Row


def rows_of(store: Store, dossier: Dossier) -> list[Row]:
    if (design := dossier.design) is None:
        return []
    latest = {test.part: test for test in dossier.tests}.values()
    tested = Tested.as_tested(store, design, [id for test in latest for id in test.cell_ids])
    column_ids = design.column_ids[:1] * (design.kind == "share") + design.column_ids
    x, y, *further = (tested.cells[id] for id in column_ids)
    true_x, true_y, *checks = (checks_in(store.all(Cell, property_id=id)) for id in column_ids)
    ids = tested.entity_ids if design.subgroup else {id for each in (x, y, *further) for id in each}
    return [
        Row(
            entity=entity.label,
            entity_id=entity.id,
            part=entity.part,
            exposure=x.get(entity.id),
            outcome=y.get(entity.id),
            checks=(true_x.get(entity.id), true_y.get(entity.id)),
            further=[column.get(entity.id) for column in further],
            further_checks=[column.get(entity.id) for column in checks],
        )
        for entity in store.all(Entity, id=list(ids))
    ]


def rows_told(finding: Finding, dossier: Dossier, rows: list[Row]) -> str:
    """A table of every row would otherwise seem to disagree with the count in the result."""
    if not dossier.tests or len(rows) == finding.n:
        return ""
    part = f"of the {dossier.deciding[-1].part} " * (not finding.sweep_id)
    return (
        f"Of these {len(rows):,} entities, the result rests on the {finding.n:,} {part}that have "
        "every value."
    )
