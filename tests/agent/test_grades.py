"""What each grade means, on studies whose truth is known."""

import numpy as np
import pandas as pd
import pytest

import armchair
from armchair.agent.evidence.grading import publish
from armchair.agent.planners.claims import is_a_claim, states_a_direction
from armchair.evals.scratch import ScratchStore
from armchair.memory import records
from armchair.memory.records import InputError
from support import world
from support.endpoint import prompt_of, purpose_of
from support.studies import Study


def confirmed(store, id, p):
    x, y = (records.Property.define("p", name=id + n, kind="number", question="?") for n in "xy")
    result = records.Association(
        method="m", n=60, effect=0.3, interval=(0.02, 0.5), direction=1, p=p or 0, contrast=None
    )
    part = "exploration" if p is None else "confirmation"
    store.add(
        x,
        y,
        records.Hypothesis(id=id, claim=id, population_id="p", state="done"),
        records.Design(id=id, exposure_id=x.id, outcome_id=y.id, direction=1),
        records.Registration(id=id, method="m", direction=1, levels=(None, None), entity_ids=[]),
        records.Test(id=id, hypothesis_id=id, part=part, cell_ids=[], entities=60, result=result),
    )
    publish(store, id)
    return store.get(records.Finding, "a").grade


def test_a_grade_is_revised_as_more_confirmations_are_registered():
    store = ScratchStore()
    store.add(records.Population(id="p"))
    assert confirmed(store, "a", 0.03) == "estimated"
    assert confirmed(store, "unfinished", None) == "not_found"
    assert confirmed(store, "b", 0.001) == "estimated"


def test_a_run_that_is_cut_short_counts_the_tests_it_had_planned():
    store = ScratchStore()
    info = records.RunInfo(command="run", question="?", settings={}, share_done=0.25)
    store.add(records.Population(id="p"), info)
    assert confirmed(store, "a", 0.03) == "not_found"
    store.update(info, share_done=1)
    publish(store)
    assert store.get(records.Finding, "a").grade == "estimated"


def test_a_yes_or_no_question_is_tested_as_asked():
    assert is_a_claim("Do taller trees live longer?")
    assert not is_a_claim("Are there patterns among trees?")
    assert not is_a_claim("What makes trees tall?")


def test_a_claim_without_a_direction_is_not_given_one():
    assert states_a_direction("Height is linked to a longer life")
    assert not states_a_direction("Height is unrelated to lifespan")


def test_a_real_pattern_is_checked_and_its_effect_corrected(serve):
    study = Study(r=0.7, own=0.7)
    finding = study.test(serve(study.script), check=study.table()).finding("h1")
    (grounding,) = finding.groundings
    assert finding.grade == "checked"
    assert grounding.before < grounding.interval[0] < 0.68 < grounding.interval[1]
    assert (grounding.checked, finding.share_checked) == (60, pytest.approx(60 / 90))
    assert all(0.6 < error.rank_r < 0.95 for error in grounding.errors)
    assert all(0 < chance <= 1 for chance in grounding.chances.values())
    row = next(row for row in finding.rows if row.checks[0])
    assert row.checks[0].value == study.truth.loc[row.entity, "size"]
    assert row.exposure.value == study.believed.loc[row.entity, "size"]
    assert row.checks[0].address.endswith(f"truth.csv, line {study.names.index(row.entity) + 2}")


def test_a_pattern_in_the_errors_replicates_until_sources_explain_it_away(serve):
    study = Study(r=0, shared=1.2)
    run = study.test(serve(study.script))
    assert run.finding("h1").grade == "estimated"
    finding = armchair.resume(run.path, check=study.table()).finding("h1")
    assert finding.grade == "artefact"
    assert "sources explain it away" in finding.summary
    assert finding.effect < 0.1 < 0.3 < finding.groundings[0].before


def test_a_source_that_holds_only_some_entities_says_how_they_differ(serve):
    study = Study(r=0.8, n=300)
    table = study.table(rows=study.truth["size"] > 98)
    finding = study.test(serve(study.script), check=table).finding("h1")
    assert finding.grade == "checked"
    assert "about such entities" in finding.notes[0]
    assert "size 10" in finding.notes[0]


def test_a_source_without_the_column_leaves_the_grade_and_says_so(serve):
    study = Study(r=0.7)
    study.truth = study.truth[["size"]]
    finding = study.test(serve(study.script), check=study.table()).finding("h1")
    assert (finding.grade, finding.share_checked) == ("estimated", 0)
    assert finding.notes[0].startswith("Not checked.")


def test_a_constant_column_in_the_source_gives_a_reason(serve):
    study = Study(r=0.7)
    study.truth["speed"] = 5
    finding = study.test(serve(study.script), check=study.table()).finding("h1")
    assert finding.notes == ["Not checked. Every entity has the same value of speed."]


@pytest.mark.parametrize("source", ["missing.csv", ".", "tavily"])
def test_a_source_that_cannot_be_used_is_refused_before_any_call(serve, source):
    study, endpoint = Study(r=0.7), serve()
    with pytest.raises(InputError, match=r"does not exist|no documents|needs a key"):
        study.test(endpoint, check=source)
    assert endpoint.requests == []


def test_lopsided_missing_cells_withhold_the_grade(serve):
    study = Study(r=0, n=500)
    believed = study.believed
    hidden = set(believed.index[(believed["size"] > 100) & (believed["speed"] < 100)])

    def script(body):
        unknown = "How fast" in prompt_of(body) and world.entity_of(body) in hidden
        return {"value": None} if unknown else study.script(body)

    finding = study.test(serve(script), check=study.table()).finding("h1")
    assert finding.grade == "artefact"
    assert "lopsided" in finding.summary
    assert "speed is missing for" in finding.summary


def with_definition(serve, answer, outcome):
    def script(body):
        return {"value": answer} if "definition" in prompt_of(body) else world.script(body)

    plan = {
        "claim": "Heavy ones have more",
        "exposure": {"name": "weight", "kind": "number", "question": "How heavy is this beast?"},
        "outcome": {
            "name": outcome,
            "kind": "number",
            "question": "How long does this beast live?",
        },
    }
    options = {"entities": world.beast_names(0, 60), **serve(script).options}
    return armchair.test(plan=plan, **options).finding("h1")


def test_a_pair_that_is_one_thing_by_definition_is_an_artefact_and_ranks_last(serve):
    finding = with_definition(serve, True, "body mass")
    assert (finding.grade, finding.score) == ("artefact", 0)


def test_one_yes_from_the_model_makes_no_artefact_of_unlike_things(serve):
    assert with_definition(serve, True, "lifespan").grade == "estimated"


def test_a_definition_check_that_got_no_answer_is_not_called_passed(serve):
    challenges = with_definition(serve, None, "body mass").challenges
    assert [c.passed for c in challenges if c.kind == "definition"] == [None]


@pytest.fixture
def towns():
    rng = np.random.default_rng(0)
    age, coastal, x = rng.normal(size=400), rng.random(400) < 0.5, rng.normal(size=400)
    return pd.DataFrame(
        {
            "entity": world.beast_names(3, 400),
            "age": age,
            "region": np.where(coastal, "coast", "inland"),
            "churches": age + 0.5 * rng.normal(size=400),
            "pubs": age + 0.5 * rng.normal(size=400),
            "boats": x,
            "wealth": np.where(coastal, x, -x) + 0.5 * rng.normal(size=400),
        }
    )


def test_a_covariate_removes_a_confounded_pair(serve, towns):
    given = {"data": towns, "exposure": "churches", "outcome": "pubs", **serve().options}
    assert armchair.test("So", **given).ranked()[0].grade == "observed"
    finding = armchair.test("So", covariates=["age", "region"], **given).finding("h1")
    assert finding.grade == "not_found"
    assert finding.claim.endswith("allowing for age and region")


def test_a_subgroup_shows_what_the_whole_hides(serve, towns):
    given = {"data": towns, "exposure": "boats", "outcome": "wealth", **serve().options}
    assert armchair.test("So", **given).ranked()[0].grade == "not_found"
    finding = armchair.test("So", subgroup="Region = Coast", **given).finding("h1")
    assert (finding.grade, round(finding.effect, 1)) == ("observed", 0.9)
    assert len(finding.rows) == (towns.region == "coast").sum()
    with pytest.raises(InputError, match="age>10"):
        armchair.test("So", subgroup="age=old", **given)


def test_a_covariate_that_is_the_exposure_again_gives_a_reason(serve, towns):
    data = towns.assign(copy=towns.churches * 2)
    given = {"data": data, "exposure": "churches", "outcome": "pubs", "covariates": "copy"}
    (finding,) = armchair.test("So", **given, **serve().options).ranked()
    assert finding.summary == "The covariates fully determine churches."


def test_a_strong_effect_gets_a_small_confirmation_and_a_weak_one_a_large(serve):
    sizes = []
    for r in (0.9, 0.3):
        study = Study(r, n=500)
        endpoint = serve(study.script)
        sizes.append(len(study.test(endpoint, run=f"run{r}").finding("h1").registration.entity_ids))
        assert {purpose_of(body) for body in endpoint.requests} == {"cell"}
    assert sizes[0] == 60
    assert sizes[1] > 150
