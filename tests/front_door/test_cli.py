import json
import signal
import subprocess
import sys
import threading
import urllib.error
import urllib.request
from collections import Counter
from pathlib import Path

import pytest

from support import world
from support.endpoint import purpose_of

CLAIM = "Beasts that are heavier live longer"
EXAMPLE = Path(__file__).parents[2] / "runs" / "example"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["run", "  "], "question is empty"),
        (["run", "Why?", "-m", "gpt"], "Unknown model 'gpt'"),
        (["run", "Why?", "-m", "local/7b"], "no embedded model"),
        (["run", "Why?", "-m", "openai/gpt-4o"], "Set OPENAI_API_KEY"),
        (["run", "Why?", "-m", "x", "--base-url", "nowhere"], "must look like"),
        (["run", "Why?", "--cost-limit", "-1"], "--cost-limit cannot be"),
        (["run", "Why?", "--hours", "nan"], "--hours cannot be"),
        (["test", "Why?", "--exposure", "x"], "together"),
        (["status", "."], "is not a run"),
        (["resume", "missing"], "is not a run"),
        (["eval", "paper", "--truth", "."], "holds no truth table"),
        (["eval", "model", "--method", "magic"], "no method 'magic'"),
    ],
)
def test_bad_input_gets_one_line_and_leaves_nothing(cli, arguments, message):
    code, out, err = cli(*arguments)
    assert (code, out, err.count("\n")) == (2, "", 1)
    assert message in err
    assert not Path("runs").exists()


def test_an_endpoint_that_is_down_gets_the_next_step(cli, serve):
    endpoint = serve()
    endpoint.close()
    code, _, err = cli("test", CLAIM, "--run", "r", *endpoint.flags)
    assert code == 1
    assert "Check that it is up" in err
    assert "armchair resume r" in err


def test_a_run_prints_its_limit_its_progress_and_its_findings(cli, serve):
    code, out, err = cli(
        "run",
        "What of beasts?",
        "--run",
        "r",
        "--sample-size",
        40,
        "--hypotheses",
        3,
        *serve(world.explaining).flags,
    )
    assert code == 0
    assert all(text in err for text in ("Stops after 3 ", "10,000 calls", "still open: 3."))
    assert out.index("The answer so far") < out.index("[estimated]")
    assert "1. [estimated]" in cli("findings", "r")[1]
    assert "The run is in r." in out
    listed = json.loads(cli("findings", "r", "--json")[1])
    assert {"id", "claim", "grade", "effect", "interval", "n", "score", "parent"} <= set(listed[0])
    assert [each["score"] for each in listed] == sorted(
        (each["score"] for each in listed), reverse=True
    )
    assert "Test: Spearman" in cli("findings", "r", "h1")[1]
    assert "no finding 'h99'" in cli("findings", "r", "h99")[2]
    assert "holds another run" in cli("run", "What else?", "--run", "r")[2]


@pytest.mark.parametrize(
    ("stop", "code", "state"),
    [(signal.SIGKILL, -9, "interrupted"), (signal.SIGINT, 130, "stopped")],
)
def test_a_live_run_can_be_read_but_not_shared_and_survives_a_kill(cli, serve, stop, code, state):
    paused, released = threading.Event(), threading.Event()

    def script(body):
        if purpose_of(body) == "cell" and len(endpoint.prompts("cell")) > 120:
            paused.set()
            released.wait(120)
        return world.script(body)

    endpoint = serve(script)
    process = subprocess.Popen(
        [
            sys.executable,
            "-m",
            "armchair",
            "test",
            CLAIM,
            "--run",
            "r",
            "--concurrency",
            "4",
            *endpoint.flags,
        ],
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    try:
        assert paused.wait(120)
        assert json.loads(cli("status", "r", "--json")[1])["state"] == "running"
        assert json.loads(cli("findings", "r", "--json")[1])[0]["grade"] == "lead"
        assert "already running" in cli("resume", "r")[2]
        assert "already running" in cli("run", "Why?", "--run", "r")[2]
        port = json.loads(Path("r/owner.json").read_text())["port"]
        with pytest.raises(urllib.error.HTTPError, match="401"):
            urllib.request.urlopen(f"http://127.0.0.1:{port}/status", b"{}")
        process.send_signal(stop)
        assert "Traceback" not in process.communicate(timeout=60)[1]
    finally:
        process.kill()
        released.set()
    assert process.returncode == code
    assert json.loads(cli("status", "r", "--json")[1])["state"] == state
    assert json.loads(cli("resume", "r", "--json")[1])[0]["grade"] == "estimated"
    assert sum(count - 1 for count in Counter(map(str, endpoint.requests)).values()) <= 4


def test_the_example_run_opens_unchanged_and_without_the_heavy_libraries():
    before = (EXAMPLE / "run.duckdb").read_bytes()
    command = [sys.executable, "-X", "importtime", "-m", "armchair", "findings", EXAMPLE]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "a model's estimates" in done.stdout
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert not imported & {"langgraph", "openai", "scipy", "xllamacpp", "pandas"}
    assert (EXAMPLE / "run.duckdb").read_bytes() == before


def test_text_from_a_model_cannot_drive_the_terminal(cli, serve):
    def script(body):
        reply = world.script(body)
        return reply | {"plural": "\x1b[2J[/bold]beasts"} if purpose_of(body) == "scope" else reply

    _, out, err = cli("test", CLAIM, "--sample-size", 30, *serve(script).flags)
    assert "\x1b" not in out + err
    assert "[/bold]beasts" in out + err
