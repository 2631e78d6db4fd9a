"""One outcome and many explanations."""

import re
from collections import Counter
from pathlib import Path
from typing import get_args

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import armchair
from armchair.agent.planners.library import Shelf, read_traits, shelf
from armchair.memory.folder import RunFolder
from armchair.memory.records import InputError, Registration
from armchair.tools.stats.impression import first_component
from support import world
from support.endpoint import Text, prompt_of, purpose_of

QUESTION = "Why do some beasts live long?"


class Planted:
    """An outcome, and explanations of which the first two are real."""

    def __init__(self, n=120, count=10, shared=0.0, seed=0):
        rng = np.random.default_rng(seed)
        self.names, self.columns = world.beast_names("sweep", n), [f"x{i}" for i in range(count)]
        self.true = pd.DataFrame(rng.normal(size=(n, count)), self.names, self.columns)
        self.true["y"] = self.true.x0 - self.true.x1 + rng.normal(size=n) * 0.8
        self.true /= self.true.std()
        self.believed = self.true + shared * rng.normal(size=(n, 1))
        self.properties = {c: [f"What is its {c}?", "number"] for c in [*self.columns, "y"]}

    def script(self, body):
        if asked := re.search(r"Question: What is its (\w+)\?", prompt_of(body)):
            return {"value": round(float(self.believed[asked[1]][world.entity_of(body)]), 3)}
        return {"value": False} if "Entity: " in prompt_of(body) else Text("No idea.")

    def run(self, endpoint, **options):
        given = {"entities": self.names, "properties": self.properties, "outcome": "y"}
        limit = {"hypotheses": len(self.columns), "run": "run"}
        return armchair.run(QUESTION, **given | limit | endpoint.options | options)

    @property
    def table(self):
        return self.true.rename_axis("entity").reset_index()


def grades(run):
    return {f.exposure.name: f.grade for f in run.ranked() if f.exposure}


def cells_asked(endpoint):
    found = (re.search(r"Question: What is its (\w+)\?", p) for p in endpoint.prompts("cell"))
    return Counter(each[1] for each in found if each)


def test_given_explanations_are_tested_on_every_entity_and_the_hopeless_stop_early(serve):
    planted = Planted()
    run = planted.run(endpoint := serve(planted.script))
    assert {purpose_of(body) for body in endpoint.requests} <= {"cell", "check"}
    assert [run.finding(f"h{i + 1}").exposure.name for i in range(10)] == planted.columns
    held = {name for name, grade in grades(run).items() if grade == "estimated"}
    assert held == {"x0", "x1"}
    assert (run.finding("h1").n, run.finding("h2").n) == (120, 120)
    assert run.finding("h1").effect > 0.4 > -0.4 > run.finding("h2").effect
    asked = cells_asked(endpoint)
    assert asked["y"] == asked["x0"] == 120 and {40, 80} < set(asked.values()) <= {40, 80, 120}
    stopped = [f for f in run.ranked() if f.n < 120]
    assert all(f.grade == "not_found" and asked[f.exposure.name] == f.n for f in stopped)


def test_complete_fills_every_cell(serve):
    planted = Planted(n=45, count=5)
    planted.run(endpoint := serve(planted.script), complete=True)
    assert set(cells_asked(endpoint).values()) == {45}


def test_given_columns_use_all_their_rows_and_no_model(serve):
    planted, endpoint = Planted(n=1200, count=4), serve()
    options = {"data": planted.table, "outcome": "Y", "hypotheses": 4, **endpoint.options}
    run = armchair.run(QUESTION, **options)
    assert {finding.n for finding in run.ranked()} == {1200} and not endpoint.requests
    assert grades(run) == {"x0": "observed", "x1": "observed", "x2": "not_found", "x3": "not_found"}


def test_a_general_impression_is_no_finding(serve):
    planted = Planted(n=150, count=14, shared=0.8)
    run = planted.run(serve(planted.script))
    assert sum(finding.in_estimates for finding in run.ranked()) >= 10
    held = {name for name, grade in grades(run).items() if grade == "estimated"}
    assert "x0" in held and len(held - {"x0", "x1"}) <= 1
    explained = next(finding for finding in run.ranked() if finding.grade == "artefact")
    assert "general impression" in explained.summary


def test_sources_check_the_rows_that_hold(serve):
    planted = Planted(count=6, shared=0.3)
    planted.table.to_csv("truth.csv", index=False)
    run = planted.run(serve(planted.script), check="truth.csv")
    assert {name for name, grade in grades(run).items() if grade == "checked"} == {"x0", "x1"}


def test_checks_correct_a_rows_size(serve):
    planted = Planted(count=3)
    planted.believed["y"] *= 5
    planted.table.to_csv("truth.csv", index=False)
    digest = planted.run(serve(planted.script), check="truth.csv").digest
    (row,) = (row for row in digest.answer.rows if row.prop.name == "x0")
    true = planted.true.y.groupby(planted.true.x0 > planted.true.x0.median()).mean().diff()[True]
    assert row.alone.interval[0] < true < row.alone.interval[1] < row.joint.interval[0]
    assert sum(row.alone.sizes) == 80 and "120†" in str(digest)


def test_sources_find_an_effect_that_the_impression_hides(serve):
    planted = Planted(n=150, count=14, shared=0.65)
    planted.table.to_csv("truth.csv", index=False)
    assert abs(planted.believed.corr("spearman").x1.y) < 0.1  # p is over 0.25
    assert grades(planted.run(serve(planted.script), check="truth.csv"))["x1"] == "checked"


def test_the_adjusted_p_that_is_shown_counts_rows_that_are_yet_to_be_tested(serve):
    planted = Planted(n=60, count=4)
    before = planted.run(serve(planted.script)).finding("h1").q
    with RunFolder(Path("run")).own() as store:
        store.add(*(store.get(Registration, "h1").but(id=f"h{n}") for n in range(5, 9)))
    assert armchair.open("run").finding("h1").q == pytest.approx(2 * before)


def test_a_sweep_that_is_cut_short_resumes_to_the_same_table(serve):
    planted = Planted(n=60, count=6)
    whole = planted.run(serve(planted.script), run="whole")
    cut = planted.run(endpoint := serve(planted.script), call_limit=200)
    assert cut.status.state == "stopped"
    resumed = armchair.resume("run", call_limit=5000)
    tables = [[(f.id, f.grade, f.n, f.effect) for f in each.ranked()] for each in (whole, resumed)]
    assert sorted(tables[0]) == sorted(tables[1])
    assert len({str(body) for body in endpoint.requests}) == len(endpoint.requests)


def test_a_question_with_no_outcome_sweeps_several_over_the_same_columns(serve):
    planted = Planted(count=3)
    endpoint = serve(lambda b: Text("No.") if purpose_of(b) != "scope" else world.script(b))
    options = {"data": planted.table, "hypotheses": 6, **endpoint.options}
    run = armchair.run("What patterns are there among beasts?", **options)
    assert len({frozenset((f.exposure.name, f.outcome.name)) for f in run.ranked()}) == 6
    assert len({finding.outcome.name for finding in run.ranked()}) == 3


@pytest.mark.parametrize(
    ("outcome", "reply", "message"),
    [
        ("z", 1, "no column 'z'.*offer: x0"),
        ("y", 1, "same for all.*--data"),
        ("y", None, "cannot give the outcome.*unknown for most.*--read"),
    ],
)
def test_an_outcome_that_cannot_be_explained_is_told_early(serve, outcome, reply, message):
    endpoint = serve(
        lambda body: {
            "value": reply
            if "What is its y?\n" in prompt_of(body) and "/" not in world.entity_of(body)
            else False
        }
    )
    with pytest.raises(InputError, match=message):
        Planted().run(endpoint, outcome=outcome)
    assert set(cells_asked(endpoint)) <= {"y"} and len(endpoint.requests) <= 50


def kings(body):
    """Each king has about one in four of any trait, and one in ten is the eldest."""
    if purpose_of(body) in ("scope", "when"):
        return {"plural": "kings", "singular": "king", "realm": "people", "when": "early"}
    if "Entity: " not in (prompt := prompt_of(body)):
        return Text("No idea.")
    if " / " in world.entity_of(body):
        return {"value": "kings that" in prompt and "the eldest" in world.entity_of(body)}
    chance = np.random.default_rng(list(prompt.encode())).random()
    return {"value": bool(chance < (0.1 if "eldest" in prompt else 0.25))}


def sweep_kings(serve, script=kings, **options):
    poverty = {"poor_childhood": ["Did this king grow up in poverty?", "binary"]}
    given = {"entities": world.beast_names(3, 100), "outcome": "poor_childhood"}
    options = {**given, "properties": poverty, **serve(script).options, **options}
    return armchair.run("Why did some kings grow up poor?", **options)


def test_the_library_gives_twenty_explanations_of_many_families_and_no_truism(serve):
    run, people = sweep_kings(serve), shelf("people")
    traits = [people[finding.exposure.name] for finding in run.ranked()]
    assert len(traits) == 20 and {finding.origin for finding in run.ranked()} == {"library"}
    assert {trait.when for trait in traits} <= {"origin", "early"}
    families = Counter(trait.family for trait in traits)
    assert "childhood hardship" not in families and len(families) >= 6
    assert not any(trait.sensitive for trait in traits)
    rare = run.finding("h1")
    assert rare.exposure.name == "eldest_child" and rare.grade != "unmeasurable"
    assert "Kings who were the eldest child" in rare.claim


@pytest.mark.parametrize(("reply", "cause"), [(None, "unknown"), (False, "the same answer")])
def test_a_run_in_which_no_column_of_the_library_is_usable_says_why(serve, reply, cause):
    def script(body):
        is_a_trait = re.search(r"Question: .*this king(?!.*poverty)", prompt_of(body))
        return {"value": reply} if is_a_trait else kings(body)

    memo = str(sweep_kings(serve, script, hypotheses=2).digest)
    assert "No explanation could be measured" in memo and cause in memo


OWN = """
[left_handed]
question = "Was this {noun} left-handed?"
phrase = "were left-handed"
family = "handedness"
when = "origin"
"""


def test_the_users_traits_come_before_those_of_the_library(serve):
    Path("mine.toml").write_text(OWN)
    run = sweep_kings(serve, library="mine.toml", hypotheses=2)
    assert run.finding("h1").exposure.question == "Was this king left-handed?"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"origin"', '"soon"', "line 6, left_handed when"),
        ('handed?"', 'handed"', "line 3, left_handed question: It must end in a question mark"),
        ('phrase = "were left-handed"\n', "", "line 2, left_handed phrase: Field required"),
        ('"handedness"', "handedness", "line 5"),
        ("family", "famly", "line [25]"),
        (OWN, "", "holds no traits"),
    ],
)
def test_a_malformed_trait_file_is_refused_with_its_line(old, new, message):
    Path("mine.toml").write_text(OWN.replace(old, new))
    with pytest.raises(InputError, match=message):
        read_traits(Path("mine.toml"))


def test_the_library_is_whole():
    traits = [trait for name in get_args(Shelf) for trait in shelf(name).values()]
    assert len(traits) >= 600
    for trait in traits:
        assert trait.question.count("this {noun}") == trait.opposite.count("this {noun}") == 1
        assert len(set(trait.examples)) == 3


@given(st.integers(0, 1000))
def test_the_impression_is_recovered_though_most_columns_stop_early(seed):
    rng = np.random.default_rng(seed)
    impression = rng.normal(size=150)
    signs = rng.choice([-1, 1], 16)
    columns = pd.DataFrame(impression[:, None] * signs + rng.normal(size=(150, 16)))
    columns.iloc[50:, 6:] = np.nan
    assert abs(np.corrcoef(first_component(columns), impression)[0, 1]) > 0.85
