"""What a reader is told first, and what is tried before a finding is believed."""

import random
import re
from types import SimpleNamespace

import pandas as pd
import pytest

import armchair
from armchair.agent.scrutiny.knowledge import doubt_from_checks
from armchair.memory.records import ColumnError
from support import world
from support.endpoint import prompt_of, purpose_of

CLAIM = "Beasts that are heavier live longer"
NAMES = world.beast_names(3, 100)


def told(run):
    return {passage.title: passage.lines for passage in run.digest.memo}


@pytest.mark.parametrize(
    ("claim", "verdict"),
    [
        (CLAIM, "It holds, by the model's estimates."),
        ("Beasts that are heavier die sooner", "No, by the model's estimates."),
        ("Beasts that have more heads live longer", "It could not be measured."),
    ],
)
def test_the_memo_opens_with_the_answer_to_a_claim(serve, claim, verdict):
    run = armchair.test(claim, entities=NAMES, **serve().options)
    first = run.digest.memo[0].lines[0]
    assert (first.text, first.finding.id) == (verdict, "h1")


def test_examples_fit_the_finding_and_nothing_is_said_twice(serve):
    run = armchair.run("What of beasts?", entities=NAMES, hypotheses=3, **serve().options)
    said = [line.text for passage in run.digest.memo for line in passage.lines]
    assert len(set(said)) == len(said)
    (best,) = told(run)["For example"]
    examples = re.search(r"it fits (\w+), (\w+) and (\w+)", best.detail).groups()
    for trait in ("weight", "lifespan"):
        middle = sorted(world.traits(name)[trait] for name in NAMES)[50]
        assert all(world.traits(name)[trait] > middle for name in examples)
    assert told(run)["How far to trust it"][0].text.startswith("No cell was checked")


def test_a_question_about_one_outcome_is_answered_with_what_goes_with_it(serve):
    def script(body):
        return {"outcome": "live longer"} if purpose_of(body) == "aim" else world.script(body)

    question = "Why do some beasts live longer?"
    run = armchair.run(question, entities=NAMES, hypotheses=2, **serve(script).options)
    by_whom, _, said = run.digest.memo[0].lines[0].text.partition(", ")
    assert by_whom == "By the model's estimates alone"
    assert said.startswith("lifespan is higher among beasts with higher weight (by ")


def with_body_mass(of):
    def script(body):
        if "full-grown" in prompt_of(body):
            return {"value": of(world.entity_of(body))}
        return world.script(body)

    return script


def test_a_rival_that_is_a_side_under_another_name_explains_nothing_away(serve):
    script = with_body_mass(lambda name: world.traits(name)["weight"] * 1.01)
    finding = armchair.test(CLAIM, sample_size=80, **serve(script).options).finding("h1")
    assert finding.grade == "estimated"
    assert not any("body mass" in note for note in finding.notes)


def test_size_is_tried_unasked_and_can_explain_a_finding(serve):
    size = {name: random.Random(name).gauss(50, 10) for name in world.beast_names(4, 300)}
    noise = random.Random(0)
    data = pd.DataFrame(
        {"entity": name, "weight": s + noise.gauss(0, 10), "lifespan": s + noise.gauss(0, 10)}
        for name, s in size.items()
    )
    run = armchair.test(CLAIM, data=data, **serve(with_body_mass(size.get)).options)
    assert any(
        note.startswith("Gone after allowing for body mass") for note in run.finding("h1").notes
    )
    assert run.finding("h1").why.endswith("gone after allowing for body mass.")


@pytest.mark.parametrize(("knows", "grade"), [(True, "estimated"), (False, "lead")])
def test_a_column_that_the_model_contradicts_leaves_only_a_lead(serve, knows, grade):
    def script(body):
        if "a small one" in prompt_of(body):
            traits = world.traits(world.entity_of(body))
            return {"value": traits["weight"] < 20 if knows else traits["spots"] < 25}
        return world.script(body)

    weight = {"name": "weight", "kind": "number", "question": "How heavy is this beast?"}
    plan = {
        "claim": CLAIM,
        "exposure": weight | {"opposite": "Is this beast a small one?"},
        "outcome": {"name": "age", "kind": "number", "question": "How long does this beast live?"},
    }
    options = serve(script).options
    finding = armchair.test(plan=plan, entities=NAMES, **options).finding("h1")
    assert finding.grade == grade
    assert ("too little to be believed" in finding.summary) != knows
    pd.DataFrame(
        {"entity": n, "weight": world.traits(n)["weight"], "age": world.traits(n)["lifespan"]}
        for n in NAMES
    ).to_csv("truth.csv", index=False)
    checked = armchair.test(plan=plan, entities=NAMES, check="truth.csv", **options)
    assert checked.finding("h1").grade == "checked"


@pytest.mark.parametrize(("rank_r", "checked", "doubted"), [(0, 20, 1), (0, 12, 0), (0.4, 60, 0)])
def test_enough_checks_that_a_column_does_not_follow_count_against_it(rank_r, checked, doubted):
    error = ColumnError(column="age", agreement=0, rank_r=rank_r, median_error=None)
    challenger = SimpleNamespace(record=lambda kind, passed, text: (kind, passed))
    grounding = SimpleNamespace(errors=[error], checked=checked)
    assert doubt_from_checks(challenger, grounding) == (("knowledge", False) if doubted else None)
