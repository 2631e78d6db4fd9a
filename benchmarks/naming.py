"""What naming a class costs the embedded model: `python -m benchmarks naming`."""

import asyncio
import time
from typing import cast

from armchair.agent.settings import Settings
from armchair.agent.workbench import open_workbench
from armchair.evals.scratch import ScratchStore
from armchair.memory.records import POPULATION_ID, Population, Realm
from armchair.tools.frames.base import describe_naming
from armchair.tools.frames.model import ModelFrame
from armchair.tools.models.embedded.backend import Embedded
from armchair.tools.progress import Reporter

from .cli import app


@app.command()
def naming(plural: str, singular: str, realm: Realm = "people", count: int = 100) -> None:
    """Name a class with the embedded model, and show the names, tokens and CPU time."""
    population = Population(id=POPULATION_ID, name=plural, singular=singular, realm=realm)

    async def run() -> None:
        async with open_workbench(ScratchStore(), Settings(), Reporter()) as bench:
            engine = await cast(Embedded, bench.planner.backend).engine()
            frame, began = (
                ModelFrame(bench.planner, bench.asker, bench.reporter),
                time.process_time(),
            )
            sampling, entities = await frame.draw(population, count, seed=0)
            print(f"{engine.rows:,} tokens computed, in {time.process_time() - began:.0f} CPU-s")
            print(describe_naming(sampling))
            print("Slices:", "; ".join(sampling.slices))
            print("Names:", "; ".join(entity.name for entity in entities))

    asyncio.run(run())
