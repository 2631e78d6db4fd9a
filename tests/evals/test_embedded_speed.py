import shutil

import pytest

from benchmarks.speed import commands, parts
from benchmarks.speed.embedded import time_server


def test_the_embedded_benchmark_times_each_kind_of_column():
    results = parts.speed(["embedded"], cells=9, model="local/135m")
    measured = {each.name: each.value for each in results}
    for kind in ("yes/no", "ratings", "numbers"):
        assert measured[f"{kind}, cells a second, this version"] > 0
    assert 0.1 < measured["peak memory in GB, this version"] < 6


@pytest.mark.skipif(not shutil.which("llama-server"), reason="needs llama-server on the PATH")
async def test_llama_server_takes_the_same_requests():
    asked = {"prompt": "Is it wet?", "grammar": 'root ::= "Yes" | "No"', "max_tokens": 1}
    assert await time_server("llama-server", "local/135m", [asked], slots=1) > 0


def test_both_interfaces_are_timed_on_the_same_work(tmp_path):
    tables = []
    for interface in ("command line", "Python"):
        (folder := tmp_path / interface).mkdir()
        table = commands.with_a_model(folder, 2, "local/135m")[0]
        assert table.seconds(interface, folder) > 0
        tables.append((folder / "out.csv").read_text())
    assert tables[0] == tables[1]
    assert tables[0].startswith("entity,fertility,landlocked,literacy,climate")
