import json
import subprocess
import sys
from pathlib import Path


def benchmark(*arguments):
    command = [sys.executable, "-m", "benchmarks", *arguments]
    return subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)


def test_a_benchmark_runs_from_a_clone_against_its_own_endpoint():
    done = benchmark("speed", "--part", "table", "--cells", "100", "--json")
    measured = {each["name"]: each["value"] for each in json.loads(done.stdout)}
    assert 1 <= measured["calls per cell"] < 1.2  # a few are about the columns


def test_a_mistake_gets_a_message():
    done = benchmark("speed", "--part", "magic")
    assert done.returncode == 2
    assert "There is no 'magic'" in done.stderr
