"""Estimate the cells that the next test needs."""

from armchair.memory.records import Design, Property, Test
from armchair.tools.documents.length import is_length

from ..columns.variables import variable_of
from ..evidence.samples import entities_to_test
from ..ledger import Ledger
from ..state import State
from ..workbench import Workbench


async def simulate(state: State, bench: Workbench, ledger: Ledger) -> State:
    store, part = bench.store, state["part"] or "exploration"
    design = store.get(Design, state["hypothesis_id"])
    if store.count(Test, hypothesis_id=design.id, part="confirmation"):
        return state
    entities, props = entities_to_test(store, design, part), store.each(Property, design.column_ids)
    await bench.fillers.fill_together(props, entities)
    for prop in props if part == "exploration" else ():
        explored = ledger.explored(prop.population_id)
        if prop.id not in explored.index and not is_length(prop):
            explored.add(store.update(variable_of(store, prop), state="paid"))
    return state
