"""Store the parts of a finding's rank, and grade it."""

from armchair.memory.records import Design, Test

from ..evidence.grading import publish
from ..search.interest import interest
from ..state import Context, State


async def score(state: State, context: Context) -> State:
    store, hypothesis = context.bench.store, context.hypothesis(state)
    for last in store.top(Test, "seq", 1, hypothesis_id=hypothesis.id):
        design = store.get(Design, hypothesis.id)
        store.add(interest(context, design, hypothesis.claim, last.result.effect))
    context.note_progress()
    context.on_finding(*publish(store, hypothesis.id))
    return state
