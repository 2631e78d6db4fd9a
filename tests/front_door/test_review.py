"""Corrections, exports and the notebook."""

import json
import runpy
import subprocess
import sys
from pathlib import Path

import duckdb
import nbformat
import numpy as np
import pandas as pd
import pytest
from nbclient import NotebookClient

import armchair
from armchair.access import ask
from armchair.memory.folder import RunFolder
from armchair.memory.records import Contrast, InputError
from armchair.report.contrast import in_own_units
from armchair.review import checking
from armchair.tools.text.figures import with_unit
from support import reviewing
from support.endpoint import prompt_of
from support.studies import PROPERTIES, Study

ROOT = Path(__file__).parents[2]


@pytest.fixture
def study():
    return Study(r=0.7)


def test_a_correction_revises_the_test_lasts_through_a_resume_and_can_be_undone(serve, study, cli):
    run = study.test(serve(study.script))
    before = run.finding("h1")
    row = max((r for r in before.rows if r.part == "confirmation"), key=lambda r: r.exposure.value)
    with pytest.raises(InputError, match="at most 1000"):
        run.correct(row.entity, "speed", 5000, "typo")
    with pytest.raises(InputError, match="reason"):
        run.correct(row.entity, "speed", 1, " ")
    assert (
        "h1: estimated"
        in cli("correct", "run", row.entity.lower(), "Speed", 1, "--reason", "I timed it")[1]
    )

    after = armchair.resume("run").finding("h1")
    assert after.effect < before.effect
    assert after.tests[:2] == before.tests
    assert after.share_checked == 0
    assert after.notes == [f"Revised: r was {before.effect:.2f} before cells were corrected."]
    assert run.tables["entities"].set_index("entity").speed[row.entity] == 1

    (change,) = run.undo(row.entity, "speed")
    assert change.after.effect == before.effect
    assert run.tables["entities"].set_index("entity").speed[row.entity] == row.outcome.value
    with pytest.raises(InputError, match="no correction"):
        run.undo(row.entity, "speed")


def test_a_picked_cell_is_no_random_check_but_can_overrule_a_source(serve, study):
    run = study.test(serve(study.script), check=study.table())
    before = run.finding("h1")
    unchecked, checked = (
        next(r for r in before.rows if r.part == "confirmation" and all(r.checks) == wanted)
        for wanted in (False, True)
    )
    run.correct(unchecked.entity, "size", 999, "picked")
    assert run.finding("h1").groundings == before.groundings
    run.correct(checked.entity, "size", 999, "the source is wrong")
    first, revised = run.finding("h1").groundings
    assert (revised.checked, revised.effect != first.effect) == (first.checked, True)


def test_an_export_stands_alone_and_reproduces_its_statistics(serve, study, cli):
    hostile = "=HYPERLINK(1)<script>alert(1)</script>"
    study.names[0] = hostile
    study.truth.index = study.believed.index = study.names
    run = study.test(serve(study.script), check=study.table())
    run.correct(run.finding("h1").rows[1].entity, "size", 120, "@reason")
    assert cli("export", "run", "-o", "out")[0] == 0
    assert "--overwrite" in cli("export", "run", "-o", "out")[2]
    assert cli("export", "run", "-o", "out", "--overwrite")[0] == 0

    report = Path("out/index.html").read_text(encoding="utf-8")
    assert "&lt;script&gt;" in report
    assert not any(text in report for text in ("<script", "<link", "src="))
    assert json.loads(Path("out/findings.json").read_text())[0]["grade"] == "checked"
    assert pd.read_csv("out/findings.csv").effect[0] == pytest.approx(run.finding("h1").effect)
    assert pd.read_csv("out/tables/p1-entities.csv").entity[0] == f"'{hostile}"
    assert duckdb.read_parquet("out/tables/p1-entities.parquet").fetchall()[0][0] == hostile
    assert set(pd.read_csv("out/tables/p1-entities.cells.csv").state) == {
        "estimated",
        "checked",
        "corrected",
    }
    assert "estimates" in pd.read_csv("out/codebook.csv")["values"][0]

    done = subprocess.run(
        [sys.executable, "out/reproduce.py"], capture_output=True, text=True, check=True
    )
    lines = [line.split() for line in done.stdout.splitlines() if line.startswith("h1")]
    assert [line[1] for line in lines] == ["exploration", "confirmation", "checked"]
    assert all(f"{line[4]})" == line[6] and f"{line[9]})" == line[11] for line in lines)


def test_the_example_notebook_runs_and_shows_a_plot():
    notebook = nbformat.read(ROOT / "docs" / "tour.ipynb", as_version=4)
    NotebookClient(notebook, timeout=300, resources={"metadata": {"path": ROOT / "docs"}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert any(
        "svg class=&#34;plot" in output.get("data", {}).get("text/html", "") for output in outputs
    )


def test_corrections_can_lower_a_grade_but_never_earn_one(serve):
    study = Study(r=0)
    believed = study.believed
    parts = {
        r.entity: r.part
        for r in Study(r=0.9).test(serve(Study(r=0.9).script), run="parts").finding("h1").rows
    }
    explorers = [name for name, part in parts.items() if part == "exploration"]
    believed.loc[explorers, "speed"] = believed.loc[explorers, "size"]
    run = study.test(serve(study.script))
    rows = (row for row in run.finding("h1").rows if row.part == "confirmation")
    confirmers = [row.entity for row in sorted(rows, key=lambda row: row.exposure.value)]
    for name, speed in [*((n, 1) for n in confirmers[:12]), *((n, 999) for n in confirmers[-12:])]:
        run.correct(name, "speed", speed, "it must be so")
    finding = run.finding("h1")
    assert finding.tests[-1].result.p < 0.01
    assert finding.grade == "not_found"


def test_a_checked_cell_can_be_corrected_to_unknown(serve, study):
    run = study.test(serve(study.script), check=study.table())
    row = next(row for row in run.finding("h1").rows if all(row.checks))
    run.correct(row.entity, "size", "unknown", "a namesake")
    assert [each.checked for each in run.finding("h1").groundings] == [60, 59]


@pytest.mark.parametrize(
    ("exposure", "outcome", "options"),
    [
        ("flies", "sings", {}),
        ("flies", "nests", {"direction": "positive"}),
        ("flies", "sings", {"covariates": ["home", "size"]}),
        ("home", "size", {}),
        ("sings", "home", {"subgroup": "size>-1"}),
    ],
)
def test_every_p_is_reproduced_or_the_script_fails(serve, capsys, exposure, outcome, options):
    rng = np.random.default_rng(0)
    size = rng.normal(size=150)
    flies, sings = (size + rng.normal(size=150) > 0 for _ in range(2))
    home = np.array(["sea", "-air", "land"])[np.digitize(size + rng.normal(size=150), [-0.5, 0.5])]
    columns = {
        "size": size,
        "flies": flies,
        "nests": flies ^ (size > 1.5),
        "sings": sings,
        "home": home,
    }
    data = pd.DataFrame({"entity": Study(r=0).names, **columns})
    run = armchair.test(
        "They go together",
        data=data,
        exposure=exposure,
        outcome=outcome,
        **options,
        **serve().options,
    )
    folder = run.export().parent
    with pytest.raises(SystemExit, match=r"^0$"):
        runpy.run_path(folder / "reproduce.py", run_name="__main__")
    assert f"p = {run.finding('h1').tests[-1].result.p:.2g} " in capsys.readouterr().out

    tests = json.loads((folder / "statistics.json").read_text())
    tests[-1]["p"] *= 1.01
    (folder / "statistics.json").write_text(json.dumps(tests))
    with pytest.raises(SystemExit, match="differ"):
        runpy.run_path(folder / "reproduce.py", run_name="__main__")


def test_a_report_holds_the_review_and_says_that_its_run_was_stopped(seeded):
    run = seeded(reviewing.adjusted)
    reviewing.rewrite_estimates("fast")
    row = run.finding("h1").rows[0]
    run.correct(row.entity, "people", 5, "From the census")
    run.steer("note", "h1", "Ask the vet")
    with duckdb.connect("run/run.duckdb") as db:
        db.execute("UPDATE run SET state = 'stopped', reason = 'Stopped by you.'")
    report = run.export("out").read_text(encoding="utf-8")
    for text in ("became 5", "From the census", "Ask the vet", "stopped before its end"):
        assert text in report
    assert "Ask the vet" in Path("out/findings.md").read_text(encoding="utf-8")
    was = row.exposure.value
    corrections = pd.read_csv("out/corrections.csv").to_numpy().tolist()
    assert corrections == [[row.entity, "people", was, 5, "From the census"]]
    table = pd.read_csv("out/tables/p1-entities.csv").dropna()
    assert set(zip(table.fast, table.fast_tested, strict=True)) == {(1, 0.8125), (0, 0.1875)}


def test_the_report_of_a_table_shows_it(serve, study):
    made = armchair.table(PROPERTIES, entities=study.names[:3], **serve(study.script).options)
    report = made.run.export().read_text(encoding="utf-8")
    for text in ("How big is it?", study.names[2], f"~{made.frame.speed[2]}", "3 estimated"):
        assert text in report


def test_exceptions_follow_a_correction(seeded):
    run = seeded(reviewing.plain)
    tested = [row for row in run.finding("h1").rows if row.part == "confirmation"]
    largest = max(tested, key=lambda row: row.exposure.value).entity
    run.correct(largest, "speed", 1, "It cannot move")
    assert f"but not {largest}" in run.finding("h1").examples
    run.undo(largest, "speed")
    assert largest not in run.finding("h1").examples.partition("but not")[2]


def test_a_withdrawn_check_stops_counting_until_that_is_undone(seeded):
    run = seeded(reviewing.sourced)
    before = run.finding("h1")
    name = next(row.entity for row in before.rows if all(row.checks))
    run.correct(name, "size", "unknown", "a namesake")
    after = run.finding("h1")
    assert (before.grade, after.grade, after.share_checked) == ("checked", "estimated", 0)
    assert next(row.checks[0] for row in after.rows if row.entity == name) is None
    run.undo(name, "size")
    assert (run.finding("h1").grade, run.finding("h1").effect) == ("checked", before.effect)


def test_a_correction_under_a_later_check_can_be_undone(seeded):
    run = seeded(reviewing.plain)
    folder, before = RunFolder(run.path), run.finding("h1")
    ask(folder, checking.start_checking, "h1")
    queue = ask(folder, checking.queue, "h1")
    who, prop = queue.entity, queue.prop
    run.correct(who.name, prop.name, 999, "A slip")
    ask(folder, checking.check, "h1", who.id, prop.id, "101")
    assert run.finding("h1").effect != before.effect
    run.undo(who.name, prop.name)
    assert run.finding("h1").effect == before.effect
    assert run.tables["entities"].set_index("entity")[prop.name][who.name] == 101
    with pytest.raises(InputError, match="no correction"):
        run.undo(who.name, prop.name)


@pytest.mark.parametrize(
    ("difference", "interval", "said"),
    [
        (-0.05, (-0.12, 0.01), "5 percentage points lower (anywhere from 12 lower to 1 higher)"),
        (0.05, (-0.01, 0.12), "5 percentage points higher (anywhere from 1 lower to 12 higher)"),
        (-0.05, (-0.12, -0.01), "5 percentage points lower (1 to 12)"),
        (0.05, (0.01, 0.12), "5 percentage points higher (1 to 12)"),
    ],
)
def test_a_difference_says_which_way_each_end_lies(seeded, difference, interval, said):
    finding = seeded(reviewing.adjusted).finding("h1")
    result = finding.tests[-1].result
    contrast = Contrast(
        measure="share", difference=difference, interval=interval, split=5, sizes=(9, 9)
    )
    sentence = in_own_units(finding, result.but(contrast=contrast), curved=False)
    assert said in sentence
    assert ("less sure than in the test" in sentence) == ("anywhere" in said)


@pytest.mark.parametrize(
    ("number", "unit", "text"),
    [("1", "years", "1 year"), ("1.5", "years", "1.5 years"), ("1", "species", "1 species")],
)
def test_one_of_a_unit_is_singular(number, unit, text):
    assert with_unit(number, unit) == text


def test_a_run_with_no_source_ends_with_the_command_that_checks_it(seeded, cli):
    seeded(reviewing.plain)
    last = cli("findings", "run")[1].splitlines()[-1]
    assert last.endswith("Wikimedia): armchair resume run --check wikidata --check wikipedia")
    Path("run").rename("unchecked")
    seeded(reviewing.sourced)
    assert "--check" not in cli("findings", "run")[1]


@pytest.mark.parametrize(("read", "offered"), [("wikipedia", "wikidata"), ("/texts", "TABLE")])
def test_what_was_read_is_not_offered_as_a_check(seeded, cli, read, offered):
    seeded(reviewing.plain)
    with duckdb.connect("run/run.duckdb") as db:
        change = json.dumps({"read": read})
        db.execute("UPDATE run SET settings = json_merge_patch(settings, ?)", [change])
    assert cli("findings", "run")[1].endswith(f": armchair resume run --check {offered}\n")


def test_a_passage_that_a_source_could_not_read_is_offered_to_a_person(serve):
    study = Study(r=0.9, n=60)
    Path("notes").mkdir()
    for name in study.names:
        Path("notes", f"{name}.txt").write_text(f"{name} is big: its size is 77, and speed 88.")

    def script(body):
        return {"value": None} if "its size is" in prompt_of(body) else study.script(body)

    run = study.test(serve(script), check="notes")
    queue = ask(RunFolder(run.path), checking.queue, "h1")
    (passage,) = queue.passages
    assert passage.quote.startswith(f"{queue.entity.name} is big")
