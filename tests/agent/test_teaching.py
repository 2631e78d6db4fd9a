"""True values teach the rest of their column, through a stand-in that has hidden states."""

import json
import re
import runpy
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import armchair
from armchair.agent.evidence.samples import Sample
from armchair.memory.records import Cell, Design, Entity, Lesson, Property
from armchair.memory.store import Store
from armchair.tools.models import wiring
from armchair.tools.models.backend import Backend, Capabilities
from armchair.tools.stats.teaching import Course, folds_of
from benchmarks import accuracy
from support.world import beast_names

NAMES = beast_names("taught", 160)
PROPERTIES = {"size": ["How big is it?", "0-1000"], "speed": ["How fast is it?", "0-1000"]}
MODEL = {"model": "stand-in", "base_url": "http://127.0.0.1:1/v1", "price": (0, 0), "run": "run"}


class Knowing(Backend):
    """Its states hold the truth, and its answers are noisy."""

    capabilities = Capabilities(hidden_states=True)

    def __init__(self):
        rng = np.random.default_rng(0)
        latent = rng.normal(size=(len(NAMES), 3))
        true = np.column_stack([latent[:, 0], 0.7 * latent[:, 0] + 0.7 * latent[:, 1]])
        self.truth = pd.DataFrame((100 + 10 * true).round(1), NAMES, list(PROPERTIES))
        self.said = (self.truth + 12 * rng.normal(size=true.shape)).round(1)
        states = latent @ rng.normal(size=(3, 32)) + 0.3 * rng.normal(size=(len(NAMES), 32))
        self.states, self.requests = pd.DataFrame(states, NAMES), 0

    async def answer(self, request):
        self.requests += 1
        name, asked = _name(request), re.search("How (big|fast) is", request.prompt)
        if name not in NAMES:
            return {"reply": '{"value": null}'}
        value = self.said.loc[name].iloc[int(asked[1] == "fast")] if asked else len(name) % 5 + 1
        return {"reply": json.dumps({"value": float(value)})}

    async def hidden_states(self, requests):
        self.requests += len(requests)
        return self.states.loc[list(map(_name, requests))].to_numpy()

    def partly(self, count):
        size = self.truth["size"].where(np.arange(len(NAMES)) < count)
        return pd.DataFrame({"entity": NAMES, "size": size.to_numpy()})


def _name(request):
    return request.prompt.rpartition("Entity: ")[2].strip()


@pytest.fixture
def model(monkeypatch):
    backend = Knowing()
    monkeypatch.setattr(wiring, "Client", lambda *_: backend)
    return backend


def fill(data, **options):
    return armchair.table({"size": PROPERTIES["size"]}, data=data, fill="size", **MODEL | options)


def stored(kind, run="run", **where):
    with Store(armchair.open(run).path / "run.duckdb", read_only=True) as store:
        return store.all(kind, **where)


def test_given_values_teach_the_gaps_and_an_unknown_stays_unknown(model):
    data = pd.concat([model.partly(25), pd.DataFrame({"entity": ["Nobody"]})], ignore_index=True)
    made = fill(data)
    assert made.states == {"size": {"taught": 135, "unknown": 1}}
    values, true = made.frame["size"].to_numpy(float)[:-1], model.truth["size"].to_numpy()
    assert list(values[:25]) == list(true[:25])
    assert np.corrcoef(values[25:], true[25:])[0, 1] > 0.93
    lesson = made.lessons["size"]
    assert set(made.cells.state) == {"taught", "unknown"}
    assert (lesson.teachers, lesson.used, lesson.asked < 0.8 < lesson.taught) == (25, True, True)

    before = model.requests
    assert fill(data).frame.equals(made.frame)
    assert model.requests == before


def test_a_lesson_that_does_not_help_is_not_used(model):
    model.said = model.truth
    made = fill(model.partly(25))
    assert made.states == {"size": {"estimated": 135}}
    assert [lesson.used for lesson in stored(Lesson)] == [False]


def test_cells_follow_the_values_that_are_given_now(model):
    first, more = fill(model.partly(25)), fill(model.partly(60))
    assert more.frame["size"][60:].tolist() != first.frame["size"][60:].tolist()
    assert fill(model.partly(5)).frame["size"][5:].tolist() == model.said["size"][5:].tolist()
    assert fill(model.partly(25)).frame.equals(first.frame)


def test_a_blind_estimate_is_never_a_taught_one(model):
    for _ in range(2):
        made = fill(model.partly(25), blind="size")
        assert made.frame["size_estimate"].tolist() == model.said["size"].tolist()
        assert made.states["size"] == {"taught": 135}


def a_test(data, **options):
    design = {"exposure": "size", "outcome": "speed", "direction": "positive"}
    return armchair.test(
        "Bigger ones are faster", data=data, properties=PROPERTIES, **design | MODEL | options
    )


def test_exploration_learns_nothing_from_confirmation_values(model):
    data = model.partly(60)
    a_test(data, fill="size")
    part = {entity.name: entity.part for entity in stored(Entity)}
    shifted = data["size"] + 50 * (data.entity.map(part) == "confirmation")
    a_test(data.assign(size=shifted), fill="size", run="shifted")

    def taught(run, wanted):
        ids = [entity.id for entity in stored(Entity, run, part=wanted)]
        return {c.entity_id: c.value for c in stored(Cell, run, state="taught", entity_id=ids)}

    assert taught("run", "exploration") == taught("shifted", "exploration") != {}
    assert min(taught("shifted", "confirmation").values()) > 110


def reproduces(run):
    with pytest.raises(SystemExit, match=r"^0$"):
        runpy.run_path(run.export(overwrite=True).parent / "reproduce.py", run_name="__main__")


def test_a_share_reads_the_answers_as_asked(model):
    a_test(model.partly(60), fill="size")
    (design,), entities = stored(Design), stored(Entity)
    with Store(Path("run/run.duckdb"), read_only=True) as store:
        states = [
            {c.state for c in Sample.load(store, each, entities).cells[design.exposure_id].values()}
            for each in (design, design.but(kind="share", outcome_id=design.exposure_id))
        ]
    assert ("taught" in states[0], states[1]) == (True, {"given", "estimated"})


def test_a_study_keeps_good_answers_where_few_teachers_would_cost_it_power(model):
    model.states += 2.5 * np.random.default_rng(1).normal(size=model.states.shape)
    notes = a_test(model.partly(30), fill="size").finding("h1").notes
    assert any("did not improve it enough for a test" in note for note in notes)
    (lesson,) = stored(Lesson, part="confirmation")
    assert (lesson.taught > lesson.asked, lesson.used) == (True, False)


def test_a_test_of_taught_cells_says_so_and_allows_for_its_few_teachers(model):
    run = a_test(model.partly(60), fill="size")
    finding = run.finding("h1")
    result = finding.tests[-1].result
    assert finding.grade == "estimated"
    assert any("taught by" in note and "confirmation" in note for note in finding.notes)
    as_if_independent = stats.t.sf(
        result.effect * ((result.n - 2) / (1 - result.effect**2)) ** 0.5, result.n - 2
    )
    assert result.p > 1.1 * as_if_independent
    reproduces(run)


def test_checked_values_sharpen_a_correction_that_a_revision_and_an_export_can_repeat(model):
    model.said = (model.said + model.truth) / 2
    model.truth.rename_axis("entity").to_csv("truth.csv")
    data = pd.DataFrame({"entity": NAMES})
    run = a_test(data, check="truth.csv", check_limit=25)
    model.capabilities = Capabilities()
    (plain,) = a_test(data, check="truth.csv", check_limit=25, run="plain").finding("h1").groundings
    (sharp,) = run.finding("h1").groundings
    assert (sharp.before, sharp.cell_ids) == (plain.before, plain.cell_ids)
    assert np.ptp(sharp.interval) < np.ptp(plain.interval)
    assert sharp.interval[0] < model.truth.corr("spearman").iloc[0, 1] < sharp.interval[1]
    assert all(error.sharpened > error.rank_r for error in sharp.errors)
    assert not stored(Cell, state="taught")

    before, (checked,) = model.requests, stored(Entity, id=min(sharp.chances))
    run.correct(checked.name, "size", 101.5, "the source is wrong")
    revised = run.finding("h1").groundings[-1]
    assert revised.sharpened not in ({}, sharp.sharpened)
    assert model.requests == before
    reproduces(run)


def test_the_evaluation_scores_a_table_and_planted_worlds(model):
    Path("truth").mkdir()
    model.truth.rename_axis("entity").to_csv("truth/table.csv")
    rows = (f"{name},number,{question}" for name, (question, _) in PROPERTIES.items())
    Path("truth/columns.csv").write_text("\n".join(["name,kind,question", *rows]))
    (report,) = accuracy.teaching("truth", sample=50, **MODEL)
    assert all(
        c.asked + 0.1 < c.taught == pytest.approx(c.reported, abs=0.1) for c in report.columns
    )
    assert report.corrections["95% intervals that hold the truth, sharpened"].value >= 0.8
    (small,) = accuracy.teaching("truth", sample=30, **MODEL)
    assert sorted(small.unanswered) == ["size", "speed"]
    assert len(accuracy.teaching(seeds=1)) == 7


@given(
    st.sampled_from(["number", "ordinal", "binary", "category"]),
    st.lists(st.tuples(st.integers(0, 4), st.integers(0, 4)), min_size=10, max_size=14),
)
def test_a_lesson_gives_admissible_values_and_no_teacher_predicts_itself(kind, pairs):
    prop = Property.define(name="x", kind=kind, question="?", min=0, max=4, levels=list("abcde"))
    as_value = {"binary": lambda n: float(n > 2), "category": "abcde".__getitem__}.get(kind, float)
    asked, true = ([as_value(n) for n in column] for column in zip(*pairs, strict=True))
    states = np.random.default_rng(0).normal(size=(len(pairs), 4))
    products, folds = states @ states.T, np.arange(len(pairs)) % 3

    def first(values):
        return Course(prop, products, asked, values, folds).cross_fitted(products, asked, folds)[0]

    value = first(true)
    assert value in prop.levels if kind == "category" else prop.admits(value)
    assert first([as_value(4 - pairs[0][1]), *true[1:]]) == value


def test_a_value_beyond_all_teachers_is_not_cut_down_to_theirs():
    prop = Property.define(name="weight", kind="number", question="?")
    rng = np.random.default_rng(0)
    true, states = np.exp(rng.normal(size=25) * 2), rng.normal(size=(26, 64))
    products = states @ states[:25].T
    folds = folds_of(NAMES[:25])
    course = Course(prop, products[:25], list(true / 1000), list(true), folds)
    (whale,) = course.predict(products[25:], [true.max() * 20 / 1000])
    assert course.gain.helps
    assert whale == pytest.approx(true.max() * 20, rel=0.3)
