"""Estimate the cells that the next test needs."""

from armchair.memory.records import Design

from ..samples import columns, entities_to_test
from ..state import Context, State


async def simulate(state: State, context: Context) -> State:
    bench = context.bench
    design = bench.store.get(Design, context.hypothesis(state).id)
    entities = entities_to_test(bench.store, design, state["part"] or "exploration")
    for prop in columns(bench.store, design):
        await bench.estimator.fill(prop, entities)
    return state
