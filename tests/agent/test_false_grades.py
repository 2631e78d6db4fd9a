"""Ordinary use that could give a grade to a pattern that is not there."""

import shutil
import time
from collections import Counter
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import armchair
from armchair.agent.evidence import grading
from armchair.agent.evidence.grading import Dossier
from armchair.agent.nodes import follow_up, score
from armchair.agent.scrutiny.artefacts import ArtefactCheck
from armchair.agent.scrutiny.sources import SourceCheck
from armchair.agent.search.pursuit import Pursuit
from armchair.agent.sweeps import thirds
from armchair.memory import migrations, records
from armchair.memory.records import Association, Design, Hypothesis, Registration
from armchair.tools.stats.association import Column, Frame, associate
from armchair.tools.stats.weakest import weakest
from benchmarks.reading import nulls, planted
from support import world
from support.endpoint import Text, prompt_of, purpose_of
from support.studies import PROPERTIES, Study
from support.wikimedia import query

NAMES = world.beast_names("grades", 100)
AMOUNTS = {a: [f"How many {a} had this islander?", "0-2000"] for a in ("goats", "nets")}
TRAITS = {trait: [f"Is this beast {trait}?", "binary"] for trait in ("red", "tame", "shy")}


def related_amounts(serve, **options):
    endpoint = serve(lambda body: planted.read(prompt_of(body)))
    return armchair.test(
        "Goats go with nets",
        entities=[path.stem for path in sorted(Path("texts").iterdir())],
        properties=AMOUNTS,
        exposure="goats",
        outcome="nets",
        read="texts",
        run="run",
        **options,
        **endpoint.options,
    )


@pytest.mark.parametrize("source", ["texts", "copy"])
def test_the_same_reader_on_the_same_text_is_no_check(serve, source):
    planted.Corpus(0, 100).write(Path("texts"))
    shutil.copytree("texts", "copy")

    run = related_amounts(serve, check=source)
    finding = run.finding("h1")
    assert (finding.grade, finding.share_checked) == ("estimated", 0)
    assert "The same reader on the same text" in " ".join(finding.notes)
    assert query(run, "FROM cells WHERE state = 'checked'").empty
    assert len(query(run, "FROM lookups WHERE quote LIKE '%owned%'")) > 40
    assert "rank r" not in str(run.digest)


def test_another_source_still_checks_what_was_read(serve):
    corpus = planted.Corpus(0, 150)
    corpus.write(Path("texts"))
    pd.DataFrame(corpus.truth.values).rename_axis("entity").to_csv("truth.csv")
    run = related_amounts(serve, check=["texts", "truth.csv"])
    assert run.finding("h1").grade == "checked"
    addresses = query(run, "SELECT address FROM cells WHERE state = 'checked'")["address"]
    assert all("truth.csv" in address for address in addresses)


def test_a_stored_run_loses_a_check_that_was_its_own_reading(serve):
    corpus = planted.Corpus(0, 150)
    corpus.write(Path("texts"))
    pd.DataFrame(corpus.truth.values).rename_axis("entity").to_csv("truth.csv")
    run = related_amounts(serve, check="truth.csv")
    upgrade = Path(migrations.__file__).with_name("formats") / "5-echoes-are-no-checks.sql"
    counted = "SELECT (SELECT max(checked) FROM groundings), count(*) FROM cells"
    with duckdb.connect("run/run.duckdb") as db:
        ((checked, cells),) = db.sql(counted).fetchall()
        db.execute(upgrade.read_text())
        assert db.sql(counted).fetchall() == [(checked, cells)] and checked
        db.execute(
            "UPDATE cells AS c SET call_id = e.call_id, address = e.address FROM cells AS e WHERE "
            "c.state = 'checked' AND e.origin = 'model' AND c.entity_id = e.entity_id "
            "AND c.property_id = e.property_id"
        )
        db.execute(upgrade.read_text())
        assert db.sql(counted).fetchall() == [(0, cells)]
    assert query(run, "FROM current_cells WHERE origin = 'source' OR seq < 0").empty


@pytest.mark.parametrize("kind", nulls.KINDS)
async def test_a_corpus_with_no_pattern_gives_no_more_claims_than_chance_does(kind):
    tally = sum([await nulls.one_corpus(kind, seed) for seed in range(8)], Counter())
    assert tally[f"{kind}: miscounted"] == tally[f"{kind}: untested"] == 0
    assert tally[f"{kind}: checked"] == 0
    if kind != nulls.ERRS_ALIKE:  # whose pattern is in the readings, and is called so
        assert tally[f"{kind}: claimed"] <= stats.binom.ppf(0.95, 8, 0.05)


def leaning_to_yes(body):
    return {"value": world.entity_of(body) in [name for n, name in enumerate(NAMES) if n % 10 < 8]}


@pytest.mark.parametrize(
    ("said_of_the_rest", "grade"),
    [([""] * 60, "estimated"), (["no"] * 12 + [""] * 48, "estimated"), (["no"] * 60, "artefact")],
)
def test_silence_cannot_check_a_share(serve, said_of_the_rest, grade):
    source = pd.DataFrame({"entity": NAMES, "red": ["yes"] * 40 + said_of_the_rest})
    source.to_csv("source.csv", index=False)
    options = {"entities": NAMES, "properties": TRAITS, **serve(leaning_to_yes).options}
    run = armchair.test("Most are red", outcome="red", share=0.5, check="source.csv", **options)
    finding = run.finding("h1")
    assert finding.grade == grade
    assert ("silent on" in " ".join(finding.notes)) == (grade == "estimated")


@pytest.mark.parametrize("test", [{"exposure": "red", "outcome": "tame"}, {"traits": [*TRAITS]}])
def test_a_source_that_hardly_says_no_checks_no_other_kind(serve, test):
    names = world.beast_names("many", 400)
    said = ["yes" if n % 10 < 8 else "no" if n < 90 else "" for n in range(400)]
    pd.DataFrame({"entity": names} | dict.fromkeys(TRAITS, said)).to_csv("s.csv", index=False)
    having = {name for name, answer in zip(names, said, strict=True) if answer == "yes"}
    endpoint = serve(lambda body: {"value": world.entity_of(body) in having})
    options = {"entities": names, "properties": TRAITS, "check_limit": 200, **endpoint.options}
    finding = armchair.test("They go together", check="s.csv", **test, **options).finding("h1")
    assert finding.grade == "estimated" and "could not disagree" in " ".join(finding.notes)


@given(st.integers(0, 10_000), st.integers(12, 60), st.booleans())
def test_a_test_counts_in_the_budget_only_if_its_interval_excludes_nothing(seed, n, binary):
    rng = np.random.default_rng(seed)
    x = np.arange(n) % 2 if binary else rng.normal(size=n)
    y = np.where(np.arange(n) < 8, np.arange(n) % 2, rng.random(n) < 0.35 + 0.3 * (x > 0))
    kind = "binary" if binary else "number"
    result = associate(Frame(Column("x", kind, list(x)), Column("y", "binary", list(y))), 1)
    test = records.Test(
        id="t", hypothesis_id="h", part="confirmation", cell_ids=[], entities=n, result=result
    )
    dossier = Dossier(
        Hypothesis(id="h", claim="", population_id="p"),
        Design(id="h", exposure_id="x", outcome_id="y", direction=1),
        Registration(id="h", method="", direction=1, levels=(None, None), entity_ids=[]),
        [test],
        [],
        [],
        None,
    )
    assert dossier.p_values[0] >= result.p
    assert (dossier.p_values[0] <= 0.05) == (result.p <= 0.05 and result.interval[0] > 0)


def test_thirty_rows_get_no_grade_that_their_interval_denies():
    x, noise = np.random.default_rng(0).normal(size=(2, 30))
    data = pd.DataFrame({"entity": NAMES[:30], "x": x, "y": 0.8 * x + noise})
    run = armchair.test("x", data=data, exposure="x", outcome="y", direction="positive")
    finding = run.finding("h1")
    assert finding.tests[-1].result.p < 0.05 and finding.interval[0] < 0
    assert finding.grade == "not_found" and "too few to tell" in finding.summary


def test_an_undecided_correction_is_not_the_interval_of_an_estimated_finding(serve):
    study = Study(r=0.45)
    run = study.test(serve(study.script), check=study.table(rows=slice(0, 28)))
    finding = run.finding("h1")
    assert (finding.grade, "it is undecided" in finding.summary) == ("estimated", True)
    assert finding.interval[0] > 0


@given(st.lists(st.floats(-0.7, 0.7), min_size=2, max_size=2))
def test_an_adjustment_can_only_take_away(effects):
    blank = {"method": "", "n": 50, "direction": 1, "contrast": None}
    ways = [
        Association(effect=r, interval=(r - 0.2, r + 0.2), p=0.5 - r / 2, **blank) for r in effects
    ]
    place, (low, high), p = weakest(ways)
    assert low <= effects[place] <= high and p >= ways[0].p
    assert low <= 0 or all(way.interval[0] > 0 for way in ways)
    assert high >= 0 or all(way.interval[1] < 0 for way in ways)


def test_a_covariate_that_a_planner_chose_makes_no_finding(serve):
    rng = np.random.default_rng(0)
    horns, tusks = rng.normal(size=(2, 300))
    columns = {"horns": horns, "tusks": tusks, "points": horns + tusks + rng.normal(0, 0.3, 300)}
    plan = {
        "claim": "Horns replace tusks",
        "exposure": {"name": "horns"},
        "outcome": {"name": "tusks"},
        "covariates": [{"name": "points"}],
        "direction": "negative",
    }
    endpoint = serve(lambda b: {"plans": [plan]} if purpose_of(b) == "plans" else world.script(b))
    options = {"data": pd.DataFrame({"entity": world.beast_names(1, 300)} | columns)}
    options |= endpoint.options
    proposed = armchair.run("Why have beasts points?", outcome="points", hypotheses=2, **options)
    proposed.steer("follow", "h1")
    armchair.resume(proposed.path)
    finding = proposed.finding("h3")
    assert finding.grade == "not_found" and "with or without allowing for points" in finding.claim
    assert finding.tests[0].result.ways[1] < -0.7
    assert armchair.test(plan=plan, **options).finding("h1").grade == "observed"


def test_slow_workers_test_each_pair_once(serve):
    rng = np.random.default_rng(0)
    era = rng.normal(size=200)
    data = pd.DataFrame({name: era + rng.normal(size=200) for name in ("horns", "tusks", "paws")})

    def script(body):
        time.sleep(0.05)
        return world.script(body)

    run = armchair.run(
        "What patterns are there among beasts?",
        data=data.assign(id=range(200)),
        hypotheses=36,
        **serve(script).options,
    )
    found = [f for f in run.ranked() if f.kind == "association" and f.exposure]
    pairs = Counter(frozenset((f.exposure.name, f.outcome.name)) for f in found)
    assert list(pairs.values()) == [1, 1, 1]


def test_a_number_that_agrees_with_its_own_opposite_is_only_a_lead(serve):
    study = Study(r=0.7)

    def script(body):
        if "a small one" in prompt_of(body):
            return {"value": bool(study.believed["size"][world.entity_of(body)] > 100)}
        return {"value": False} if " / " in prompt_of(body) else study.script(body)

    size, speed = ({"name": n, "kind": "number", "question": q} for n, (q, _) in PROPERTIES.items())
    plan = {"claim": "Big is fast", "exposure": size | {"opposite": "Is this a small one?"}}
    options = {"entities": study.names, **serve(script).options}
    finding = armchair.test(plan=plan | {"outcome": speed}, **options).finding("h1")
    assert finding.grade == "lead" and "too little to be believed" in finding.summary


@pytest.mark.parametrize(
    ("module", "name", "grade"),
    [
        (thirds, "run_test", "unmeasurable"),
        (ArtefactCheck, "check", "lead"),
        (SourceCheck, "check", "observed"),
        (score, "interest", "observed"),
        (follow_up, "openings_from", "observed"),
        (grading, "_tested", "unmeasurable"),
    ],
)
def test_a_run_survives_a_fault_in_one_hypothesis(serve, monkeypatch, module, name, grade):
    works = getattr(module, name)

    def faulty(*arguments):
        if "h1" in [
            each if isinstance(each, str) else getattr(each, "id", "") for each in arguments
        ]:
            raise ValueError("a private word")
        return works(*arguments)

    monkeypatch.setattr(module, name, faulty)
    run = explore_a_table(serve)
    first = run.finding("h1")
    assert first.grade == grade and "ValueError in " in first.summary
    assert "private" not in first.summary
    assert run.status.state == "finished" and run.finding("h2").grade == "observed"
    assert armchair.resume(run.path).status.state == "finished"


def test_a_run_survives_a_fault_in_planning(serve, monkeypatch):
    monkeypatch.setattr(Pursuit, "_plan", lambda *_: 1 / 0)
    run = explore_a_table(serve)
    run.steer("follow", "h1")
    (command,) = armchair.resume(run.path).status.commands
    assert command.state == "failed" and "ZeroDivisionError in " in command.response


def explore_a_table(serve):
    rng = np.random.default_rng(0)
    era = rng.normal(size=100)
    data = pd.DataFrame(
        {name: era + rng.normal(0, 0.7, 100) for name in ("horns", "tusks", "paws")}
    )
    endpoint = serve(lambda b: Text("No.") if purpose_of(b) == "facts" else world.script(b))
    question = "What patterns are there among beasts?"
    return armchair.run(question, data=data.assign(entity=NAMES), hypotheses=2, **endpoint.options)
