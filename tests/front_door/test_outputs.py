"""What a command may replace, and what an export may hold."""

import json
import shutil
from pathlib import Path

import duckdb
import pandas as pd
import pytest

import armchair
from armchair import export
from armchair.memory.records import InputError
from support import forest
from support.endpoint import Failure
from support.world import entity_of

COMPLETE = "entity,length\na,1\nbb,2\nccc,3\n"


@pytest.fixture
def endpoint(serve):
    return serve(lambda body: {"value": len(entity_of(body))})


@pytest.fixture
def table(endpoint):
    Path("names.txt").write_text("a\nbb\nccc\n")
    Path("ask.json").write_text(json.dumps({"length": ["How long is its name?", "0-100"]}))
    usual = {"entities": "names.txt", "output": "out.csv"} | endpoint.options
    return lambda **options: armchair.table("ask.json", **usual | options)


def files(folder):
    return {str(path): path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


@pytest.mark.parametrize("name", ["out.csv", "out.cells.csv"])
@pytest.mark.parametrize("ours_at_first", [False, True])
def test_a_file_that_a_person_made_or_changed_is_kept(table, endpoint, name, ours_at_first):
    if ours_at_first:
        table()
    Path(name).write_text("mine")
    paid = len(endpoint.requests)
    with pytest.raises(InputError, match=rf"{name} .*--overwrite"):
        table(run="second")
    assert (Path(name).read_text(), len(endpoint.requests)) == ("mine", paid)
    assert not Path("second").exists()
    table(overwrite=True)
    assert Path("out.csv").read_text() == COMPLETE


@pytest.mark.parametrize("output", ["out.csv", "out.xlsx", "out.parquet", "out.json"])
def test_the_same_command_works_twice(table, output):
    assert table(output=output).files == table(output=output).files != []


def test_a_table_is_never_replaced_with_less(table, endpoint):
    table()
    for less in ({"call_limit": 2}, {"entities": ["a", "bb"]}):
        with pytest.raises(InputError, match="--overwrite"):
            table(**less)
    assert len(endpoint.requests) == 3
    endpoint.script = lambda body: Failure(400) if entity_of(body) == "ccc" else {"value": 9}
    assert table(concurrency=1).files == []
    assert Path("out.csv").read_text() == COMPLETE


def test_an_edit_made_during_the_run_is_kept_and_so_are_the_cells(table, endpoint):
    script = endpoint.script
    endpoint.script = lambda body: Path("out.csv").write_text("mine") and script(body)
    with pytest.raises(InputError, match="Every cell is kept in run"):
        table(run="run")
    armchair.resume("run", output="other.csv", **endpoint.options)
    assert [Path(name).read_text() for name in ("out.csv", "other.csv")] == ["mine", COMPLETE]
    assert len(endpoint.requests) == 3


def test_a_copy_of_a_run_leaves_the_originals_output_alone(table, endpoint, cli):
    table(run="run", call_limit=1)
    partial = Path("out.csv").read_text()
    shutil.copytree("run", "copy")
    flags = ["--call-limit", 9, *endpoint.flags]
    assert "--overwrite" in cli("resume", "copy", *flags)[2]
    assert cli("resume", "copy", "-o", "copy.csv", *flags)[0] == 0
    assert [Path(name).read_text() for name in ("out.csv", "copy.csv")] == [partial, COMPLETE]
    Path("run").rename("moved")
    assert cli("resume", "moved", *flags)[0] == 0
    assert Path("out.csv").read_text() == COMPLETE


@pytest.mark.parametrize("output", ["out.csv", "out.xlsx"])
def test_a_run_from_before_receipts_goes_on_with_the_flags_it_names(table, endpoint, output):
    table(run="run", call_limit=1, output=output)
    for receipt in Path().glob(".*.armchair"):
        receipt.unlink()
    Path("run/signatures").unlink()
    with duckdb.connect("run/run.duckdb") as db:
        db.execute("""UPDATE run SET arguments = json_merge_patch(arguments, '{"run": null}')""")
    with pytest.raises(InputError, match="neither read nor written"):
        armchair.resume("run", call_limit=9, **endpoint.options)
    with pytest.raises(InputError, match="--overwrite"):
        table(run="run", output=output)
    table(run="run", output=output, overwrite=True)
    assert len(endpoint.requests) == 3
    assert pd.read_csv("out.cells.csv").value.tolist() == [1, 2, 3]


def test_predictions_replace_only_predictions(serve):
    endpoint = serve(forest.script)
    run = forest.grown(endpoint)
    names = next(iter(run.tables.values())).entity[:2].tolist()
    Path("out.csv").write_text("mine")
    with pytest.raises(InputError, match="--overwrite"):
        armchair.predict(run, names, output="out.csv")
    armchair.predict(run, names, output="out.csv", overwrite=True)
    armchair.predict(run, names, output="out.csv")
    with pytest.raises(InputError, match="more rows"):
        armchair.predict(run, names[:1], output="out.csv")


def test_an_export_replaces_only_the_last_one_and_only_when_it_is_whole(table, monkeypatch):
    first = table().run
    first.export("report")
    Path("report/tables/p3_notes.csv").write_text("mine")
    before = files("report")
    with monkeypatch.context() as patch:
        patch.setattr(export, "write_table", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            first.export("report", overwrite=True)
    assert files("report") == before

    with duckdb.connect(first.path / "run.duckdb") as db:
        db.execute("UPDATE populations SET name = 'words'")
    Path("report/tables/p1-entities.csv").write_text("edited")
    first.export("report", overwrite=True)
    left = {path.name for path in Path("report/tables").iterdir() if "words" not in path.name}
    assert left == {"p3_notes.csv", "p1-entities.csv"}

    Path("site").mkdir()
    Path("site/index.html").write_text("mine")
    with pytest.raises(InputError, match="not from an export"):
        first.export("site", overwrite=True)
    assert files("site") == {"site/index.html": b"mine"}
