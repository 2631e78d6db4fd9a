"""Runs the graph: one thread of it for each worker, all fed from one queue."""

from collections.abc import Callable
from pathlib import Path

import aiosqlite
from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer
from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver

from armchair.memory.records import RunInfo
from armchair.tools.tasks import map_limited

from .findings import Finding
from .graph import build_graph
from .state import Context, State
from .wiring import Workbench

_MOST_WORKERS = 4
_HYPOTHESES_PER_WORKER = 3  # leaves room in a short run for follow-ups
_NO_RECURSION_LIMIT = 10**9  # the run stops on its own budgets


async def discover(
    bench: Workbench, checkpoints: Path, on_finding: Callable[[Finding], None]
) -> str:
    """Works until the queue and the budget are used up, and returns the reason for stopping."""
    info = bench.store.get(RunInfo, "run")
    context = Context(bench, info.question, info.command == "run", on_finding)
    async with aiosqlite.connect(checkpoints) as connection:
        saver = AsyncSqliteSaver(connection, serde=JsonPlusSerializer(allowed_msgpack_modules=None))
        graph = build_graph().compile(checkpointer=saver)
        threads: list[tuple[RunnableConfig, State | None]] = []
        for worker in range(_workers(context)):
            config: RunnableConfig = {
                "configurable": {"thread_id": f"worker-{worker}"},
                "recursion_limit": _NO_RECURSION_LIMIT,
            }
            saved = await graph.aget_state(config)
            taken = saved.values.get("hypothesis_id")
            if saved.next and taken and taken not in context.held:
                context.held.add(taken)
                threads.append((config, None))
            else:
                threads.append((config, {"hypothesis_id": None, "part": None}))

        async def work(thread: tuple[RunnableConfig, State | None]) -> None:
            await graph.ainvoke(thread[1], thread[0], context=context, durability="sync")

        await map_limited(work, threads, len(threads))
    checkpoints.unlink()
    if not context.open_ended:
        return "The hypothesis was tested."
    if context.out_of_ideas:
        return "The model had no new hypothesis to offer."
    return f"Reached the limit of {bench.settings.hypothesis_limit} hypotheses."


def _workers(context: Context) -> int:
    # One column already keeps the embedded model busy, and a second would evict its prefix.
    if context.bench.estimator.gateway.embedded or not context.open_ended:
        return 1
    limit = context.bench.settings.hypothesis_limit
    return max(1, min(_MOST_WORKERS, limit // _HYPOTHESES_PER_WORKER)) if limit else _MOST_WORKERS
