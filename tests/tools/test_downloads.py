"""GGUF models from a hub on loopback, through the hub's real client and cache."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import huggingface_hub as hub
import pytest

from armchair.memory.records import EndpointError, InputError
from armchair.tools.models.embedded import catalog
from armchair.tools.models.embedded.weights import obtain, revision_of
from armchair.tools.progress import Reporter

PARTS = [f"q8/m-0000{number}-of-00002.gguf" for number in (1, 2)]


class Hub(BaseHTTPRequestHandler):
    def do_GET(self):
        files, commit = self.server.files, "0" * 40
        self.server.asked.append(self.path)
        listing = {"id": "a/b", "siblings": [{"rfilename": name, "size": 4} for name in files]}
        body = json.dumps(listing).encode() if self.path.startswith("/api/") else b"GGUF"
        gated = self.server.gated and "/resolve/" in self.path
        self.send_response(403 if gated else 200)
        headers = {"Content-Length": len(body), "X-Repo-Commit": commit, "ETag": self.path[-20:-5]}
        for name, value in (headers | ({"X-Error-Code": "GatedRepo"} if gated else {})).items():
            self.send_header(name, str(value).replace("/", ""))
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    do_HEAD = do_GET

    def log_message(self, *args):
        pass


@pytest.fixture
def repository(monkeypatch, tmp_path):
    server = ThreadingHTTPServer(("127.0.0.1", 0), Hub)
    server.files, server.asked, server.gated = [*PARTS, "mmproj.gguf", "README.md"], [], False
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    api = hub.HfApi(endpoint=f"http://127.0.0.1:{server.server_port}", token=False)
    monkeypatch.setattr(hub.constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr(hub.constants, "HF_HUB_OFFLINE", False)
    files = api.endpoint + "/{repo_id}/resolve/{revision}/{filename}"
    monkeypatch.setattr(hub.constants, "HUGGINGFACE_CO_URL_TEMPLATE", files)
    for name in ("model_info", "hf_hub_download"):
        monkeypatch.setattr(hub, name, getattr(api, name))
    yield server
    server.shutdown()
    server.server_close()


@pytest.mark.parametrize("name", ["a/b", f"a/b/{PARTS[1]}"])
def test_every_part_is_fetched_once_and_then_needs_no_network(repository, name):
    first = obtain(catalog.find(name), Reporter())
    assert first.as_posix().endswith(PARTS[0])
    assert [path.read_bytes() for path in first.parent.iterdir()] == [b"GGUF"] * 2
    assert len(revision_of(first)) == 40
    repository.asked.clear()
    assert (obtain(catalog.find(name), Reporter()), repository.asked) == (first, [])


@pytest.mark.parametrize("name", ["a/b", "a/b/mistyped.gguf"])
def test_a_choice_of_models_is_listed_by_their_first_parts(repository, name):
    repository.files.append("q4.gguf")
    with pytest.raises(InputError, match=f"has q4.gguf, {PARTS[0]}.$"):
        obtain(catalog.find(name), Reporter())


def test_a_gated_model_says_how_to_get_access(repository):
    repository.gated = True
    with pytest.raises(EndpointError, match=r"Accept its terms at .*/a/b, and set HF_TOKEN"):
        obtain(catalog.find("a/b"), Reporter())


def test_a_missing_part_of_ones_own_file_is_named(tmp_path):
    (first := tmp_path / "m-00001-of-00002.gguf").touch()
    with pytest.raises(InputError, match="Put m-00002-of-00002"):
        obtain(first, Reporter())
