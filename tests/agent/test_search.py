"""The open-ended search, and steering it."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import armchair
from armchair.memory.records import (
    InputError,
)
from support import world
from support.endpoint import Text, prompt_of, purpose_of

QUESTION = "What patterns are there among beasts?"


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return result


@pytest.fixture
def data():
    rng = np.random.default_rng(0)
    era, noise = rng.normal(size=300), rng.normal(size=(4, 300))
    return pd.DataFrame(
        {
            "entity": world.beast_names(4, 300),
            "era": era,
            "horns": era + 0.9 * noise[0],
            "tusks": era + 0.9 * noise[1],
            "prongs": era + 0.9 * noise[0] + 0.05 * noise[2],
        }
    )


def test_a_common_cause_among_the_columns_explains_a_finding(serve, data):
    def script(body):
        return Text("No idea.") if purpose_of(body) == "facts" else world.script(body)

    options = {"data": data.drop(columns="prongs"), "hypotheses": 3, **serve(script).options}
    run = armchair.run(QUESTION, **options)
    assert [finding.grade for finding in run.ranked()] == ["observed"] * 3
    explained = run.ranked()[-1]
    assert {explained.exposure.name, explained.outcome.name} == {"horns", "tusks"}
    assert any(note.startswith("Gone after allowing for era") for note in explained.notes)
    assert "but gone after allowing for era" in explained.why


def test_a_twin_of_a_tested_column_ranks_last(serve, data):
    options = {"data": data, "outcome": "era", "hypotheses": 3, **serve().options}
    last = armchair.run(QUESTION, **options).ranked()[-1]
    assert (last.exposure.name, last.why) == ("prongs", "Ranks last: it restates h1.")


@pytest.mark.parametrize("purpose", ["facts", "property"])
def test_a_proposer_that_talks_nonsense_stops_the_run_within_bounds(serve, purpose):
    endpoint = serve(lambda b: Text("Bananas!") if purpose_of(b) == purpose else world.script(b))
    run = armchair.run(QUESTION, hours=5, **endpoint.options)
    assert run.status.state == "finished"
    naming = endpoint.prompts("names") + [p for p in endpoint.prompts("check") if "of a real" in p]
    assert len(naming) < 150
    assert len(endpoint.requests) - len(naming) < 80


def test_a_new_run_starts_from_an_earlier_one_and_leaves_it_alone(serve):
    endpoint = serve()
    first = armchair.test("Beasts that are heavier live longer", run="a", **endpoint.options)
    stored, paid = Path("a/run.duckdb").read_bytes(), len(endpoint.requests)
    second = armchair.test(
        "Beasts that have more spots live longer", from_run="a", **endpoint.options
    )
    assert [finding.id for finding in second.ranked()] == ["h1", "h2"]
    assert second.finding("h2").outcome == first.finding("h1").outcome
    assert second.status.spend.calls == len(endpoint.requests) - paid
    cells = [prompt_of(body) for body in endpoint.requests[paid:] if purpose_of(body) == "cell"]
    cells = [prompt for prompt in cells if "Entity: spots / " not in prompt]  # is it private?
    assert len(cells) == len(set(cells)) <= first.status.entities
    assert all("How many spots" in prompt for prompt in cells)
    assert second.status.spend.calls - len(cells) < 20
    assert list(second.tables) == ["beasts"]
    again = armchair.test(
        "Do beasts that are heavier live longer?", from_run="a", **endpoint.options
    )
    assert "same two columns as h1" in again.finding("h2").summary
    assert Path("a/run.duckdb").read_bytes() == stored
    with pytest.raises(InputError, match="new folder"):
        armchair.run(QUESTION, from_run="a", run="a", **endpoint.options)


def test_a_finished_run_says_so_and_takes_commands_up_on_resume(serve, cli):
    endpoint = serve(lambda body: {} if purpose_of(body) == "trait" else world.script(body))
    run = armchair.run(QUESTION, hypotheses=1, run="r", **endpoint.options)
    assert "already finished" in cli("steer", "r", "pause")[2]
    assert "no finding 'h9'" in cli("steer", "r", "follow", "h9")[2]
    assert "no action 'dance'" in cli("steer", "r", "dance")[2]
    assert "--hypotheses" in cli("steer", "r", "budget")[2]
    assert "This run has finished" in cli("steer", "r", "add", "Beasts that glow are fiercer")[1]
    cli("steer", "r", "control", "h1", "spots")
    cli("steer", "r", "note", "I like spots")
    assert [command.state for command in run.status.commands] == ["waiting"] * 3

    armchair.resume("r")
    assert [command.state for command in run.status.commands] == ["taken up"] * 3
    assert run.finding("h2").asked == "Beasts that glow are fiercer"
    assert any(
        note.startswith("Still there after allowing for spots") for note in run.finding("h1").notes
    )

    before = run.finding("h1").score
    cli("steer", "r", "reject", "H1")
    cli("steer", "r", "budget", "--hypotheses", 4)
    assert run.finding("h1").score < before / 5
    armchair.resume("r")
    assert len(run.ranked()) == 4
    assert run.finding("h1").follow_ups == []
    told = endpoint.prompts("facts")[-1]
    assert 'note: "I like spots"' in told
    assert "Of no interest to the reader" in told
    assert "The answer so far" in cli("digest", "r")[1]


def test_a_live_run_pauses_continues_and_stops(serve):
    started = threading.Event()

    def script(body):
        started.set()
        time.sleep(0.02)
        return world.script(body)

    endpoint = serve(script)
    with ThreadPoolExecutor(1) as pool:
        work = pool.submit(armchair.run, QUESTION, run="r", concurrency=1, **endpoint.options)
        assert started.wait(60)
        run = armchair.open("r")
        run.steer("pause")
        wait_until(
            lambda: (
                run.status.state == "paused" and run.status.spend.calls == len(endpoint.requests)
            )
        )
        calls = len(endpoint.requests)
        run.steer("budget", call_limit=5000)
        wait_until(lambda: run.status.commands[-1].state == "taken up")
        assert len(endpoint.requests) == calls
        armchair.resume("r")
        wait_until(lambda: len(endpoint.requests) > calls)
        run.steer("stop")
        work.result(60)
    assert (run.status.state, run.status.reason, run.status.call_limit) == (
        "stopped",
        "Stopped by you.",
        5000,
    )


def test_a_branch_that_is_dropped_while_a_follow_up_is_planned_goes_no_further(serve):
    dropped = []

    def script(body):
        if purpose_of(body) == "elsewhere" and not dropped:
            dropped.append(armchair.open("r").steer("drop", "h1"))
        return world.script(body)

    options = {"run": "r", "hypotheses": 24, "sample_size": 60, **serve(script).options}
    run = armchair.run("What makes beasts live long?", **options)
    assert dropped
    assert ("h1", "elsewhere") not in [(f.parent, f.origin) for f in run.ranked()]
