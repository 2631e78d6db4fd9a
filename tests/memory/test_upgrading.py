"""Runs that earlier releases stored."""

import json
import os
import shutil
from pathlib import Path

import duckdb
import pandas as pd
import pytest

import armchair
from armchair.agent.settings import Settings
from armchair.memory import migrations, records
from armchair.memory.records import InputError
from armchair.memory.store import Store
from armchair.review import upgrading
from armchair.tools.models.endpoints import resolve
from support import world

# Formats 1 to 3 are of the embedded model, on countries. Format 4 is of the scripted beasts, with
# a share, cells that were read, checks, a correction, a verdict and a note.
FINDINGS = {1: 3, 2: 8, 3: 8, 4: 3}


def older(version, folder="old"):
    Path(folder).mkdir()
    shutil.copy(Path(__file__).with_name(f"format-{version}.duckdb"), f"{folder}/run.duckdb")
    return Path(folder)


def sql(folder, statement, *values):
    with duckdb.connect(folder / "run.duckdb") as db:
        return db.execute(statement, values).fetchall()


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def as_if_made_by(endpoint, folder):
    """A run may not swap its model for another."""
    changes = json.dumps(endpoint.options)
    sql(
        folder,
        "UPDATE run SET model = 'scripted', settings = json_merge_patch(settings, ?)",
        changes,
    )


def about_countries(body):
    try:
        return world.script(body)
    except (AttributeError, IndexError, KeyError):
        return {"value": None}


def beasts_on_disk(folder):
    """The texts and the table that format 4 was made from."""
    beasts = {name: world.traits(name) for (name,) in sql(folder, "SELECT name FROM entities")}
    told = "{name} weighs {weight} kg. It lives {lifespan} years. It has {spots} spots."
    Path("texts").mkdir()
    for name, traits in beasts.items():
        Path("texts", f"{name}.txt").write_text(told.format(name=name, **traits))
    pd.DataFrame(beasts).T[["weight", "lifespan"]].rename_axis("entity").to_csv("truth.csv")
    paths = {"read": str(Path.cwd() / "texts"), "check": [str(Path.cwd() / "truth.csv")]}
    sql(folder, "UPDATE run SET settings = json_merge_patch(settings, ?)", json.dumps(paths))
    return paths


@pytest.mark.parametrize("version", FINDINGS)
def test_an_older_run_opens_whole_and_is_whole_once_upgraded(version):
    folder = older(version)
    kept = [
        f"FROM wide.{'beasts' if version == 4 else 'countries'}",
        "SELECT id, name, part FROM entities ORDER BY seq",
        "SELECT id, name, question, unit FROM properties ORDER BY seq",
        "SELECT id, entity_id, property_id, value, call_id FROM cells ORDER BY seq",
        "SELECT id, request, reply, cost FROM calls ORDER BY seq",
    ]
    before = [sql(folder, query) for query in kept]
    tested = sql(folder, "SELECT cell_ids::TEXT[] FROM tests ORDER BY seq")
    registered = sql(folder, "SELECT entity_ids::TEXT[] FROM registrations ORDER BY seq")
    assert sql(folder, "FROM format") == [(version,)]
    run = armchair.open(folder)
    assert len(run.ranked()) == FINDINGS[version]
    assert ("estimated", 0.2 if version == 4 else 0.9) in [
        (f.grade, round(f.effect, 1)) for f in run.ranked()
    ]
    assert run.call(run.finding("h1").rows[0].outcome.call_id).reply
    assert run.export().exists()
    run.steer("accept", "h1")
    assert sql(folder, "FROM format") == [(len(migrations.MIGRATIONS),)]
    assert [sql(folder, query) for query in kept] == before
    with Store(folder / "run.duckdb", read_only=True) as store:
        assert [(each.cell_ids,) for each in store.all(records.Test)] == tested
        assert [(each.entity_ids,) for each in store.all(records.Registration)] == registered


def test_quotes_checks_corrections_and_verdicts_outlast_an_upgrade():
    folder = older(4)
    kept = [
        "SELECT id, origin, state, quote, address, note FROM cells ORDER BY seq",
        "SELECT id, source, found FROM lookups ORDER BY seq",
        "SELECT id, checked, effect, p FROM groundings ORDER BY seq",
        "SELECT id, kind, verdict, n FROM findings ORDER BY id",
    ]
    before = [sql(folder, query) for query in kept]
    assert {"person", "source", "model"} <= {cell[1] for cell in before[0]}
    armchair.open(folder).steer("note", text="A note upgrades the file itself")
    assert [sql(folder, query) for query in kept] == before


@pytest.mark.parametrize("version", [2, 3, 4])
def test_findings_are_worded_again_and_keep_their_grades_and_dates(version):
    folder = older(version)
    before = sql(
        folder, "SELECT id, replace(grade, 'replicated', 'estimated'), changed FROM findings"
    )
    sql(folder, "UPDATE findings SET summary = 'stale', why = 'stale'")
    run = armchair.open(folder)
    read = run.ranked()
    run.steer("note", text="A note upgrades the file itself")
    assert sql(folder, "FROM format") == [(len(migrations.MIGRATIONS),)]
    assert run.ranked() == read
    assert sorted((f.id, f.grade, f.changed) for f in read) == sorted(before)
    assert not any("stale" in (f.summary, f.why) for f in read)


def test_an_upgrade_that_is_cut_off_changes_nothing(monkeypatch):
    folder = older(1)
    with monkeypatch.context() as patch:
        patch.setattr(upgrading, "publish", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            armchair.open(folder).steer("accept", "h1")
    assert sql(folder, "FROM format") == [(1,)]
    armchair.open(folder).steer("accept", "h1")
    assert [f.changed for f in armchair.open(folder).ranked()] == [0, 0, 0]
    assert not list(folder.glob("upgrading*"))


def test_a_run_that_an_earlier_release_left_half_upgraded_shows_its_findings():
    folder = older(1)
    sql(folder, "".join(migrations.MIGRATIONS[1:3]) + "UPDATE format SET version = 3")
    assert len(armchair.open(folder).ranked()) == 3


def test_reading_an_older_run_writes_nothing_in_its_folder(serve, cli):
    folder, endpoint = older(3), serve(about_countries)
    as_if_made_by(endpoint, folder)
    before = contents(folder)
    for command in (["status"], ["findings"], ["findings", "h1"], ["export", "-o", "out"]):
        assert cli(command[0], folder, *command[1:])[0] == 0
    new = armchair.run(
        "What of beasts?", from_run=folder, run="new", call_limit=1, **endpoint.options
    )
    assert {f.id for f in new.ranked()} >= {f"h{n}" for n in range(1, 9)}
    assert contents(folder) == before


@pytest.mark.parametrize("version", FINDINGS)
def test_an_older_run_resumes(serve, version):
    folder, endpoint = older(version), serve(about_countries)
    as_if_made_by(endpoint, folder)
    sources = beasts_on_disk(folder) if version == 4 else {}
    ((limit,),) = sql(folder, "SELECT settings.hypotheses::INT FROM run")
    before = {f.id: f.effect for f in armchair.open(folder).ranked()}
    run = armchair.resume(folder, hypotheses=limit + 1, **sources, **endpoint.options)
    assert run.status.state == "finished"
    after = {f.id: f.effect for f in run.ranked()}
    assert len(after) == FINDINGS[version] + 1
    assert before.items() <= after.items()


def test_a_hypothesis_that_was_queued_as_two_variables_keeps_them_and_its_direction():
    folder = older(3)
    ((ids,),) = sql(folder, "SELECT fact_ids FROM hypotheses WHERE id = 'h6' AND sign = -1")
    sql(folder, "UPDATE hypotheses SET state = 'queued' WHERE id = 'h6'")
    sql(folder, "DELETE FROM designs WHERE id = 'h6'")
    sql(folder, "UPDATE openings SET move = 'mined' WHERE state = 'open'")
    with Store(folder / "run.duckdb") as store:
        plan = store.get(records.Hypothesis, "h6").plan
        assert not store.count(records.Opening, state="open")  # nothing can take a mined pair
    assert ([side.variable_id for side in plan.columns], plan.direction) == (ids, "negative")


@pytest.mark.parametrize("planner", [None, "local", "ollama/other"])
def test_a_study_that_began_on_llama_cpp_stays_there(planner):
    folder = older(3)
    given = json.dumps({"planner_model": planner})
    sql(folder, "UPDATE run SET settings = json_merge_patch(settings, ?)", given)
    armchair.open(folder).steer("note", text="A note upgrades the file itself")
    ((recorded, stored),) = sql(folder, "SELECT model, settings FROM run")
    settings = Settings.build({}, json.loads(stored))
    assert resolve(settings.model).name == recorded
    assert settings.planner_model == (settings.model if planner == "local" else planner)


@pytest.mark.parametrize("kept", [0, 100, 20_000, 600_000, "scrambled"])
def test_a_damaged_store_is_named_plainly_and_left_as_it_is(kept):
    path = older(3) / "run.duckdb"
    if kept == "scrambled":
        whole = path.read_bytes()
        path.write_bytes(whole[:300_000] + bytes(400_000) + whole[700_000:])
    else:
        os.truncate(path, kept)
    before = path.read_bytes()
    for command in (lambda: armchair.open("old").export("out"), lambda: armchair.resume("old")):
        with pytest.raises(InputError, match="damaged or cut short"):
            command()
    assert path.read_bytes() == before


def test_a_new_run_replaces_no_file_of_the_users(serve):
    Path("owner.json").write_text("mine")
    with pytest.raises(InputError, match=r"would replace owner\.json"):
        armchair.run("What of beasts?", run=".", **serve().options)
    assert Path("owner.json").read_text() == "mine"
