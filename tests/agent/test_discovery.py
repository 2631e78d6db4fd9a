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


def about_lifespan(body):
    return {"outcome": "live longer"} if purpose_of(body) == "aim" else world.script(body)


def test_a_run_finds_its_outcome_sweeps_ranks_and_leaves_out_what_is_unknown(serve):
    endpoint = serve(about_lifespan)
    run = armchair.run("Why do some beasts live longer?", hypotheses=2, **endpoint.options)
    assert [(f.exposure.name, f.outcome.name, f.grade) for f in run.ranked()] == [
        ("weight", "lifespan", "estimated"),
        ("spots", "lifespan", "not_found"),
    ]
    assert run.finding("h1").n >= 100
    assert "model's estimates" in run.finding("h1").basis

    cells = endpoint.prompts("cell")
    assert len(cells) == len(set(cells))
    assert not any(word in prompt for prompt in cells for word in ("higher", "longer"))

    full = run.finding("h1")
    assert [test.part for test in full.tests] == ["confirmation"]
    row = full.rows[0]
    assert str(world.traits(row.entity)["weight"]) in run.call(row.exposure.call_id).reply

    with duckdb.connect(run.path / "run.duckdb", read_only=True) as db:
        rows = db.execute("SELECT entity, weight FROM wide.beasts").fetchall()
    assert len({name.lower() for name, _ in rows}) == len(rows) >= 100
    assert all(
        name != "Impostor" and weight == world.traits(name)["weight"] for name, weight in rows
    )


def test_a_long_run_follows_up_what_held_and_stops_when_nothing_is_new(serve):
    options = {"hypotheses": 50, "sample_size": 60, **serve(about_lifespan).options}
    run = armchair.run("Why do some beasts live longer?", **options)
    assert run.status.reason == "No further explanation could be found."
    assert len({finding.claim for finding in run.ranked()}) == len(run.ranked())
    (elsewhere,) = (finding for finding in run.ranked() if finding.population == "monsters")
    assert (elsewhere.parent, elsewhere.grade) == ("h1", "estimated")
    explored, confirmed = (set(test.cell_ids) for test in run.finding(elsewhere.id).tests)
    assert not explored & confirmed
    assert any(note.startswith("Also held among monsters") for note in run.finding("h1").notes)
    beasts, monsters = (set(table.entity) for table in run.tables.values())
    assert not beasts & monsters


def test_a_false_claim_of_a_persons_own_still_gets_its_confirmation(serve):
    finding = only_finding(serve(), "Beasts that are heavier die sooner")
    assert finding.grade == "not_found"
    assert "points the other way" in finding.summary
    assert [test.part for test in finding.tests] == ["exploration", "confirmation"]
    assert not finding.undecided


def test_a_runs_claim_is_its_first_row_and_keeps_its_direction(serve):
    run = armchair.run("Do beasts that are heavier die sooner?", hypotheses=2, **serve().options)
    claim, other = run.finding("h1"), run.finding("h2")
    assert (claim.origin, claim.grade, claim.n >= 100) == ("asked", "not_found", True)
    assert "points the other way" in claim.summary
    assert (other.exposure.name, other.outcome, other.sweep_id) == ("spots", claim.outcome, "s1")


def test_a_reversal_of_a_claim_that_is_added_is_followed_to_fresh_entities(serve):
    plan = {"exposure": {"name": "weight"}, "outcome": {"name": "lifespan"}}
    names = world.beast_names(1, 100)
    spots = {"spots": ["How many spots has this beast?", "number"]}
    given = {"entities": names, "properties": spots | COLUMNS, "outcome": "lifespan"}
    run = armchair.run(QUESTION, hypotheses=1, **given, **serve().options)
    run.steer("add", plan=plan | {"claim": "The heavy die young", "direction": "negative"})
    best = armchair.resume(run.path, hypotheses=3).ranked()[0]
    assert (best.grade, best.parent, best.origin) == ("estimated", "h2", "reversal")
    assert run.finding("h2").why == "Ranks last: it restates h3."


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
    assert finding.claim.endswith("lifespan is higher among entities with higher weight")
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
