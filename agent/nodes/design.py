"""Turn a hypothesis into two columns and a direction, and pilot the columns."""

from armchair.memory.records import Design, Hypothesis, Unmeasurable

from ..planning.claims import split_claim, states_a_direction
from ..planning.measures import Measure, choose_measure, measure_the_same
from ..samples import draw_population, has_group
from ..state import Context, State


async def design(state: State, context: Context) -> State:
    store, hypothesis = context.bench.store, context.hypothesis(state)
    if store.find(Design, hypothesis.id) is None:
        store.add(await _plan(context, hypothesis))
    await draw_population(context)
    return {**state, "part": "exploration"}


async def _plan(context: Context, hypothesis: Hypothesis) -> Design:
    bench = context.bench
    if not hypothesis.phrases:
        phrases = await split_claim(bench, context.population, hypothesis.claim)
        hypothesis = bench.store.update(hypothesis, phrases=phrases)
    first, second = hypothesis.phrases
    exposure = await choose_measure(context, first, enrich=True)
    outcome = await choose_measure(
        context, second, enrich=not has_group(bench.store, exposure.prop)
    )
    if await measure_the_same(bench, exposure.prop, outcome.prop):
        raise Unmeasurable(f"Both sides measure one thing: {exposure.prop.label}.")
    _refuse_repeat(context, hypothesis, exposure, outcome)
    directed = states_a_direction(hypothesis.claim) or context.question != hypothesis.claim
    return Design(
        id=hypothesis.id,
        exposure_id=exposure.prop.id,
        outcome_id=outcome.prop.id,
        direction=exposure.pole * outcome.pole if directed else 0,
    )


def _refuse_repeat(context: Context, hypothesis: Hypothesis, *measures: Measure) -> None:
    """Each pair of columns counts once in the false-discovery budget."""
    pair = {measure.prop.id for measure in measures}
    for other in context.bench.store.all(Design):
        if {other.exposure_id, other.outcome_id} == pair:
            raise Unmeasurable(f"It comes down to the same two columns as {other.id}.")
