"""Give a hypothesis its plan if it has none, and its columns."""

from armchair.memory.records import (
    Design,
    Hypothesis,
    Population,
    Test,
)
from armchair.memory.store import Store
from armchair.tools.synonyms import Synonyms

from ..columns.measures import Columns
from ..ledger import Ledger
from ..plan import Planner
from ..state import State
from ..subjects.populations import population_of


async def design(
    state: State,
    store: Store,
    synonyms: Synonyms,
    planner: Planner,
    columns: Columns,
    ledger: Ledger,
) -> State:
    hypothesis = store.get(Hypothesis, state["hypothesis_id"])
    population = store.get(Population, hypothesis.population_id)
    if store.count(Test, hypothesis_id=hypothesis.id, part="confirmation"):
        return {**state, "part": "confirmation"}
    if hypothesis.sweep_id and hypothesis.failure:
        return {**state, "part": None}
    if not store.count(Design, id=hypothesis.id):
        plan = hypothesis.plan or await planner.read_claim(population, hypothesis.claim)
        if plan.population and not population.supplied:
            population = await population_of(store, synonyms, plan.population)
        hypothesis = store.update(hypothesis, plan=plan, population_id=population.id)
        ledger.adopt_new(await columns.design(hypothesis, plan, population))
    await columns.subjects.draw(population)
    planned = store.get(Design, hypothesis.id)
    store.put(as_tested := await columns.design_as_tested(planned))
    if as_tested.pair != planned.pair:
        ledger.adopt(as_tested)
    return {**state, "part": "exploration"}
