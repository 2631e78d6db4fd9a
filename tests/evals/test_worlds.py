"""A quick, seeded version of the planted worlds."""

import json
from contextlib import asynccontextmanager
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

import armchair
from armchair import evaluate
from armchair.agent.graph import discover
from armchair.agent.workbench import open_workbench
from armchair.evals.scratch import ScratchStore
from armchair.evals.worlds import belief, trial
from armchair.evals.worlds.spec import PRESETS, Effect, Spec
from armchair.evals.worlds.stand_in import StandIn
from armchair.evals.worlds.trial import agent_on
from armchair.evals.worlds.world import World
from armchair.memory.records import Design, Finding, Hypothesis, Registration
from benchmarks.speed import endpoint as loopback
from support.studies import Study

SMALL = Spec(entities=150, effects=[Effect(kind="linear", r=0.6)], null_columns=2, hypotheses=8)


def test_a_world_is_what_its_spec_says():
    world = World(Spec(), 3)
    true, believed = world.population.true, world.population.believed
    for planted in world.planted:
        r = stats.spearmanr(*(true[name] for name in planted.columns[:2])).statistic
        if planted.effect.kind in ("linear", "group", "confounded"):
            assert r == pytest.approx(planted.effect.r, abs=0.02)
        elif planted.effect.kind == "reversal":
            assert r < -0.2
    x, y, *_ = (c for c in world.columns if c not in world.binary | set(world.beliefs))
    errors = [np.log(believed[c]) - 0.9 * np.log(true[c]) for c in (x, y)]
    assert np.corrcoef(np.log([true[x], believed[x]]))[0, 1] == pytest.approx(0.9, abs=0.01)
    assert np.corrcoef(errors)[0, 1] == pytest.approx(0.6, abs=0.02)


def test_checked_findings_can_be_believed_where_a_naive_agent_cannot():
    report = evaluate.worlds(seeds=6)
    assert report.rates["null pairs"].value > 0.8
    assert report.false_discovery_rate < 0.1
    assert report.recall > 0.65
    assert report.coverage > 0.9
    assert report.rates["false discoveries, naive agent"].value > 0.6


def test_a_real_endpoint_and_store_give_the_same_as_the_quick_ones(cli, monkeypatch):
    Path("mine.json").write_text(SMALL.model_dump_json())
    command = ["eval", "worlds", "--spec", "mine.json", "--seeds", 1, "--json"]
    quick = json.loads(cli(*command)[1])

    @asynccontextmanager
    async def over_http(store, settings, reporter, origins, _):
        async with (
            loopback.endpoint(StandIn(World(SMALL, 0)).reply) as url,
            open_workbench(store, settings.but(base_url=url), reporter, origins) as bench,
        ):
            yield bench

    monkeypatch.setattr(trial, "open_workbench", over_http)
    real = json.loads(cli(*command, "--run", "r")[1])
    assert quick == real
    assert {"false_discovery_rate", "recall", "coverage"} <= set(real)
    assert armchair.open("r").ranked()[0].grade == "checked"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("entities = 3", "entities"),
        ("nonsense", "TOML"),
        ('[[effects]]\nkind = "odd"', "effects.0.kind"),
    ],
)
def test_a_bad_spec_names_its_field(cli, text, message):
    Path("bad.toml").write_text(text)
    code, _, err = cli("eval", "worlds", "--spec", "bad.toml")
    assert (code, message in err) == (2, True)


async def test_a_sweep_finds_the_causes_of_its_outcome_for_part_of_the_cells():
    spec = PRESETS["sweep"].but(entities=200, false_beliefs=0)
    tallies = [await belief.one_seed(spec, seed) for seed in range(6)]
    assert sum(t["found cause"] for t in tallies) >= 0.75 * 3 * len(tallies)
    # A run's rows share their outcome and checks, so only runs are independent. Beside three true
    # findings, the budget lets a fourth pass in 4 x 5% of them.
    with_a_false_one = sum(t["checked false"] > 0 for t in tallies)
    assert with_a_false_one <= stats.binom.ppf(0.9, len(tallies), 4 * 0.05)
    # With sources, a row goes on if the model's impression may be hiding its effect.
    unchecked = [await belief.one_seed(spec.but(checks=0), seed) for seed in range(6)]
    for own, share in ((unchecked, 0.8), (tallies, 0.85)):
        assert np.mean([t["cells"] for t in own]) < share * spec.entities * spec.columns
    assert tallies[0]["duplicates"] == 0


async def test_several_workers_register_each_pair_once_and_keep_to_the_limit():
    store = ScratchStore()
    async with agent_on(World(Spec(entities=150), 0), store, hypotheses=30) as study:
        await discover(study, None, workers=4)
    designs = store.each(Design, [each.id for each in store.all(Registration)])
    assert len({design.pair for design in designs}) == len(designs) > 5
    assert store.count(Finding) == store.count(Hypothesis, state="done") == 30


async def test_the_same_seed_gives_the_same_tally():
    assert await belief.one_seed(SMALL, 5) == await belief.one_seed(SMALL, 5)


def test_known_patterns_are_scored_with_and_without_sources(serve):
    study = Study(r=0, shared=1.2, n=600)
    Path("t").mkdir()
    study.table("t/table.csv")
    Path("t/columns.csv").write_text(
        "name,kind,question\nsize,number,How big is it?\nspeed,number,How fast is it?"
    )
    endpoint = serve(lambda body: study.script(body) if "Entity: " in str(body) else {})
    rates = evaluate.patterns("t", **endpoint.options)["all tables"]
    assert rates["unrelated pairs claimed, before artefact checks"].value == 1
    assert rates["unrelated pairs claimed, with sources"].value == 0
