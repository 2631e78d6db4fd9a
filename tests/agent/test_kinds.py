"""Shares, changes over time and types, from a command to a graded finding."""

import numpy as np
import pandas as pd
import pytest

import armchair
from armchair.agent.evidence.trends import is_year
from armchair.agent.graph import discover
from armchair.evals.scratch import ScratchStore
from armchair.evals.worlds.spec import Effect, Spec
from armchair.evals.worlds.trial import agent_on
from armchair.evals.worlds.world import World
from armchair.memory.folder import RunFolder
from armchair.memory.records import Finding, InputError, Property
from armchair.review import checking
from support.endpoint import prompt_of
from support.world import beast_names, entity_of

HUNTS = {"hunts": ["Does it hunt?", "yes/no"]}


@pytest.fixture
def beasts():
    rng = np.random.default_rng(0)
    fierce = rng.random(150) < 0.4
    return pd.DataFrame(
        {
            "entity": beast_names("kinds", 150),
            "hunts": np.where(fierce | (rng.random(150) < 0.15), "yes", "no"),
            "home": np.where(fierce, "land", rng.choice(["sea", "land"], 150, p=[0.9, 0.1])),
            "teeth": rng.integers(5, 30, 150) + 20 * fierce,
            "year found": rng.integers(1500, 1800, 150) + 200 * fierce,
        }
    )


def hunting(serve, beasts, answer, **options):
    def script(body):
        is_a_cell = "Question: Does it hunt" in prompt_of(body)
        return {"value": answer(entity_of(body))} if is_a_cell else {}

    options |= {"outcome": "hunts", "share": 0.5, "direction": "positive", **serve(script).options}
    return armchair.test("So", entities=list(beasts.entity), properties=HUNTS, run="r", **options)


def test_a_share_of_one_level_is_worded_and_ranked_from_its_threshold(serve, beasts):
    design = {"outcome": "home=land", "share": 0.75, "direction": "negative"}
    finding = armchair.test("So", data=beasts, **design, **serve().options).finding("h1")
    tested = beasts[beasts.entity.isin(r.entity for r in finding.rows if r.part == "confirmation")]
    assert finding.claim == 'In your table, fewer than three quarters of entities have home "land"'
    assert (finding.kind, finding.baseline) == ("share", 0.75)
    assert finding.effect == pytest.approx((tested.home == "land").mean())
    assert "r =" not in finding.summary
    assert finding.score_parts["size"] == pytest.approx(2 * (0.75 - finding.interval[1]) / 0.6)


def test_sources_undo_a_share_that_is_only_the_models_leaning(serve, beasts):
    truth = beasts.set_index("entity").hunts
    truth.to_csv("truth.csv")
    run = hunting(serve, beasts, lambda name: bool(truth[name] == "yes" or name < "Q"))
    assert run.ranked()[0].claim.startswith("In the model's estimates, most entities")
    finding = armchair.resume("r", check="truth.csv").finding("h1")
    assert finding.grade == "artefact"
    assert finding.interval[0] < (truth == "yes").mean() < finding.interval[1]


def test_a_share_that_missing_cells_could_reverse_is_an_artefact(serve, beasts):
    run = hunting(serve, beasts, lambda name: None if name < "J" else name < "V")
    assert run.ranked()[0].grade == "artefact"
    assert "lack a value, enough to explain it" in run.ranked()[0].summary


def test_a_relation_with_a_year_is_a_change_over_time(serve, beasts):
    design = {"exposure": "year found", "outcome": "teeth"}
    (finding,) = armchair.test("So", data=beasts, **design, **serve().options).ranked()
    assert finding.kind == "trend"
    assert finding.claim == "In your table, over time (by year found), teeth rises among entities"
    assert "with year found after 17" in finding.summary
    assert "earlier ones" in finding.summary


@pytest.mark.parametrize(
    ("name", "expected"),
    [("birth year", True), ("year of death", True), ("visits per year", False), ("years", False)],
)
def test_a_length_of_time_is_no_year(name, expected):
    assert is_year(Property.define(name=name, kind="number", question="")) == expected


def test_types_are_fixed_by_exploration_and_named_with_members(serve, beasts):
    traits = ["hunts", "home", "teeth"]
    finding = armchair.test("So", data=beasts, traits=traits, **serve().options).finding("h1")
    explored, confirmed = ([t.traits for t in test.result.types] for test in finding.tests)
    assert (finding.kind, finding.grade, explored) == ("types", "observed", confirmed)
    assert 'are marked "hunts", have home "land" and have teeth above' in finding.claim
    assert any(name in finding.examples for name in beasts.entity)


@pytest.mark.parametrize(
    ("design", "message"),
    [
        ({"outcome": "home=lnad", "share": 0.5}, "has no level 'lnad'"),
        ({"outcome": "hunts", "share": 50}, "between 0 and 1"),
        ({"outcome": "teeth", "share": 0.5}, "yes/no column"),
        ({"share": 0.5}, "with --outcome"),
        ({"traits": ["hunts", "home"]}, "3 traits"),
    ],
)
def test_a_share_or_types_that_make_no_sense_are_refused(beasts, design, message):
    with pytest.raises(InputError, match=message):
        armchair.test("So", data=beasts, **design)


async def test_a_run_offers_shares_and_types_sparingly():
    effects = [Effect(kind="share", r=0.6, count=4), Effect(kind="types", r=0.7)]
    spec = Spec(entities=150, effects=effects, estimate_r=0.98, false_beliefs=0, hypotheses=24)
    store = ScratchStore()
    async with agent_on(World(spec, 0), store) as study:
        await discover(study, None, workers=1)
    others = [finding for finding in store.all(Finding) if not finding.is_correlation]
    assert {(each.kind, each.grade) for each in others} == {
        ("share", "checked"),
        ("types", "checked"),
    }
    assert [each.kind for each in others].count("share") <= 2  # of the four that hold


def test_a_person_can_check_a_share_and_a_correction_revises_it(serve, beasts):
    run = hunting(serve, beasts, lambda name: name < "V", check_limit=24)
    with RunFolder.existing("r").own() as store:
        checking.start_checking(store, "h1")
        while (queue := checking.queue(store, "h1")).entity:
            answer = "yes" if queue.entity.name < "V" else "no"
            checking.check(store, "h1", queue.entity.id, queue.prop.id, answer)
    finding = run.finding("h1")
    assert (finding.grade, finding.groundings[-1].checked) == ("checked", 24)
    tested = (row for row in finding.rows if row.part == "confirmation" and not any(row.checks))
    run.correct(next(row.entity for row in tested if row.outcome.value), "hunts", "no", "seen")
    was = finding.tests[-1].result.effect
    assert f"Revised: share was {was:.0%} before cells were corrected." in run.finding("h1").notes
