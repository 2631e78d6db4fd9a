"""Explore; if that is promising, register; then confirm, and check for artefacts."""

from armchair.memory.records import Design, Registration, Test

from ..evidence.grading import NEAR_MISS, PROMISING, publish
from ..evidence.testing import latest_test, registration_for, run_test
from ..planning.artefacts import check_for_artefacts
from ..state import Context, State

_ENTITIES_PER_CHECK = 3  # with fewer, the estimates add little to the checked rows


async def analyse(state: State, context: Context) -> State:
    store, part = context.bench.store, state["part"] or "exploration"
    design = store.get(Design, state["hypothesis_id"] or "")
    test = latest_test(store, design.id, part) or run_test(store, design, part)
    store.add(test)
    if part == "confirmation":
        if test.result.p < NEAR_MISS:
            await check_for_artefacts(context, design.id)
        return {**state, "part": None}
    if not store.count(Registration, id=design.id) and not _register(context, state, design, test):
        return {**state, "part": None}
    context.on_finding(*publish(store, design.id))
    return {**state, "part": "confirmation"}


def _register(context: Context, state: State, design: Design, test: Test) -> bool:
    if test.result.p >= PROMISING:
        return False
    bench, population_id = context.bench, context.hypothesis(state).population_id
    earlier = context.earlier_tests(population_id, design.exposure_id, design.outcome_id)
    used = {id for each in bench.store.all(Registration, id=earlier) for id in each.entity_ids}
    fewest = _ENTITIES_PER_CHECK * bench.settings.check_limit if bench.sources else 0
    if registration := registration_for(bench.store, design, test, used, fewest):
        bench.store.add(registration)
    return registration is not None
