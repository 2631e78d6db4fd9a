"""The loop. Each node is handed only the parts that it uses."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from langgraph.graph import END, START, StateGraph

from armchair.memory.records import (
    ArmchairError,
    LimitReached,
    Outage,
    Stopped,
)
from armchair.memory.store import Store
from armchair.tools.tasks import map_limited

from .columns.rereading import reread_changed
from .commands import taking_commands
from .faults import recording_faults
from .nodes.analyse import analyse
from .nodes.design import design
from .nodes.follow_up import follow_up
from .nodes.ground import ground
from .nodes.propose import propose
from .nodes.score import score
from .nodes.simulate import simulate
from .nodes.sweep import sweep
from .state import State
from .wiring import Study
from .workers import run_workers, workers_for

Node = Callable[[State], Awaitable[State]]


def nodes_of(study: Study) -> dict[str, Node]:
    bench, store, ledger, agenda = study.bench, study.bench.store, study.ledger, study.agenda
    return {
        "propose": lambda state: propose(
            state, store, bench.budget, bench.reporter, agenda, study.pursuit
        ),
        "sweep": lambda state: sweep(state, store, agenda, study.sweeper),
        "design": lambda state: design(
            state, store, bench.synonyms, study.planner, study.columns, ledger
        ),
        "simulate": lambda state: simulate(state, store, bench.fillers, ledger),
        "analyse": lambda state: analyse(
            state, store, study.registrar, study.artefacts, study.on_finding
        ),
        "ground": lambda state: ground(state, study.sources),
        "score": lambda state: score(
            state, store, bench.asker, bench.meaning, agenda, study.look, study.on_finding
        ),
        "follow_up": lambda state: follow_up(state, store, agenda, study.look),
    }


def build_graph(study: Study) -> StateGraph[State]:
    graph = StateGraph(State)
    for name, node in nodes_of(study).items():
        graph.add_node(name, _recording_failure(node, study.bench.store))
    graph.add_edge(START, "propose")
    graph.add_conditional_edges("propose", _after_proposing)
    graph.add_edge("sweep", "propose")
    # A sweep's row has its test by now, and goes straight through to be scrutinised.
    graph.add_conditional_edges("design", lambda s: "simulate" if s["part"] else "score")
    graph.add_conditional_edges("simulate", lambda s: "analyse" if s["part"] else "score")
    # A promising exploration is registered, and goes round again on fresh entities.
    graph.add_conditional_edges("analyse", lambda s: "simulate" if s["part"] else "ground")
    graph.add_edge("ground", "score")
    graph.add_edge("score", "follow_up")
    graph.add_edge("follow_up", "propose")
    return graph


def _after_proposing(state: State) -> str:
    return "sweep" if state.get("sweeping") else "design" if state["hypothesis_id"] else END


async def discover(study: Study, checkpoints: Path | None, workers: int | None = None) -> str:
    """Works until the steps or the budget are used up, and returns the reason for stopping."""
    bench, agenda = study.bench, study.agenda

    async def name_entities() -> None:
        """While the first hypothesis is planned, whose design would meet the same failure."""
        with suppress(ArmchairError):
            if agenda.open_ended and bench.steps_at_once > 1:
                await study.subjects.draw(home)

    async def work() -> None:
        can, limit = bench.asker.gateway.capabilities, bench.settings.hypothesis_limit
        count = workers or (
            workers_for(can, bench.steps_at_once, limit) if agenda.open_ended else 1
        )
        await run_workers(build_graph(study), bench.budget, agenda, checkpoints, count)

    try:
        async with taking_commands(bench, agenda.changed.set):
            home = await study.begin()
            await reread_changed(bench.store, bench.fillers, bench.reporter)
            await study.sources.catch_up()
            await map_limited(lambda job: job(), [work, name_entities], 2)
    except LimitReached as limit:
        if not isinstance(limit, Stopped | Outage):
            agenda.close()
        raise
    return agenda.close()


def _recording_failure(node: Node, store: Store) -> Any:
    """A hypothesis that cannot be tested keeps its reason, and the run goes on."""

    async def run(state: State) -> State:
        if not state["hypothesis_id"]:
            return await node(state)
        with recording_faults(store, state["hypothesis_id"]):
            return await node(state)
        return {**state, "part": None}

    return run
