"""Explore; if that is promising, register; then run the registered test on fresh entities."""

from collections import Counter

from armchair.memory.records import (
    Cell,
    Design,
    Part,
    Property,
    Registration,
    Test,
    Unmeasurable,
    stable_id,
)
from armchair.memory.store import Store
from armchair.tools.stats.association import FEWEST_ROWS, Column, associate, explore

from ..findings import PROMISING, describe_findings
from ..samples import columns, entities_to_test, members
from ..state import Context, State


async def analyse(state: State, context: Context) -> State:
    store, part = context.bench.store, state["part"] or "exploration"
    design = store.get(Design, context.hypothesis(state).id)
    test = store.find(Test, stable_id(design.id, part)) or _test(store, design, part)
    store.add(test)
    if part == "confirmation" or test.result.p >= PROMISING:
        return {**state, "part": None}

    fresh = members(store, "confirmation", columns(store, design))
    if len(fresh) < FEWEST_ROWS:
        return {**state, "part": None}
    store.add(
        Registration(
            id=design.id,
            method=test.result.method,
            direction=test.result.direction,
            levels=test.result.levels,
            entity_ids=[entity.id for entity in fresh],
        )
    )
    context.on_finding(describe_findings(store)[design.id])
    return {**state, "part": "confirmation"}


def _test(store: Store, design: Design, part: Part) -> Test:
    entities = entities_to_test(store, design, part)
    props = columns(store, design)
    cells = [store.cells(prop, entities) for prop in props]
    for prop, column in zip(props, cells, strict=True):
        _require_answers(prop, list(column.values()))
    known = [
        {id: c.measurement for id, c in col.items() if c.measurement is not None} for col in cells
    ]
    complete = [entity.id for entity in entities if all(entity.id in column for column in known)]
    x, y = (
        Column(prop.label, prop.kind, [column[id] for id in complete])
        for prop, column in zip(props, known, strict=True)
    )
    if part == "exploration":
        result = explore(x, y, design.direction)
    else:
        registered = store.get(Registration, design.id)
        result = associate(x, y, registered.direction, registered.levels)
    return Test(
        id=stable_id(design.id, part),
        hypothesis_id=design.id,
        part=part,
        cell_ids=[cell.id for column in cells for cell in column.values()],
        entities=len(entities),
        result=result,
    )


def _require_answers(prop: Property, cells: list[Cell]) -> None:
    missing = Counter(cell.state for cell in cells if cell.measurement is None)
    if missing.total() * 2 > len(cells):
        counts = ", ".join(f"{count} {state}" for state, count in missing.most_common())
        raise Unmeasurable(f"Most of the {len(cells)} cells of {prop.label} are missing: {counts}.")
