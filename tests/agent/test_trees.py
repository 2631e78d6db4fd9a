import json
import re
import threading
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import armchair
from armchair.memory.records import InputError
from armchair.tools.stats import splits
from support import forest
from support.endpoint import prompt_of, purpose_of
from support.forest import KINDS, QUESTIONS, grown
from support.world import entity_of


def asked(endpoint, question):
    return {entity_of(body) for body in endpoint.requests if f"n: {question}" in prompt_of(body)}


def roles(run):
    table = pd.read_csv(next(run.export(overwrite=True).parent.glob("tables/*beasts.csv")))
    return table.groupby("part").entity.agg(set)


def test_a_tree_finds_planted_features_and_is_scored_on_entities_that_no_proposer_saw(serve):
    endpoint = serve(forest.script)
    run = grown(endpoint)
    tree, part = run.tree, roles(run)
    assert (tree.score, tree.splits, tree.held_out) == (1, 2, 27)
    assert (
        tree.baseline == [KINDS[name] for name in part["held out"]].count(tree.root.prediction) / 27
    )
    assert {rule.prediction for rule in tree.rules} == set(KINDS.values())
    shown = " ".join(endpoint.prompts("features") + endpoint.prompts("class"))
    assert not any(name in shown for name in part["validation"] | part["held out"])
    assert not any("secret" in prompt_of(body) for body in endpoint.requests)
    assert not any(kind in prompt for prompt in endpoint.prompts("cell") for kind in KINDS.values())


def test_a_feature_is_paid_for_only_where_it_is_needed(serve):
    endpoint = serve(forest.script)
    part = roles(grown(endpoint))
    assert asked(endpoint, QUESTIONS["swims"]) == {
        name for name in KINDS if not forest.traits(name)["flies"]
    }
    assert asked(endpoint, QUESTIONS["spots"]) == part["training"] | part["validation"]


def test_a_split_can_use_a_feature_that_was_proposed_in_another_branch(serve):
    def speed(name):
        own = forest.traits(name)
        return 100 * own["flies"] + (30 if own["flies"] else 10) * (own["spots"] >= 25)

    def script(body):
        if purpose_of(body) != "features":
            return forest.script(body)
        shown = [name for name in KINDS if name in prompt_of(body)]
        among_fliers = all(KINDS[name] == "flier" for name in shown)
        return {"features": ["spot count (spots)" if among_fliers else "Can it fly?"]}

    table = pd.DataFrame({"entity": list(KINDS), "pace": [speed(name) + 0.5 for name in KINDS]})
    tree = armchair.tree("pace", data=table, **serve(script).options).tree
    assert [branch.question for branch in tree.root.branches] == [QUESTIONS["spots"]] * 2


def test_a_long_list_is_rid_of_what_is_no_quantity_and_of_one_question_at_two_bars(serve):
    listed = [
        "Do they fly?",
        "diet (primary food)",
        "spot count (spots per side)",
        "Does it have more than 10 spots?",
        "Does it have more than 40 spots?",
    ]

    def script(body):
        return {"features": listed} if purpose_of(body) == "features" else forest.script(body)

    assert {trial.question for trial in grown(serve(script), splits=1).tree.root.trials} == {
        "Does this beast fly?",
        "What is the spot count of this beast?",
        "Does this beast have more than 10 spots?",
    }


def test_noise_is_seldom_cut_and_then_moves_a_prediction_little():
    rng, passed, steps = np.random.default_rng(0), 0, []
    for _ in range(40):
        y, features = rng.normal(size=(30, 1)), list(map(splits.Feature, rng.normal(size=(8, 30))))
        best = splits.rank_features(features, y)[0]
        passed += best.p <= 0.2
        low = features[best.place].values <= splits.best_cut(features[best.place], y).threshold
        step = splits.shrunk_step(y[low, 0].tolist(), y[~low, 0].tolist())
        steps.append(step / (y[low].mean() - y.mean()))
    assert passed <= 14  # 8 are expected, with a standard deviation of 2.5
    assert 0 < np.mean(steps) < 0.5
    assert splits.shrunk_step([9, 9.1, 8.9], [1, 1.1, 0.9]) == pytest.approx(4, abs=0.01)


def test_a_feature_that_restates_the_target_is_never_estimated(serve):
    endpoint = serve(forest.script)
    verdicts = {trial.question: trial.verdict for trial in grown(endpoint).tree.root.trials}
    assert verdicts["Is this beast a flier?"] == "restates the target"
    assert not asked(endpoint, "Is this beast a flier?")


def test_a_split_that_fits_only_the_training_entities_is_refused(serve):
    training = roles(grown(serve(forest.script), run="first"))["training"]

    def script(body):
        if QUESTIONS["flies"] in prompt_of(body) and "Entity: " in prompt_of(body):
            name = entity_of(body)
            return {"value": forest.traits(name)["flies"] == (name in training)}
        return forest.script(body)

    verdicts = {trial.question: trial.verdict for trial in grown(serve(script)).tree.root.trials}
    assert verdicts[QUESTIONS["flies"]] == "did not hold in validation"


def test_a_regression_tree_with_an_estimated_target(serve):
    definition = {"speed": [QUESTIONS["speed"], "number"]}
    options = serve(forest.script).options
    tree = armchair.tree("speed", entities=list(KINDS), properties=definition, **options).tree
    assert (tree.metric, tree.score > 0.9, tree.baseline < 0.05) == ("R²", True, True)
    assert "agrees with itself" in tree.basis


def test_predictions_follow_the_rules_and_an_unknown_stops_at_its_split(serve, cli):
    endpoint = serve(forest.script)
    run, names = grown(endpoint), forest.beast_names("new", 12)
    made = armchair.predict(run, [*names, "Nobody"], output="out.csv")
    assert list(made.prediction[:-1]) == list(map(forest.kind, names))
    assert list(armchair.predict(run, [names[0], "Total"]).prediction.isna()) == [False, True]
    assert list(made.iloc[-1][["node", "because"]]) == ["n1", f"{QUESTIONS['flies']} unknown"]
    assert list(pd.read_csv("out.csv").entity) == [*names, "Nobody"]
    assert (run.tree.held_out, run.status.state) == (27, "finished")
    assert json.loads(cli("predict", "r", names[0], "--json")[1])[0]["entity"] == names[0]


def test_a_person_vetoes_suggests_and_chooses_a_leaf(serve, cli):
    run = grown(serve(forest.script), splits=1)
    assert run.tree.splits == 1
    run.steer("grow", "n3")
    assert armchair.resume("r").tree.score == 1

    assert "armchair resume" in cli("steer", "r", "veto", "n1")[1]
    assert run.tree.splits == 0
    cli("steer", "r", "suggest", "n1", QUESTIONS["wings"])
    run.steer("suggest", text="Is this beast a walker?")
    tree = armchair.resume("r", splits=3).tree
    assert (tree.root.question, tree.score) == (QUESTIONS["wings"], 1)
    assert QUESTIONS["flies"] not in " ".join(rule.text for rule in tree.rules)
    responses = [command.response for command in run.status.commands]
    assert responses[-2] == f"{QUESTIONS['wings']} Used at n1."
    assert responses[-1].startswith("Is this beast a walker? Restates the target")
    for arguments, message in [
        (("veto", "n99"), "no node"),
        (("grow", "n1"), "already split"),
        (("veto", tree.rules[0].leaf), "is a leaf"),
        (("add", None, "A claim"), "cannot be steered so"),
    ]:
        with pytest.raises(InputError, match=message):
            run.steer(*arguments)


def test_a_veto_of_a_live_tree_drops_the_step_in_hand(serve):
    once = threading.Lock()

    def script(body):
        if f"n: {QUESTIONS['swims']}" in prompt_of(body) and once.acquire(blocking=False):
            armchair.open("r").steer("veto", "n1")
        return forest.script(body)

    tree = grown(serve(script)).tree
    assert tree.root.question == QUESTIONS["swims"]
    assert QUESTIONS["flies"] not in " ".join(rule.text for rule in tree.rules)


def test_the_cap_leaves_a_scored_tree_and_resuming_pays_nothing_twice(serve):
    whole, endpoint = serve(forest.script), serve(forest.script)
    expected = grown(whole, run="whole").tree
    run = grown(endpoint, call_limit=len(whole.requests) - 20)
    assert (run.status.state, run.tree.splits) == ("stopped", 1)
    assert run.tree.score > run.tree.baseline
    with pytest.raises(armchair.ArmchairError, match="cap"):
        armchair.predict(run, ["Somebody"])
    assert armchair.resume("r", call_limit=10_000).tree == expected
    assert len(endpoint.requests) == len(whole.requests)


def test_the_command_draws_the_tree_and_exports_its_rules(serve, cli):
    forest.table().to_csv("beasts.csv", index=False)
    arguments = ["tree", "--data", "beasts.csv", "--target", "Kind", "--run", "r"]
    arguments += serve(forest.script).flags
    assert "Forecast" in cli(*arguments, "--dry-run")[1]
    assert re.search(r"── yes: flier \((\d+) of \1\)", cli(*arguments)[1])
    result = json.loads(cli(*arguments, "--json")[1])
    assert result["score"] > result["baseline"]
    cli("export", "r", "-o", "out")
    assert f"IF [{QUESTIONS['flies']} yes] THEN kind is flier" in Path("out/rules.txt").read_text()


@pytest.mark.parametrize(
    ("feature", "refused"),
    [
        ("Is this beast commonly classified by most zoologists as a flier?", True),
        ("Does this beast belong to the walkers?", True),
        ("What is the kind of this beast? (code)", True),
        ("Does this beast eat walkers?", False),
    ],
)
def test_asking_for_a_class_restates_the_target_but_mentioning_one_does_not(
    serve, feature, refused
):
    tree = grown(serve(forest.script), suggest=feature, splits=1).tree
    verdicts = [t.verdict for t in tree.root.trials if t.question in feature]
    assert [verdict == "restates the target" for verdict in verdicts] == [refused]


def test_classes_that_are_coded_as_numbers_stay_classes(serve):
    coded = forest.table().replace({"flier": 1, "swimmer": 2, "walker": 10})
    tree = armchair.tree("kind", data=coded, **serve(forest.script).options).tree
    assert (tree.metric, tree.score) == ("accuracy", 1)
    assert {rule.prediction for rule in tree.rules} == {"1", "2", "10"}


def test_a_corrected_entity_goes_down_its_new_branch_on_resume(serve, cli):
    run = grown(serve(forest.script))
    name = min(name for name in roles(run)["held out"] if KINDS[name] == "flier")
    assert "until you resume" in cli("correct", "r", name, "can fly", "no", "--reason", "x")[1]
    tree = armchair.resume("r").tree
    assert "resume" not in tree.summary
    assert tree.score == 26 / 27
    assert run.status.reason.startswith("No leaf has enough")


def test_a_proposer_with_no_usable_feature_is_named_as_the_reason(serve):
    run = grown(
        serve(lambda b: {"features": []} if purpose_of(b) == "features" else forest.script(b))
    )
    assert "no usable feature" in run.status.reason
    with pytest.raises(InputError, match="no split yet"):
        armchair.predict(run, ["Somebody"])


@pytest.mark.parametrize(
    ("change", "target", "message"),
    [
        (lambda table: table, "colour", "no column 'colour'"),
        (lambda table: table, "entity", "identifies"),
        (lambda table: table.assign(kind="same"), "kind", "nothing to predict"),
        (lambda table: table.assign(kind=[1, 1] + [0] * 88), "kind", "nothing to predict"),
        (lambda table: table.assign(entity=["Lion", "LION", *table.entity[2:]]), "kind", "several"),
        (lambda table: table.assign(kind=None), "kind", "is empty"),
        (lambda table: table[:12], "kind", "needs 20 entities"),
        (lambda table: table.assign(kind=table.entity), "kind", "up to 30 classes"),
    ],
)
def test_bad_input_is_refused_before_any_call(serve, change, target, message):
    endpoint = serve()
    with pytest.raises(InputError, match=message):
        armchair.tree(target, data=change(forest.table()), **endpoint.options)
    assert not endpoint.requests


@given(
    st.lists(
        st.tuples(st.integers(0, 6) | st.none(), st.sampled_from("abc")), min_size=1, max_size=25
    )
)
def test_the_best_cut_is_the_one_that_brute_force_finds(rows):
    x, y = np.array([v for v, _ in rows], dtype=float), splits.as_matrix([c for _, c in rows])

    def gain(threshold):
        sides = [y[x <= threshold], y[x > threshold]]
        if min(map(len, sides)) < 2 or not splits.error(y):
            return 0
        left = sum(map(splits.error, sides)) + ((y - y.mean(axis=0))[np.isnan(x)] ** 2).sum()
        return 1 - left / splits.error(y)

    cut = splits.best_cut(splits.Feature(x), y)
    assert (gain(cut.threshold) if cut else 0) == pytest.approx(max(map(gain, range(7))), abs=1e-9)
    assert cut is None or cut.gain == pytest.approx(gain(cut.threshold))


def test_the_evaluation_compares_five_ways_on_the_same_entities(serve):
    Path("truth").mkdir()
    table = forest.table().drop(columns="secret")
    table.assign(flies=[int(forest.traits(n)["flies"]) for n in KINDS]).to_csv(
        "truth/table.csv", index=False
    )
    Path("truth/columns.csv").write_text(
        "name,kind,question,levels,role\n"
        f"flies,binary,{QUESTIONS['flies']},,feature\n"
        f"kind,category,{QUESTIONS['kind']},flier|swimmer|walker,target\n"
    )
    from benchmarks import accuracy

    (result,) = accuracy.tree("truth", **serve(forest.script).options)
    own, up_front, outright, true_columns, plain = result.contenders
    assert own.score == outright.score == 1 > true_columns.score > plain.score
    assert up_front.cells >= own.cells
