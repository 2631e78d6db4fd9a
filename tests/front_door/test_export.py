"""What an export may hold, and what it leaves behind."""

import asyncio
import json
import re
import signal
import subprocess
import sys
from pathlib import Path

import duckdb
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import armchair
from armchair.access import serving
from armchair.memory.folder import RunFolder
from armchair.memory.records import Cell, Challenge, Entity, RunInfo
from armchair.memory.store import Store
from armchair.tools.sheets.writing import _inert, inert_in_sql
from support import reviewing
from support.endpoint import prompt_of, purpose_of
from support.studies import PROPERTIES, Study

ASKED = {
    "nights": ["Did this worker work nights?", "yes/no"],
    "left": ["Did this worker leave?", "yes/no"],
}


def everything_in(folder):
    """The names and text of its files. Parquet is compressed, so it is read as a table."""
    return "\n".join(
        f"{path.relative_to(folder)}\n"
        + (
            str(duckdb.read_parquet(str(path)).fetchall())
            if path.suffix == ".parquet"
            else path.read_text(encoding="utf-8")
        )
        for path in Path(folder).rglob("*")
        if path.is_file()
    )


def reader(body):
    prompt = prompt_of(body)
    topic = "nights" if ASKED["nights"][0] in prompt else "leave"
    if said := re.search(rf"I (did|did not) (?:work )?{topic}, as 555-01\d\d knows\.", prompt):
        return {"quote": said[0], "value": said[1] == "did"}
    if purpose_of(body) == "scope":
        return {"plural": "workers", "singular": "worker", "realm": "people"}
    return {"quote": "", "value": None} if "555-01" in prompt else {"value": False}


@pytest.fixture
def interviews(serve):
    """Two wards use the same file names. One in ten says nothing of nights."""
    for n in range(80):
        path = Path("Oak Clinic", ("Elm Ward", "Ash Ward")[n % 2], f"P{n // 2}.txt")
        path.parent.mkdir(parents=True, exist_ok=True)
        did, phone = "did" if n % 3 else "did not", f"555-01{n:02}"
        nights = f"I {did} work nights, as {phone} knows." if n % 10 else ""
        aside = f"My diagnosis was gout{', alas' * (n % 7)}."
        text = f"{aside} {nights} I {did} leave, as {phone} knows."
        path.write_text(f"# Interview\n{text}")
    return armchair.test(
        "Night workers leave",
        sample_from="Oak Clinic",
        read="Oak Clinic",
        check="Oak Clinic",
        properties=ASKED,
        exposure="nights",
        outcome="left",
        run="run",
        **serve(reader).options,
    )


def test_private_documents_are_quoted_only_if_asked_and_their_folders_never_named(
    interviews, cli, tmp_path
):
    with Store(interviews.path / "run.duckdb") as store:
        (first, *_), clinic = store.all(Entity), tmp_path / "Oak Clinic"
        text = f"Not checked. {clinic / first.item} is locked. None for: {first.label}."
        store.add(Challenge(id="c", hypothesis_id="h1", kind="sources", passed=None, text=text))
        store.update(store.get(RunInfo, "run"), state="stopped", reason=f"{clinic} has gone.")
        for cell in store.all(Cell, state="not_stated"):
            store.put(cell.but(quote="My diagnosis"))
    interviews.steer("accept", "h1")
    finding = interviews.finding("h1")
    assert finding.n > 30
    interviews.correct(first.id, finding.outcome.id, "unknown", "Misheard")
    interviews.export("plain")
    assert cli("export", "run", "-o", "quoted", "--quotes")[0] == 0

    plain, quoted = everything_in("plain"), everything_in("quoted")
    assert "is locked" in plain
    assert [word for word in ("555-01", "gout", "diagnosis") if word in plain] == []
    for text in (plain, quoted):
        assert [word for word in ("Clinic", "Ward", tmp_path.name) if word in text] == []
    cells = pd.read_csv(next(Path("quoted/tables").glob("*.cells.csv")))
    assert cells[cells.state == "estimated"].quote.str.contains("555-01").all()
    assert cells[cells.state == "not_stated"].quote.isna().tolist() == [True] * 8
    assert cells.stated.str.contains("555-01").any()
    assert cells.entity.nunique() == 80


def test_a_public_source_keeps_its_quote_and_credit(seeded):
    run = seeded(reviewing.adjusted)
    source = {"quote": "It runs.", "address": "https://example.org/a/b", "credit": "A Bestiary"}
    reviewing.rewrite_estimates("fast", **source)
    cells = duckdb.read_parquet(str(run.export().parent / "tables/p1-entities.cells.parquet"))
    kept = cells.filter("\"column\" = 'fast'").select(*source).distinct().fetchall()
    assert kept == [tuple(source.values())]


def test_a_table_gives_no_untested_column_or_path_and_a_note_stays_as_typed(serve, tmp_path):
    study, note = Study(r=0.7, n=60), "see /srv/shared/speeds.pdf and/or C:\\old\\speeds"
    Path("my files").mkdir()
    sheet = study.truth[["size"]].assign(salary=range(7_654_321, 7_654_381))
    sheet.rename_axis("entity").to_csv("my files/data.csv")
    run = armchair.test(
        "Bigger ones are faster",
        data="my files/data.csv",
        properties={"speed": PROPERTIES["speed"]},
        exposure="size",
        outcome="speed",
        check=study.table("my files/truth.csv"),
        run="run",
        **serve(study.script).options,
    )
    run.correct(study.names[0], "speed", 5, note)
    run.steer("note", "h1", note)
    run.export("out")
    columns = pd.read_csv("out/tables/p1-entities.csv").columns
    assert [name for name in columns if "_" not in name] == ["entity", "part", "speed", "size"]
    assert pd.read_csv("out/corrections.csv").reason[0] == note
    assert pd.read_csv("out/notes.csv").text[0] == note
    assert pd.read_csv("out/tables/p1-entities.cells.csv").quote.isna().all()
    everything = everything_in("out")
    assert "truth.csv, line" in everything
    for private in ("salary", "7654321", "my files", tmp_path.name):
        assert private not in everything


def test_a_killed_export_leaves_nothing_behind(seeded, tmp_path_factory, monkeypatch):
    seeded(reviewing.plain)
    monkeypatch.setenv("TMPDIR", str(tmp_path_factory.mktemp("scratch")))
    before = sorted(Path().rglob("*"))
    script = (
        "import os, armchair, armchair.export;"
        "armchair.export.render = lambda *_, **__: os.kill(os.getpid(), 9);"
        "armchair.open('run').export()"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == -signal.SIGKILL
    assert sorted(Path().rglob("*")) == before


def test_reading_and_exporting_a_run_do_not_wait_for_scipy(seeded):
    seeded(reviewing.sourced)
    script = "import sys, armchair; armchair.open('run').export(); sys.exit('scipy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


@pytest.mark.parametrize(
    ("modules", "library"),
    [("armchair.tables, armchair.studies", "sklearn"), ("armchair.results", "jinja2")],
)
def test_a_command_starts_without_a_library_that_it_may_never_use(modules, library):
    script = f"import sys, {modules}; sys.exit({library!r} in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


async def test_a_live_run_is_exported_as_a_stored_one_is(seeded):
    run = await asyncio.to_thread(seeded, reviewing.sourced)
    run.export("stored")
    with (folder := RunFolder(run.path)).own() as store:
        async with serving(folder, store):
            await asyncio.to_thread(run.export, "live")
    assert json.loads(Path("live/findings.json").read_text())[0]["grade"] == "checked"
    assert everything_in("live") == everything_in("stored")


@given(st.text("=@+-$%e1., a\t\r\n\u00a0", min_size=1, max_size=5))
def test_both_ways_of_writing_a_table_disarm_the_same_text(text):
    assert duckdb.execute(f"SELECT {inert_in_sql('$1')}", [text]).fetchall() == [(_inert(text),)]
