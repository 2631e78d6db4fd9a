"""Estimate the cells that the next test needs."""

from armchair.memory.records import Design, Property, Test
from armchair.memory.store import Store
from armchair.tools.cells.filler import Fillers
from armchair.tools.documents.length import is_length

from ..columns.variables import variable_of
from ..evidence.samples import entities_to_test
from ..ledger import Ledger
from ..state import State


async def simulate(state: State, store: Store, fillers: Fillers, ledger: Ledger) -> State:
    part = state["part"] or "exploration"
    design = store.get(Design, state["hypothesis_id"])
    if store.count(Test, hypothesis_id=design.id, part="confirmation"):
        return state
    entities, props = entities_to_test(store, design, part), store.each(Property, design.column_ids)
    await fillers.fill_together(props, entities)
    for prop in props if part == "exploration" else ():
        explored = ledger.explored(prop.population_id)
        if prop.id not in explored.index and not is_length(prop):
            explored.add(store.update(variable_of(store, prop), state="paid"))
    return state
