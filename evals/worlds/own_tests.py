"""A person who tests one claim, and extends the test for as long as it is undecided."""

from armchair.agent.graph import discover
from armchair.agent.registering import extend_undecided
from armchair.memory.records import POPULATION_ID, Design, Finding, Hypothesis

from ..scratch import ScratchStore
from .scoring import Tally
from .trial import agent_on, column_of
from .world import Planted, World


async def own_tests(world: World) -> Tally:
    tally = Tally()
    for planted in world.planted:
        stages = await _stages(world, planted)
        truth = "real" if planted.effect.r else "null"
        checked = any(finding.grade == "checked" for finding in stages)
        tally.update({f"own {truth}": 1, f"own {truth} checked": checked})
        tally[f"own {truth} checked at once"] += stages[0].grade == "checked"
        tally["own stages"] += len(stages)
    return tally


async def _stages(world: World, planted: Planted) -> list[Finding]:
    """The finding as it stood after each. A claim of no effect is made in the model's favour."""
    store, (x, y) = ScratchStore(), (column_of(world, name) for name in planted.columns)
    direction = -1 if planted.effect.r < 0 else 1
    async with agent_on(world, store, command="test") as study:
        store.add(x, y, Hypothesis(id="h1", claim="They go together", population_id=POPULATION_ID))
        study.ledger.adopt(Design(id="h1", exposure_id=x.id, outcome_id=y.id, direction=direction))
        stages: list[Finding] = []
        while store.count(Hypothesis, state="queued"):
            await discover(study, None, workers=1)
            stages.append(store.get(Finding, f"h{len(stages) + 1}"))
            extend_undecided(store, study.ledger)
    return stages
