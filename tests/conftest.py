import socket
from dataclasses import replace

import pytest
from hypothesis import settings

from armchair.agent import faults
from armchair.agent.planners import explanations
from armchair.tools.cells.privacy import Privacy
from armchair.tools.models import endpoints, gateway
from armchair.tools.models.embedded.backend import Embedded
from armchair.tools.wikimedia.client import ADDRESSES
from support import world
from support.endpoint import Endpoint

settings.register_profile("seeded", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _isolated(tmp_path, tmp_path_factory, monkeypatch, _nowhere):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(gateway, "FIRST_WAIT", 0.001)
    for variable in ("OPENAI_API_KEY", "OPENAI_BASE_URL", "ARMCHAIR_API_KEY", "TAVILY_API_KEY"):
        monkeypatch.delenv(variable, raising=False)
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path_factory.getbasetemp() / "user-data"))
    monkeypatch.setenv("ARMCHAIR_WIKIMEDIA_CACHE", str(tmp_path / "wikimedia-cache"))
    for variable in ADDRESSES:
        monkeypatch.setenv(variable, _nowhere)


@pytest.fixture(autouse=True)
def _no_large_model(monkeypatch):
    """A test that fell through to the default model would download 6 GB, and might still pass."""
    load = Embedded._load

    def only_the_smallest(self):
        assert "135M" in self._model.name
        return load(self)

    monkeypatch.setattr(Embedded, "_load", only_the_smallest)


@pytest.fixture(autouse=True)
def _faults_fail(request, monkeypatch):
    """A run goes on after a fault in one hypothesis, which must not let a test pass."""
    if "survives_a_fault" not in request.node.name:
        monkeypatch.setattr(faults, "_OF_THE_RUN", (Exception,))


@pytest.fixture(autouse=True)
def _no_library(request, monkeypatch):
    """A scripted model knows none of its traits, and each would be piloted to show that."""
    if "library" not in request.node.name:
        monkeypatch.setattr(explanations, "shelf", lambda name: {})


@pytest.fixture
def unjudged(monkeypatch):
    """For counting the calls of cells alone, without the one that asks if a column is private."""

    async def harmless(self, prop):
        return "harmless"

    monkeypatch.setattr(Privacy, "verdict", harmless)


@pytest.fixture(scope="session")
def _nowhere():
    """A port of our own that refuses, so that no test can fall through to a real service."""
    with socket.socket() as unopened:
        unopened.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{unopened.getsockname()[1]}"


@pytest.fixture
def serve():
    started = []

    def start(script=world.script):
        started.append(Endpoint(script))
        return started[-1]

    yield start
    for endpoint in started:
        endpoint.close()


@pytest.fixture
def provider(monkeypatch):
    """Moves a known provider to a scripted endpoint."""

    def move(name, endpoint):
        known = replace(endpoints.PROVIDERS[name], url=endpoint.url, url_variable=None)
        monkeypatch.setitem(endpoints.PROVIDERS, name, known)
        monkeypatch.setenv(known.key_variable or "UNUSED", "key")
        return {"model": f"{name}/thinker", "base_url": None}

    return move


@pytest.fixture
def cli(monkeypatch, capsys):
    """Runs a command in this process, and returns its exit code, stdout and stderr."""
    from armchair.cli import main

    def call(*arguments):
        monkeypatch.setattr("sys.argv", ["armchair", *map(str, arguments)])
        with pytest.raises(SystemExit) as ended:
            main()
        return ended.value.code, *capsys.readouterr()

    return call
