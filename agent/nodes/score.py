"""Store the parts of a finding's rank."""

from armchair.memory.records import Score, Test
from armchair.tools.stats.discovery import FALSE_DISCOVERY_RATE

from ..findings import describe_findings
from ..state import Context, State


async def score(state: State, context: Context) -> State:
    store, hypothesis = context.bench.store, context.hypothesis(state)
    size = surprise = 0.0
    if tests := store.all(Test, hypothesis_id=hypothesis.id):
        result = tests[-1].result
        low, high = result.interval
        size = max(low, -high, 0)  # what the interval guarantees, so noise earns nothing
        if hypothesis.prior is not None:
            supported = result.p < FALSE_DISCOVERY_RATE
            precision = max(1 - (high - low), 0)
            surprise = 1 - hypothesis.prior if supported else hypothesis.prior * precision
    store.add(Score(id=hypothesis.id, size=size, surprise=surprise))
    context.on_finding(describe_findings(store)[hypothesis.id])
    return state
