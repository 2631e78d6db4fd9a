"""The real agent on one world, from a broad question."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from typing import Any

import pandas as pd

from armchair.agent.settings import Settings
from armchair.agent.wiring import Study
from armchair.agent.workbench import open_workbench
from armchair.memory.records import POPULATION_ID, Finding, Population, Property, RunInfo
from armchair.memory.store import Store
from armchair.tools.progress import Reporter
from armchair.tools.sources.table import TruthTable

from ..in_process import InProcess
from .stand_in import StandIn
from .world import World

QUESTION = "What patterns are there among islands?"


@asynccontextmanager
async def agent_on(
    world: World,
    store: Store,
    *,
    command: str = "run",
    on_finding: Callable[[Finding], None] = lambda finding: None,
    **settings: Any,
) -> AsyncIterator[Study]:
    spec, model = world.spec, StandIn(world)
    chosen = Settings(
        **{
            "model": "stand-in",
            "base_url": "http://127.0.0.1:1/v1",  # it is never called
            "price": (0, 0),
            "concurrency": 64,
            "seed": world.seed,
            "sample_size": spec.sample or spec.entities,
            "hypotheses": spec.hypotheses,
            "check_limit": spec.checks or None,
            **settings,
        }
    )
    info = RunInfo(
        command=command, question=QUESTION, settings=chosen.model_dump(), model="stand-in"
    )
    outcomes = [column_of(world, name).but(supplied=True) for name in world.outcome]
    for outcome in outcomes:
        info = info.but(arguments={"outcome": outcome.name})
    store.add(info, Population(id=POPULATION_ID), *outcomes)
    table = pd.DataFrame({"entity": world.names, **world.source()})
    table.columns = [f"has great {c}" if c in world.binary else c for c in table.columns]
    origins = [TruthTable(table, "the true table")] if spec.checks else []
    backend = InProcess(model.reply)
    async with open_workbench(store, chosen, Reporter(), origins, lambda *_: backend) as bench:
        yield Study(bench, on_finding)


def column_of(world: World, name: str) -> Property:
    if name in world.binary:
        name, kind, question = f"has great {name}", "binary", f"Does this island have {name}?"
    else:
        kind, question = "number", f"What is the {name} of this island?"
    return Property.define(POPULATION_ID, name=name, kind=kind, question=question)
