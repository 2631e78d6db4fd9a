import shutil
import socket
import subprocess
import time
import urllib.request
from types import SimpleNamespace

import psutil
import pytest

import armchair
from armchair.memory.records import EndpointError
from armchair.tools.models.embedded import catalog, convert, space, weights
from armchair.tools.progress import Reporter
from support.endpoint import Text

SMALLEST = catalog.CHECKPOINTS["135m-q8"]


@pytest.mark.parametrize("model", ["135m", "135m-q8"])
def test_the_smallest_real_model_fills_cells_and_stops_with_the_command(monkeypatch, serve, model):
    proxy = serve()
    weights.obtain(catalog.find(model), Reporter())
    monkeypatch.setenv("HTTP_PROXY", proxy.url)
    before = _listening()
    properties = {
        "capital": ["What is the capital of this country?", "Paris|Tokyo"],
        "in_asia": ["Is this country in Asia?", "yes/no"],
        "population": ["How many people live in this country?", "number"],
    }
    made = armchair.table(properties, entities=["France", "Japan"], model=f"local/{model}")
    assert made.frame.capital.tolist() == ["Paris", "Tokyo"]
    assert set(made.cells.state) == {"estimated"}
    assert made.cells.doubt.between(0, 1).all()
    assert _listening() == before
    assert proxy.requests == []


def _listening():
    return {c.laddr for c in psutil.Process().net_connections() if c.status == psutil.CONN_LISTEN}


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("ARMCHAIR_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(weights.hub, "snapshot_download", lambda *args, **kwargs: str(tmp_path))
    return tmp_path / "cache"


def test_an_interrupted_conversion_leaves_no_model(empty_cache, monkeypatch):
    def interrupted(source, target, quant, reporter):
        target.write_bytes(b"half")
        raise KeyboardInterrupt

    monkeypatch.setattr(convert, "convert", interrupted)
    with pytest.raises(KeyboardInterrupt):
        weights.obtain(SMALLEST, Reporter())
    assert [path for path in empty_cache.iterdir() if path.suffix != ".lock"] == []


def test_too_little_disk_is_refused_before_the_download(empty_cache, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(free=1e6))
    with pytest.raises(EndpointError, match=r"GB of disk.*ARMCHAIR_CACHE"):
        weights.obtain(SMALLEST, Reporter())


def test_too_little_memory_is_refused_before_the_download(empty_cache, monkeypatch):
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=1e9))
    with pytest.raises(EndpointError, match=r"needs 5\.1 GB of memory"):
        weights.obtain(catalog.find(""), Reporter())


@pytest.mark.parametrize(
    ("own", "folder", "limit", "used"),
    [
        ("0::/", "", "memory.max", "anon"),
        ("0::/job/step", "job", "memory.max", "anon"),
        ("5:cpu:/\n4:memory:/docker/abc", "memory", "memory.limit_in_bytes", "total_rss"),
    ],
)
def test_a_containers_limit_counts(tmp_path, monkeypatch, own, folder, limit, used):
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=64e9))
    monkeypatch.setattr(space, "_OWN_GROUPS", tmp_path / "own")
    monkeypatch.setattr(space, "_GROUPS", tmp_path)
    (tmp_path / "own").write_text(own)
    (group := tmp_path / folder).mkdir(exist_ok=True)
    (group / "memory.stat").write_text(f"{used} 500000000\nfile 3000000000\n")
    for roomy in ("max", "6000000000"):
        (group / limit).write_text(f"{roomy}\n")
        space.require_memory(3.7)
    (group / limit).write_text("4000000000\n")
    with pytest.raises(EndpointError, match=r"3\.5 GB is free\. Raise this container's"):
        space.require_memory(3.7)


def test_a_file_that_is_not_a_model_gets_a_message(tmp_path):
    (tmp_path / "bad.gguf").write_text("not a model")
    with pytest.raises(EndpointError, match="did not load"):
        armchair.table({"a": ["A?", "yes/no"]}, entities=["x"], model="local/bad.gguf")


@pytest.mark.skipif(not shutil.which("llama-server"), reason="needs llama-server on the PATH")
def test_a_real_llama_server_answers_cells_with_their_doubt():
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    model = weights.obtain(SMALLEST, Reporter())
    command = ["llama-server", "-m", model, "--port", str(port), "-t", "1", "-c", "2048"]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as server:
        try:
            while server.poll() is None and not _is_healthy(port):
                time.sleep(0.2)
            made = armchair.table(
                {"flies": ["Can this animal fly?", "yes/no"], "legs": ["How many legs?", "number"]},
                entities=["sparrow", "cow"],
                model="llama",
                base_url=f"http://127.0.0.1:{port}/v1",
            )
        finally:
            server.kill()
    assert set(made.cells.state) <= {"estimated", "unknown"}
    assert made.cells.doubt.between(0, 1).any()


def _is_healthy(port):
    try:
        return urllib.request.urlopen(f"http://127.0.0.1:{port}/health").status == 200
    except OSError:
        return False


def test_an_embedded_server_that_dies_is_started_again(serve, monkeypatch):
    class Mortal:
        revision = ""

        def __init__(self, *_):
            self._endpoint = serve(lambda body: Text("7"))
            self.url, self.key = self._endpoint.url, "key"
            started.append(self)
            if len(started) <= deaths:
                self._endpoint.close()

        def stop(self):
            pass

    def estimate():
        return armchair.table(
            {"legs": ["How many legs has it?", "0-9"]}, entities=["ant"], model="local/3b-q4"
        )

    monkeypatch.setattr("armchair.tools.models.embedded.server.EmbeddedServer", Mortal)
    started, deaths = [], 2
    assert list(estimate().frame.legs) == [7]
    assert len(started) == 3
    started, deaths = [], 99
    with pytest.raises(armchair.ArmchairError, match="keeps stopping"):
        estimate()
