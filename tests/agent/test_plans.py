"""Whole plans, from a strong model or from a person's file."""

import copy
import json
import re
from pathlib import Path
from types import SimpleNamespace

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import armchair
from armchair.agent.plan import Scope
from armchair.agent.plan_rules import check_plan, read_plan
from armchair.agent.planners import claims
from armchair.agent.planners.freeform import Plans
from armchair.memory.records import InputError
from armchair.tools.models.embedded.catalog import BASIC
from support import world
from support.checking import Notes
from support.endpoint import prompt_of, purpose_of

WEIGHT = {"name": "weight", "kind": "number", "question": "How heavy is this beast?", "unit": "kg"}
LIFESPAN = {"name": "lifespan", "kind": "number", "question": "How long does this beast live?"}
GLOWS = {"name": "glows", "kind": "binary", "question": "Does this beast glow?", "phrase": "glow"}
PLAN = {
    "claim": "Heavy beasts outlive light ones",
    "reason": "It would show what size is for.",
    "rivals": ["Region"],
    "population": {"plural": "beasts", "singular": "beast", "realm": "animals or plants"},
    "exposure": WEIGHT,
    "outcome": LIFESPAN,
    "direction": "positive",
}
HEADLINE = "In the model's estimates, lifespan is higher among beasts with higher weight"
SMALL = {"sample_size": 40}


def strong(*batches):
    left = list(batches)

    def script(body):
        if purpose_of(body) == "plans":
            return {"plans": left.pop(0) if len(left) > 1 else left[0]}
        return world.script(body)

    return script


def explaining(*batches):
    left = list(batches)

    def script(body):
        if purpose_of(body) == "explanations":
            return {"columns": left.pop(0) if len(left) > 1 else left[0]}
        return {"outcome": "live longer"} if purpose_of(body) == "aim" else world.script(body)

    return script


WHY = "Why do some beasts live longer?"
SPOTS = {"name": "spots", "kind": "number", "question": "How many spots has this beast?"}


def test_a_model_whose_explanations_validate_needs_no_library_and_sees_no_cell(serve):
    endpoint = serve(explaining([WEIGHT, {"name": "broken"}], [SPOTS]))
    run = armchair.run(WHY, hypotheses=1, **SMALL, **endpoint.options)
    assert (run.finding("h1").exposure.name, run.finding("h1").grade) == ("weight", "estimated")
    assert not {"facts", "trait"} & set(map(purpose_of, endpoint.requests))
    assert not any("longer" in prompt for prompt in endpoint.prompts("cell"))
    run.steer("drop", "h1")
    armchair.resume(run.path, hypotheses=2)
    told = endpoint.prompts("explanations")[-1]
    assert 'Already tried: "weight"' in told and 'The outcome: "lifespan"' in told
    assert not any(row.entity in told for row in run.finding("h1").rows)
    assert run.finding("h2").exposure.name == "spots"


def test_an_explanation_may_fill_idle_fields_but_not_restate_the_outcome(serve):
    idle = {"unit": "", "levels": [], "min": None}
    restated = {"name": "long life", "kind": "binary", "question": "Does this beast live long?"}
    script, judged = explaining([restated, WEIGHT | idle, SPOTS | idle]), "Entity: long life /"
    endpoint = serve(lambda body: {"value": True} if judged in prompt_of(body) else script(body))
    run = armchair.run(WHY, hypotheses=2, **SMALL, **endpoint.options)
    assert [run.finding(id).exposure.name for id in ("h1", "h2")] == ["weight", "spots"]
    assert not any(restated["question"] in prompt for prompt in endpoint.prompts("cell"))


def test_a_broad_idea_is_the_sum_of_its_signs_and_their_agreement_is_shown(serve):
    def script(body):
        if limit := re.search(r"Question: .* outlive (\d+) years", prompt_of(body)):
            return {"value": world.traits(world.entity_of(body))["lifespan"] > int(limit[1])}
        return world.script(body)

    signs = [f"Does this beast outlive {years} years?" for years in (10, 13, 16)]
    hardy = {"name": "hardiness", "phrase": "are hardy", "indicators": signs}
    options = {"entities": world.beast_names(1, 80), **serve(script).options}
    finding = armchair.test(plan=PLAN | {"outcome": hardy}, **options).finding("h1")
    assert finding.claim.endswith("beasts with higher weight are more often hardy")
    for row in finding.rows:
        lifespan = world.traits(row.entity)["lifespan"]
        assert row.outcome.value == sum(lifespan > years for years in (10, 13, 16))
    assert any("3 signs of hardiness agree" in each.text for each in finding.challenges)


def test_a_follow_up_with_a_control_is_worded_as_it_was_tested(serve):
    plan = {"exposure": SPOTS, "outcome": {"name": "lifespan"}, "covariates": [{"name": "weight"}]}
    first = explaining([WEIGHT])
    endpoint = serve(lambda b: {"plans": [plan]} if purpose_of(b) == "plans" else first(b))
    run = armchair.run(WHY, hypotheses=1, **SMALL, **endpoint.options)
    armchair.resume(run.path, hypotheses=2)
    assert run.finding("h2").parent == "h1"
    assert run.finding("h2").claim.endswith(", with or without allowing for weight")


def test_a_refused_plan_goes_back_with_its_reason(serve):
    leaking = LIFESPAN | {"question": "Given its weight, how long does this beast live?"}
    endpoint = serve(strong([PLAN | {"outcome": leaking}], [PLAN]))
    (finding,) = armchair.test(
        "Heavy beasts outlive light ones", **SMALL, **endpoint.options
    ).ranked()
    assert finding.claim == HEADLINE
    assert "gives the hypothesis away" in endpoint.prompts("plans")[1]
    assert not any("Given its" in prompt for prompt in endpoint.prompts("cell"))


def test_a_model_whose_plans_do_not_validate_is_not_asked_for_more(serve):
    endpoint = serve(explaining([]))
    run = armchair.run(WHY, hypotheses=2, **SMALL, **endpoint.options)
    assert (len(run.ranked()), len(endpoint.prompts("explanations"))) == (2, 3)
    assert not endpoint.prompts("plans")


def test_a_strong_model_s_private_trait_is_withheld_with_its_reason(serve):
    gay = {"name": "was gay", "kind": "binary", "question": "Was this king gay?"}
    plans = explaining([gay, WEIGHT])

    def script(body):
        kings = {"plural": "kings", "singular": "king", "realm": "people"}
        return kings if purpose_of(body) == "scope" else plans(body)

    endpoint = serve(script)
    options = {"hypotheses": 1, "reporter": (notes := Notes()), **SMALL, **endpoint.options}
    assert (
        armchair.run("Why do kings live longer?", **options).ranked()[0].exposure.name == "weight"
    )
    assert any("was gay" in note and "may be alive" in note for note in notes.said)
    assert not any("Question: Was this king gay" in prompt for prompt in endpoint.prompts("cell"))


def test_the_schema_suits_a_strict_endpoint():
    schema = Plans.model_json_schema()
    for part in (schema, schema["properties"]["plans"]["items"], *schema["$defs"].values()):
        assert part["required"] == list(part["properties"])
        assert part["additionalProperties"] is False
    assert not any(word in json.dumps(schema) for word in ("default", "maxLength", "variable_id"))


def test_a_dry_run_writes_a_plan_that_can_be_edited_and_tested(serve, cli):
    endpoint = serve()
    flags = [*endpoint.flags, "--sample-size", 40]
    err = cli("test", "Beasts that are heavier live longer", "--dry-run", "--run", "a", *flags)[2]
    assert "--plan a/plan.json" in err
    plan = json.loads(Path("a/plan.json").read_text())
    assert plan["exposure"] == WEIGHT
    edited = json.dumps(plan | {"direction": "Negative"})
    Path("a/plan.json").write_text(edited)
    cli("test", "Beasts that are heavier live longer", "--dry-run", "--run", "a", *flags)
    assert Path("a/plan.json").read_text() == edited
    endpoint.requests.clear()
    (finding,) = json.loads(cli("test", "--plan", "a/plan.json", "--json", *flags)[1])
    assert finding["grade"] == "not_found"
    assert finding["claim"] == "Lifespan is lower among beasts with higher weight"
    naming = {"parts", "count", "names", "alias"}
    assert set(map(purpose_of, endpoint.requests)) <= naming | {"check", "cell"}


def test_a_plan_can_name_the_users_columns_and_be_added_to_a_run(serve, cli):
    names = world.beast_names(5, 60)
    data = pd.DataFrame({"entity": names, "Body mass": [world.traits(n)["weight"] for n in names]})
    plan = PLAN | {"exposure": {"name": "body_mass"}, "population": None}
    run = armchair.test(plan=plan, data=data, run="r", **serve().options)
    assert (run.ranked()[0].grade, run.ranked()[0].exposure.question) == ("estimated", "")
    Path("bad.json").write_text(json.dumps(plan | {"outcome": {"name": "wings"}}))
    assert "'wings' is unknown" in cli("steer", "r", "add", "--plan", "bad.json")[2]
    spots = {"name": "spots", "kind": "number", "question": "How many spots has this beast?"}
    Path("good.json").write_text(json.dumps(plan | {"claim": "Spots", "outcome": spots}))
    assert cli("steer", "r", "add", "--plan", "good.json")[0] == 0
    assert armchair.resume("r").finding("h2").outcome.name == "spots"


def test_every_flag_that_names_a_column_finds_it_in_the_earlier_run(serve):
    names, options = world.beast_names(6, 120), serve().options
    data = pd.DataFrame([world.traits(n) | {"entity": n} for n in names])
    data = data[["entity", "weight", "lifespan", "spots"]].assign(rank=range(120))
    armchair.test("So", data=data, exposure="weight", outcome="spots", run="a", **options)
    design = {"covariates": "Spots", "subgroup": "rank>9", "direction": "positive"}
    run = armchair.test(
        "So", from_run="a", exposure="weight", outcome="lifespan", **design, **options
    )
    assert run.finding("h2").claim == (
        "In your table, among entities with rank above 9, lifespan is higher for those with "
        "higher weight, allowing for spots"
    )
    ask = {"ferocity": ["How fierce is this beast?", "1-5"]}
    more = {"from_run": "a", "properties": ask, "exposure": "weight"}
    assert armchair.test("So", outcome="ferocity", **more, **options).finding("h2").n > 0
    with pytest.raises(InputError, match=r"'wings' is unknown.*weight"):
        armchair.test("So", outcome="wings", **more, **options)


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"direction": "up"}, "malformed, at direction"),
        ({"colour": "red"}, "malformed, at colour"),
        ({"outcome": None}, "takes just exposure and outcome"),
        ({"outcome": WEIGHT}, "different columns"),
        ({"outcome": {"name": "wings"}}, "'wings' is unknown"),
        ({"outcome": LIFESPAN | {"kind": None}}, "needs a kind"),
        ({"outcome": LIFESPAN | {"kind": "ordinal"}}, "3 to 9 levels"),
        ({"test": "share", "exposure": None}, "yes/no column"),
        ({"subgroup": {"column": GLOWS, "condition": "yes"}}, "condition"),
        (
            {
                "exposure": GLOWS,
                "outcome": LIFESPAN | {"question": "How long does this beast that glows live?"},
            },
            "gives the hypothesis away",
        ),
        ({"outcome": LIFESPAN | {"question": "We expect long lives. How long?"}}, "gives the"),
    ],
)
def test_a_bad_plan_is_refused_with_its_reason_before_any_call(serve, change, reason):
    endpoint = serve()
    with pytest.raises(InputError, match=reason):
        armchair.test(plan=PLAN | change, **endpoint.options)
    assert endpoint.requests == []


def test_a_question_may_share_a_word_with_the_other_side():
    brain = {"name": "brain share", "kind": "number", "question": "What % of its weight is brain?"}
    check_plan(read_plan(PLAN | {"outcome": brain}), [])
    with pytest.raises(InputError, match="away"):
        check_plan(read_plan(PLAN | {"outcome": brain | {"question": "Given its weight?"}}), [])


_VALUES = st.recursive(
    st.none() | st.booleans() | st.floats() | st.text(max_size=8),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(list(WEIGHT)), inner)
    ),
    max_leaves=5,
)


@given(st.sampled_from([*PLAN, "test", "traits", "covariates", "subgroup", "share"]), _VALUES)
def test_any_plan_is_either_accepted_whole_or_refused_in_words(field, value):
    try:
        plan = read_plan(copy.deepcopy(PLAN) | {field: value})
        check_plan(plan, [])
    except InputError as refusal:
        assert str(refusal).endswith(".")
    else:
        assert all(column.question for column in plan.columns)
        assert len(plan.columns) >= 2


def test_a_qualifier_narrows_a_table_and_never_renames_it(serve):
    def script(body):
        if purpose_of(body) == "scope":
            return {"plural": "glowing beasts", "singular": "glowing beast", "realm": "other"}
        if purpose_of(body) == "qualifier":
            return {"only": "glow"}
        if purpose_of(body) == "trait":
            return {"question": "Does this beast glow?", "opposite": "Is this beast dull?"}
        if purpose_of(body) == "split":
            return {"first": "are heavier", "second": "live longer"}
        return world.script(body)

    names = [*world.beast_names(1, 50), *world.beast_names(2, 50, "Glow")]
    claim = "Among those that glow, beasts that are heavier live longer"
    finding = armchair.test(claim, entities=names, **serve(script).options).finding("h1")
    assert finding.claim.startswith("In the model's estimates, among beasts that glow, lifespan")
    assert {row.entity[:4] for row in finding.rows} == {"Glow"}


@pytest.mark.parametrize(
    ("claim", "grade", "threshold"),
    [
        ("Most beasts can fly", "not_found", 0.5),
        ("Fewer than 40% of beasts can fly", "estimated", 0.4),
    ],
)
def test_a_claim_about_a_share_is_tested_as_one(serve, claim, grade, threshold):
    def script(body):
        replies = {
            "share": {"trait": "can fly"},
            "trait": {"question": "Can this beast fly?", "opposite": "Is this beast grounded?"},
        }
        if "grounded" in prompt_of(body) and purpose_of(body) == "cell":
            return {"value": not world.traits(world.entity_of(body))["flies"]}
        return replies.get(purpose_of(body)) or world.script(body)

    (finding,) = armchair.test(
        claim, entities=world.beast_names(1, 80), **serve(script).options
    ).ranked()
    assert (finding.kind, finding.grade, finding.baseline) == ("share", grade, threshold)
    assert finding.effect < 0.25


@pytest.mark.parametrize(
    ("claim", "first", "plural"),
    [
        ("Do jazz musicians die young?", "are jazz musicians", "musicians"),
        ("Jazz musicians who sing die young", "sing", "jazz musicians"),
        ("Why do jazz musicians die young?", "are jazz musicians", "jazz musicians"),
    ],
)
async def test_a_class_that_is_one_side_of_the_claim_is_widened(monkeypatch, claim, first, plural):
    async def ask_step(model, prompt, shape, told, **more):
        if shape is Scope:
            return Scope(plural="jazz musicians", singular="jazz musician", realm="other")
        return claims.Sides(first=first, second="die young")

    monkeypatch.setattr(claims, "ask_step", ask_step)
    small = SimpleNamespace(abilities=BASIC)
    assert (await claims.read_scope(small, claim, supplied=False)).plural == plural
