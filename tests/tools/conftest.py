from contextlib import ExitStack, asynccontextmanager

import pytest

from armchair.agent.settings import Settings
from armchair.agent.workbench import open_workbench, read_sources
from armchair.evals.scratch import ScratchStore
from armchair.memory.records import Entity
from armchair.tools.progress import Reporter
from armchair.tools.wikimedia import transport, turns
from benchmarks.reading.stand_in import StandIn
from support.wikimedia import LAUREATES, classes, script


@pytest.fixture
def wiki(monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    monkeypatch.setattr(transport, "LEAST_WAIT", 0.001)
    monkeypatch.setattr(turns, "MINUTE", 0)
    with ExitStack() as stack:

        def start(*items):
            server = stack.enter_context(StandIn([*classes(), *items]))
            for name, value in server.settings.items():
                monkeypatch.setenv(name, value)
            return server

        yield start


@pytest.fixture
def bench_with(serve):
    @asynccontextmanager
    async def opened(names=(), population=LAUREATES, **options):
        store, settings = ScratchStore(), Settings.build(serve(script).options | options)
        entities = [Entity(id=n, population_id="p1", name=n, part="exploration") for n in names]
        store.add(population, *entities)
        origins = read_sources(settings, Reporter())
        async with open_workbench(store, settings, Reporter(), origins) as bench:
            yield bench, entities

    return opened
