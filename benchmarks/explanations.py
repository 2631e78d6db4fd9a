"""What the embedded model would test, for a reader to judge."""

import asyncio

from armchair.agent.plan import Brief
from armchair.agent.planners.claims import is_a_claim
from armchair.agent.settings import DEFAULT_HYPOTHESES, Settings
from armchair.agent.wiring import Study
from armchair.agent.workbench import open_workbench
from armchair.evals.scratch import ScratchStore
from armchair.memory.records import POPULATION_ID, Plan, Population, RunInfo
from armchair.tools.progress import Reporter

from .cli import app


async def list_explanations(question: str) -> tuple[str, list[str]]:
    """The outcome's question, and the first explanations' phrases, before any pilot."""
    store = ScratchStore()
    store.add(RunInfo(command="run", question=question, settings={}), Population(id=POPULATION_ID))
    async with open_workbench(store, Settings(), Reporter()) as bench:
        study = Study(bench)
        population, planner = await study.begin(), study.planner
        planned = await (
            planner.read_claim(population, question)
            if is_a_claim(question)
            else planner.read_outcome(population, question)
        )
        outcome = None
        if side := planned.outcome if isinstance(planned, Plan) else planned:
            outcome, _ = await study.subjects.write_column(population, side, [])
        ideas = await planner.explain(Brief(population, outcome, [], [], DEFAULT_HYPOTHESES, 0))
    phrases = [idea.column.phrase or idea.column.name for idea in ideas[:DEFAULT_HYPOTHESES]]
    return f"{population.name}: {outcome.question if outcome else 'no outcome'}", phrases


@app.command()
def explanations(questions: list[str]) -> None:
    """List the explanations that the embedded model chooses for each question. It fills no cell."""
    for question in questions:
        outcome, phrases = asyncio.run(list_explanations(question))
        print(question, outcome, *(f"  {phrase}" for phrase in phrases), sep="\n")
