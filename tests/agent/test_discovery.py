"""The real graph and the real client, against the scripted world."""

import duckdb
import pandas as pd
import pytest

import armchair
from armchair.memory.records import InputError
from support import world
from support.endpoint import Text, purpose_of

QUESTION = "What patterns are there among beasts?"
COLUMNS = {name: [question, "number"] for name, question, *_ in list(world.TRAITS.values())[:2]}


def only_finding(endpoint, claim, **options):
    return armchair.test(claim, **endpoint.options | options).finding("h1")


def test_a_run_tests_follows_up_ranks_and_survives_a_failure(serve):
    endpoint = serve()
    run = armchair.run(QUESTION, hypotheses=3, **endpoint.options)
    findings = {finding.id: finding for finding in run.ranked()}
    assert [(f.id, f.grade, f.parent) for f in findings.values()] == [
        ("h1", "estimated", None),
        ("h2", "not_found", "h1"),
        ("h3", "unmeasurable", None),
    ]
    assert findings["h1"].n >= 60
    assert "model's estimates" in findings["h1"].basis
    assert "unknown for most" in findings["h3"].summary
    assert findings["h2"].outcome == findings["h1"].outcome

    cells = endpoint.prompts("cell")
    assert len(cells) == len(set(cells))
    assert not any(word in prompt for prompt in cells for word in ("higher", "patterns"))

    full = run.finding("h1")
    explored, confirmed = (set(test.cell_ids) for test in full.tests)
    assert not explored & confirmed
    row = full.rows[0]
    assert str(world.traits(row.entity)["weight"]) in run.call(row.exposure.call_id).reply

    with duckdb.connect(run.path / "run.duckdb", read_only=True) as db:
        rows = db.execute("SELECT entity, weight FROM wide.beasts").fetchall()
    assert len({name.lower() for name, _ in rows}) == len(rows) >= 100
    assert all(
        name != "Impostor" and weight == world.traits(name)["weight"] for name, weight in rows
    )


def test_several_workers_stop_when_the_proposer_repeats_itself(serve):
    run = armchair.run(QUESTION, hypotheses=50, sample_size=40, **serve().options)
    assert run.status.reason == "The model had no new hypothesis to offer."
    assert len({finding.claim for finding in run.ranked()}) == len(run.ranked()) == 8
    for population in ("beasts", "monsters"):
        grades = sorted(f.grade for f in run.ranked() if f.population == population)
        assert grades == ["estimated", "not_found", "not_found", "unmeasurable"]
    assert run.finding("h1").notes[-1].startswith(("Also held among monsters", "Still there"))
    beasts, monsters = (set(table.entity) for table in run.tables.values())
    assert not beasts & monsters


def test_a_false_claim_of_a_persons_own_still_gets_its_confirmation(serve):
    finding = only_finding(serve(), "Beasts that are heavier die sooner")
    assert finding.grade == "not_found"
    assert "points the other way" in finding.summary
    assert [test.part for test in finding.tests] == ["exploration", "confirmation"]
    assert not finding.undecided


def test_a_run_follows_a_reversal_to_fresh_entities(serve):
    run = armchair.run("Do beasts that are heavier die sooner?", hypotheses=2, **serve().options)
    best = run.ranked()[0]
    assert (best.grade, best.parent) == ("estimated", "h1")
    assert run.ranked()[-1].why == "Ranks last: it restates h2."
    assert best.claim == (
        "In the model's estimates, lifespan is higher among beasts with higher weight"
    )


def test_a_rare_group_is_drawn_from_the_same_slices(serve):
    finding = only_finding(serve(), "Beasts that glow are fiercer")
    assert finding.grade == "estimated"
    everyone, glowing = finding.samplings
    assert glowing.group_id == finding.exposure.id
    assert glowing.slices == everyone.slices
    assert finding.tests[-1].result.contrast.difference == pytest.approx(2, abs=0.5)


def test_only_one_side_of_a_test_is_enriched(serve):
    endpoint = serve()
    only_finding(endpoint, "Beasts that glow can fly", sample_size=40)
    assert any("that glow" in prompt for prompt in endpoint.prompts("names"))
    assert not any("that can fly" in prompt for prompt in endpoint.prompts("names"))


def test_a_run_on_too_short_a_table_is_refused_before_any_call(serve):
    endpoint = serve()
    with pytest.raises(InputError, match="only 8 entities"):
        armchair.run(QUESTION, entities=world.beast_names(0, 8), **endpoint.options)
    assert endpoint.requests == []


@pytest.mark.parametrize(
    ("claim", "reason"),
    [
        ("Beasts that have more heads live longer", "same for all"),
        ("Beasts that die sooner live longer", "one thing"),
    ],
)
def test_an_untestable_claim_keeps_its_reason(serve, claim, reason):
    finding = only_finding(serve(), claim, sample_size=30)
    assert finding.grade == "unmeasurable"
    assert reason in finding.summary


def test_a_property_about_something_else_is_rejected(serve):
    endpoint = serve(
        lambda b: {"answer": "unrelated"} if purpose_of(b) == "reading" else world.script(b)
    )
    assert "does not measure" in only_finding(endpoint, "Beasts that glow are fiercer").summary
    assert endpoint.prompts("cell") == []


def test_a_bad_plan_is_repaired_within_bounds(serve):
    replies = [Text("Sure!"), {"first": "are purple", "second": "live longer"}]
    endpoint = serve(
        lambda b: replies.pop(0) if purpose_of(b) == "split" and replies else world.script(b)
    )
    assert (
        only_finding(endpoint, "Beasts that are heavier live longer", sample_size=60).grade
        == "estimated"
    )
    assert 'does not say "are purple"' in endpoint.prompts("split")[2]


def test_a_question_about_no_class_gets_an_example(serve):
    with pytest.raises(InputError, match=r"classes of things.*for example"):
        armchair.run("What is love?", **serve().options)


def test_a_fully_specified_test_needs_only_cells_and_states_what_it_found(serve):
    endpoint = serve()
    given = {
        "entities": world.beast_names(1, 100),
        "properties": COLUMNS,
        "exposure": "weight",
        "outcome": "Lifespan",
    }
    finding = only_finding(endpoint, "Heavy ones die young", **given)
    assert {purpose_of(body) for body in endpoint.requests} == {"cell"}
    assert (finding.grade, finding.n) == ("estimated", 60)
    assert finding.claim.endswith("lifespan is higher among beasts with higher weight")
    assert (
        only_finding(endpoint, "Heavy ones die young", direction="negative", **given).grade
        == "not_found"
    )


def test_the_users_column_is_used_and_never_shown_or_estimated(serve):
    endpoint, names = serve(), world.beast_names(2, 80)
    data = pd.DataFrame(
        {"entity": names, "weight": [world.traits(name)["weight"] for name in names]}
    )
    finding = only_finding(endpoint, "Beasts that are heavier live longer", data=data)
    assert finding.grade == "estimated"
    assert {row.exposure.state for row in finding.rows} == {"given"}
    assert not any("weight" in prompt for prompt in endpoint.prompts("cell"))
    rivals = ("full-grown", "part of the world")
    cells = [p for p in endpoint.prompts("cell") if not any(rival in p for rival in rivals)]
    assert len(cells) == sum("How long" in prompt for prompt in cells) == 80


def test_a_limit_stops_cleanly_and_resume_pays_for_nothing_twice(serve):
    endpoint = serve()
    run = armchair.test("Beasts that are heavier live longer", call_limit=300, **endpoint.options)
    assert (run.status.state, len(endpoint.requests)) == ("stopped", 300)
    assert [finding.grade for finding in run.ranked()] == ["lead"]
    with pytest.raises(InputError, match="change of the model"):
        armchair.resume(run.path, model="other", base_url=endpoint.url)
    run.path.joinpath("checkpoints.sqlite").unlink()
    assert armchair.resume(run.path, call_limit=1000).findings.grade.tolist() == ["estimated"]
    assert len({str(body) for body in endpoint.requests}) == len(endpoint.requests)


async def test_the_api_works_inside_a_running_event_loop(serve):
    made = armchair.table(COLUMNS, entities=["Rex"], **serve().options)
    assert made.frame.weight[0] == world.traits("Rex")["weight"]


def test_the_living_get_no_age_at_death(serve):
    def script(body):
        if purpose_of(body) == "scope":
            return {"plural": "kings", "singular": "king", "realm": "people"}
        if purpose_of(body) == "cell" and "Has this person died?" in str(body):
            return {"value": world.entity_of(body) < "T"}
        return world.script(body)

    rows = only_finding(serve(script), "Kings that are heavier live longer", sample_size=60).rows
    assert {(row.entity < "T", row.outcome.state) for row in rows} == {
        (True, "estimated"),
        (False, "unknown"),
    }
