"""Runs the graph: one thread of it for each worker, all fed from one agenda."""

from contextlib import AsyncExitStack
from pathlib import Path

import aiosqlite
from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer
from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver
from langgraph.graph import StateGraph

from armchair.tools.models.backend import Capabilities
from armchair.tools.models.budget import Budget
from armchair.tools.tasks import map_limited

from .agenda.agenda import Agenda
from .state import IDLE, NO_RECURSION_LIMIT, State

_HYPOTHESES_PER_WORKER = 3  # leaves room in a short run for follow-ups


def workers_for(can: Capabilities, steps_at_once: int, limit: int | None) -> int:
    """One hypothesis keeps a packing engine busy, and a second would only delay the first."""
    most = 1 if can.packs else steps_at_once
    return max(1, min(most, limit // _HYPOTHESES_PER_WORKER)) if limit else most


async def run_workers(
    loop: StateGraph[State],
    budget: Budget,
    agenda: Agenda,
    checkpoints: Path | None,
    workers: int,
) -> None:
    async with AsyncExitStack() as stack:
        saver = None
        if checkpoints:
            connection = await stack.enter_async_context(aiosqlite.connect(checkpoints))
            saver = AsyncSqliteSaver(
                connection, serde=JsonPlusSerializer(allowed_msgpack_modules=None)
            )
        graph = loop.compile(checkpointer=saver)
        threads: list[tuple[RunnableConfig, State | None]] = []
        for worker in range(workers):
            config: RunnableConfig = {
                "configurable": {"thread_id": f"worker-{worker}"},
                "recursion_limit": NO_RECURSION_LIMIT,
            }
            saved = await graph.aget_state(config) if saver else None
            begun = saved.values.get("hypothesis_id") if saved and saved.next else None
            if begun and begun not in agenda.taken:
                agenda.taken.add(begun)
                threads.append((config, None))
            else:
                threads.append((config, IDLE))

        async def work(thread: tuple[RunnableConfig, State | None]) -> None:
            try:
                await graph.ainvoke(thread[1], thread[0], durability="sync" if saver else None)
            except Exception as error:
                budget.halt(error)  # or an idle worker would wait for this one
                agenda.changed.set()
                raise

        await map_limited(work, threads, len(threads))
    if checkpoints:
        checkpoints.unlink()
