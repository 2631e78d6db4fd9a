"""Queue the hypothesis that a result raises."""

from armchair.memory.records import Design, Hypothesis, Registration, Test, Unmeasurable
from armchair.memory.store import Store

from ..findings import PROMISING
from ..planning.ideas import phrase_claim, rival_idea
from ..samples import columns
from ..state import Context, State
from ..wording import relationship

_REVERSAL = "the other direction"
_RIVAL = "another explanation of its outcome"


async def follow_up(state: State, context: Context) -> State:
    store, parent = context.bench.store, context.hypothesis(state)
    # The same lock as proposing, so that two workers cannot both take the last place in the run.
    async with context.locks["proposing"]:
        tests = store.all(Test, hypothesis_id=parent.id, part="exploration")
        if tests and context.has_room() and not store.all(Hypothesis, parent=parent.id):
            if _points_the_other_way(store, tests[0]):
                _queue_reversal(context, parent)
            elif parent.relation != _RIVAL:
                await _queue_rival(context, parent)
        store.update(parent, state="done")
    return {"hypothesis_id": None, "part": None}


def _points_the_other_way(store: Store, exploration: Test) -> bool:
    """Only for a pair that was never registered: its confirmation entities are still unseen."""
    unregistered = store.find(Registration, exploration.hypothesis_id) is None
    directed = store.get(Design, exploration.hypothesis_id).direction != 0
    return unregistered and directed and 1 - exploration.result.p < PROMISING / 2


def _queue_reversal(context: Context, parent: Hypothesis) -> None:
    store = context.bench.store
    design = store.get(Design, parent.id)
    claim = relationship(context.population, *columns(store, design), -design.direction)
    with store.transaction():
        child = context.enqueue(claim, parent.phrases, parent.id, _REVERSAL)
        store.add(design.but(id=child.id, direction=-design.direction))


async def _queue_rival(context: Context, parent: Hypothesis) -> None:
    try:
        phrases = await rival_idea(context, parent)
    except Unmeasurable as reason:
        context.bench.reporter.note(f"No follow-up to {parent.id}. {reason}")
        return
    context.enqueue(phrase_claim(context.population, phrases), phrases, parent.id, _RIVAL)
