"""A sweep from the command line."""

import json
from pathlib import Path

import pandas as pd
import pytest

import armchair
from support import world

DATA = pd.DataFrame([{"entity": name, **world.traits(name)} for name in world.beast_names(5, 45)])
ASKED = {
    "weight": ["How heavy is this beast?", "number"],
    "spots": ["How many spots has this beast?", "number"],
}


@pytest.fixture
def sweep(serve, cli):
    endpoint = serve()
    DATA[["entity", "lifespan", "ferocity"]].to_csv("in.csv", index=False)
    Path("ask.json").write_text(json.dumps(ASKED))

    def run(*more):
        given = ["--data", "in.csv", "--properties", "ask.json", "--outcome", "lifespan"]
        limits = ["--hypotheses", 2, "--run", "r", *endpoint.flags]
        code, out, err = cli("run", "Why do some beasts live long?", *given, *limits, *more)
        assert code == 0, err
        return out

    run.endpoint = endpoint
    return run


def grades(folder):
    return {f.exposure.name: f.grade for f in armchair.open(folder).ranked()}


def test_a_dry_run_tests_nothing_forecasts_the_rest_and_resumes(sweep, cli):
    forecast = json.loads(sweep("--dry-run", "--json", "--complete"))["forecast"]
    assert armchair.open("r").ranked() == []
    before = len(sweep.endpoint.requests)
    assert cli("resume", "r")[0] == 0
    assert grades("r") == {"weight": "estimated", "spots": "not_found"}
    assert {f.n for f in armchair.open("r").ranked()} == {45}
    calls = len(sweep.endpoint.requests) - before
    assert calls / 2 <= forecast["calls"] <= calls * 4


def test_a_covariate_is_no_explanation_and_a_persons_claim_joins_the_run(sweep, cli):
    sweep("--covariate", "ferocity")
    plan = {"claim": "So", "exposure": {"name": "spots"}, "outcome": {"name": "weight"}}
    Path("plan.json").write_text(json.dumps(plan))
    assert cli("steer", "r", "add", "--plan", "plan.json")[0] == 0
    assert cli("resume", "r")[0] == 0
    pairs = {(f.exposure.name, f.outcome.name) for f in armchair.open("r").ranked()}
    assert pairs == {("weight", "lifespan"), ("spots", "lifespan"), ("spots", "weight")}


def test_a_later_sweep_starts_from_an_earlier_ones_columns(sweep, cli):
    sweep("--complete")
    later = ["--from", "r", "--outcome", "spots", "--hypotheses", 1, "--run", "next"]
    code, _, err = cli("run", "Why are some beasts spotted?", *later, *sweep.endpoint.flags)
    assert code == 0, err
    found = armchair.open("next").finding("h3")
    assert (found.exposure.name, found.outcome.name) == ("weight", "spots")
    assert len(set(sweep.endpoint.prompts("cell"))) == len(sweep.endpoint.prompts("cell"))


def test_a_persons_explanation_becomes_a_whole_row_of_the_sweep(sweep, cli):
    sweep()
    for words in (["Can this beast fly?"], ["h1", "ferocity"], ["weight"], ["lifespan"]):
        assert cli("steer", "r", "explain", *words)[0] == 0
    assert cli("resume", "r")[0] == 0
    run = armchair.open("r")
    added = [row for row in run.digest.answer.rows if row.id in ("h3", "h4")]
    assert {(row.prop.question, row.n) for row in added} == {("Can this beast fly?", 45), ("", 45)}
    assert [c.response for c in run.status.commands if c.state == "failed"] == [
        "That has been tried, as h1.",
        "That is the outcome itself.",
    ]
