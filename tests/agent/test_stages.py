"""A person's own test is always confirmed, and goes on in stages while it is undecided."""

from pathlib import Path

import pytest

import armchair
from armchair.agent.evidence.stages import staged
from armchair.evals.worlds import belief
from armchair.evals.worlds.spec import PRESETS, Effect
from armchair.memory.records import Registration
from support.studies import PROPERTIES, Study
from support.world import script

CLAIM = "Beasts that glow have more spots"


def drawn_from_a_list(study, endpoint, **options):
    Path("names.txt").write_text("\n".join(study.names))
    design = {"exposure": "size", "outcome": "speed", "direction": "positive"}
    options |= {"properties": PROPERTIES, "sample_from": "names.txt", "sample_size": 40}
    return armchair.test("Big beasts are fast", run="run", **design, **options, **endpoint.options)


def answering(study):
    return lambda body: study.script(body) if "Entity: " in str(body) else script(body)


@pytest.mark.parametrize("last_stage", [1, 2, 3, None])
def test_the_stages_share_the_error_and_never_exceed_it(last_stage):
    first = Registration(id="h", method="", direction=1, levels=(None, None), entity_ids=[])
    stages = [staged(first, None, last=last_stage == 1)]
    while stages[-1].error_left:
        stages.append(staged(first, stages[-1], last=last_stage == len(stages) + 1))
    assert len(stages) == (last_stage or 3)
    assert sum(stage.error_share for stage in stages) == pytest.approx(1)


def test_resume_extends_an_undecided_test_which_still_counts_once(serve):
    study = Study(r=0.3, n=400)
    endpoint = serve(answering(study))
    run = drawn_from_a_list(study, endpoint)
    first = run.finding("h1")
    assert first.undecided
    assert "armchair resume" in first.summary
    assert first.p == pytest.approx(first.tests[-1].result.p / 0.6)
    assert len(drawn_from_a_list(study, endpoint).ranked()) == 1  # the same command is no resume
    for _ in range(3):
        run = armchair.resume("run")
    *earlier, last = (run.finding(f.id) for f in reversed(run.ranked()))
    assert last.grade == "estimated"
    assert last.q == pytest.approx(last.tests[-1].result.p / last.registration.error_share)
    assert set(first.registration.entity_ids) < set(last.registration.entity_ids)
    assert {(each.p, each.undecided, each.score) for each in earlier} == {(None, False, 0)}
    explored = [{r.entity for r in f.rows if r.part == "exploration"} for f in (first, last)]
    assert explored[0] == explored[1]


def test_a_list_that_is_used_up_gets_the_whole_error_and_no_extension(serve):
    study = Study(r=0.3, n=40)
    endpoint = serve(answering(study))
    finding = drawn_from_a_list(study, endpoint).finding("h1")
    assert (finding.undecided, finding.p) == (True, finding.tests[-1].result.p)
    assert "No more beasts are left" in finding.summary
    paid = len(endpoint.requests)
    assert (len(armchair.resume("run").ranked()), len(endpoint.requests)) == (1, paid)


def test_the_same_claim_from_an_earlier_run_draws_more_of_a_rare_group_too(serve):
    options = {"sample_size": 50, **serve().options}
    first = armchair.test(CLAIM, run="a", **options).finding("h1")
    assert first.undecided
    second = armchair.test(CLAIM, from_run="a", **options).finding("h2")
    assert (second.parent, second.registration.stage) == ("h1", 2)
    glowing = [sum(row.entity.startswith("Glow") for row in f.rows) for f in (first, second)]
    assert second.n > 2 * first.n
    assert glowing[1] > glowing[0]


async def test_extending_finds_what_the_first_stage_missed_and_keeps_to_the_budget():
    effects = [Effect(kind="linear", r=0), Effect(kind="linear", r=0.4)]
    spec = PRESETS["extended"].but(effects=effects, sample=40, false_beliefs=0)
    rates = belief.summarise(spec, [await belief.one_seed(spec, seed) for seed in range(20)]).rates
    assert rates["own tests of no effect, checked"].value <= 0.05
    found = rates["own tests of an effect, checked"].value
    assert found > rates["the same, at the first stage"].value
