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


def test_a_persons_explanation_becomes_a_row_of_the_confirmation_entities(sweep, cli):
    sweep()
    for words in (["Can this beast fly?"], ["h1", "ferocity"], ["weight"], ["lifespan"]):
        assert cli("steer", "r", "explain", *words)[0] == 0
    assert cli("resume", "r")[0] == 0
    run = armchair.open("r")
    added = [row for row in run.digest.answer.rows if row.id in ("h3", "h4")]
    assert {(row.prop.question, row.n) for row in added} == {("Can this beast fly?", 27), ("", 27)}
    assert {row.proposed_by for row in added} == {"user, after results"}
    assert [c.response for c in run.status.commands if c.state == "failed"] == [
        "That has been tried, as h1.",
        "That is the outcome itself.",
    ]


def test_a_dry_run_writes_the_whole_sweep_which_runs_as_edited(sweep, cli):
    plan = json.loads(Path(json.loads(sweep("--dry-run", "--json"))["plan"]).read_text())
    assert [each["name"] for each in plan["explanations"]] == ["weight", "spots"]
    plan["explanations"][0]["direction"] = "Positive"
    plan["explanations"][1:] = [
        {"name": "heads", "kind": "number", "question": "How many heads has this beast?"},
        {"name": "size", "question": "Given its lifespan, is this beast big?"},
        {"name": "hue", "kind": "colour"},
        {"name": "wings"},
        "ferocity",
        "ferocity",
        7,
    ]
    Path("plan.json").write_text(json.dumps(plan))
    flags = ["--plan", "plan.json", "--data", "in.csv", *sweep.endpoint.flags]
    code, memo, err = cli("run", *flags, "--run", "whole")
    assert code == 0, err
    assert grades("whole") == {"weight": "estimated", "ferocity": "not_found"}
    weight = armchair.open("whole").finding("h1")
    assert (weight.n, weight.registration.direction) == (45, 1)
    assert set(armchair.open("whole").answer.proposed_by) == {"user, before results"}
    for reason in (
        "same for all",
        "hypothesis away",
        "at kind",
        "is unknown",
        "twice",
        "malformed",
    ):
        assert reason in memo
    assert "armchair run --plan" in cli("test", *flags)[2]


def test_a_plan_makes_its_own_outcome_and_is_added_to_only_if_a_limit_says_so(serve):
    outcome = {"name": "lifespan", "kind": "number", "question": world.TRAITS["live longer"][1]}
    heavy = {"name": "weight", "kind": "number", "question": ASKED["weight"][0], "explored": True}
    plan = {
        "question": "Why do some beasts live long?",
        "outcome": outcome,
        "explanations": [heavy],
    }
    given = {"entities": list(DATA.entity), "plan": plan, **serve(world.explaining).options}
    rows = armchair.run(run="just", **given).answer
    assert list(zip(rows.explanation, rows.n, strict=True)) == [("weight", 27)]
    more = armchair.run(run="more", hypotheses=2, **given).answer
    assert sorted(more.origin) == ["given", "proposed"]


@pytest.mark.parametrize(
    ("plan", "said"),
    [
        ([], "an object"),
        ({"claim": "So"}, "armchair test --plan"),
        ({"question": "Why?"}, 'needs "explanations"'),
        ({"explanations": ["a"]}, "question is empty"),
        ({"question": "Why?", "explanation": ["a"]}, "malformed, at explanation"),
        ({"question": "Why?", "outcome": "age", "explanations": ["a"]}, "no column 'age'"),
    ],
)
def test_a_bad_plan_is_refused_before_any_call(sweep, cli, plan, said):
    Path("plan.json").write_text(json.dumps(plan))
    code, _, err = cli("run", "--plan", "plan.json", "--data", "in.csv", *sweep.endpoint.flags)
    assert (code, sweep.endpoint.requests) == (2, []) and said in err
