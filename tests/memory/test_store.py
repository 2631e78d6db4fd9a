import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from armchair.memory import migrations
from armchair.memory.records import Cell, Entity, InputError, Population, Property, Variable
from armchair.memory.store import Store, StoreBusy

POPULATION = Population(id="p", name='cats"; DROP TABLE cells; --')
WEIGHT = Property.define("p", name="weight'); --", kind="number", question="How heavy?")
TOM = Entity(id="e", population_id="p", name="Tom 'O\"Malley\x00", part="exploration")


def cell(id, value, origin="model"):
    return Cell(
        id=id, entity_id="e", property_id=WEIGHT.id, state="estimated", value=value, origin=origin
    )


@pytest.fixture
def store(tmp_path):
    with Store(tmp_path / "run.duckdb") as store:
        store.add(POPULATION, WEIGHT, TOM)
        yield store


def test_hostile_text_stays_text_in_records_and_views(store):
    store.add(cell("a", 0.1 + 0.2))
    assert store.all(Entity) == [TOM]
    assert store.get(Property, WEIGHT.id) == WEIGHT
    assert store.wide_table(POPULATION) == [
        {"entity": TOM.name, "part": "exploration", "weight": 0.1 + 0.2}
    ]


def test_a_record_is_written_once(store):
    store.add(cell("a", 1), cell("a", 2))
    store.add(cell("a", 3))
    assert [each.value for each in store.all(Cell)] == [1]


def test_the_users_value_beats_a_later_estimate_and_both_are_kept(store):
    store.add(cell("a", 1), cell("b", 2, "table"), cell("c", 3))
    assert store.cells(WEIGHT, [TOM])["e"].value == 2
    assert len(store.all(Cell)) == 3


def test_a_failed_transaction_writes_nothing(store):
    with pytest.raises(KeyError), store.transaction():
        store.add(cell("a", 1))
        raise KeyError
    assert store.all(Cell) == []


def test_an_older_file_is_migrated_whole_but_not_by_a_reader(tmp_path, monkeypatch):
    with Store(tmp_path / "old.duckdb") as old:
        old.add(TOM)
    monkeypatch.setattr(
        migrations, "MIGRATIONS", [*migrations.MIGRATIONS, "CREATE TABLE later (x INT)"]
    )
    with Store(tmp_path / "old.duckdb", read_only=True) as reader:
        assert reader.outdated
    with Store(tmp_path / "old.duckdb") as new:
        assert new.all(Entity) == [TOM]
        assert new.rows("SELECT count(*) FROM later") == [(0,)]


def test_another_program_can_open_what_a_kill_leaves(store, tmp_path):
    for path in list(tmp_path.glob("run.duckdb*")):
        shutil.copy(path, path.with_name(f"killed-{path.name}"))
    no_downloads = {"autoinstall_extension_repository": str(tmp_path)}
    with duckdb.connect("killed-run.duckdb", read_only=True, config=no_downloads) as db:
        assert db.sql("SELECT id FROM populations").fetchall() == [("p",)]


def test_a_newer_file_is_refused_unchanged(tmp_path):
    path = tmp_path / "new.duckdb"
    with duckdb.connect(path) as db:
        db.execute("CREATE TABLE format AS SELECT 99 AS version")
    before = path.read_bytes()
    with pytest.raises(InputError, match="format version 99"):
        Store(path)
    assert path.read_bytes() == before


_FACTS = st.builds(
    Variable,
    id=st.sampled_from("abcde"),
    population_id=st.sampled_from(["p1", "p2"]),
    name=st.sampled_from("xyz"),
    yes_no=st.booleans(),
)
_WRITES = st.tuples(st.sampled_from(["add", "put", "update", "fail"]), st.lists(_FACTS, min_size=1))


@settings(max_examples=15)
@given(st.lists(_WRITES, max_size=8))
def test_what_an_owner_holds_in_memory_is_what_the_file_holds(writes):
    with TemporaryDirectory() as folder, Store(Path(folder, "run.duckdb"), owner=True) as store:
        for how, facts in writes:
            store.count(Variable)
            if how == "add":
                store.add(*facts)
            elif how == "put":
                store.put(facts[0])
            elif how == "update":
                store.update(facts[0], name=facts[-1].name)
            else:
                with pytest.raises(KeyError), store.transaction():
                    store.add(*facts)
                    raise KeyError
        held = (
            store.all(Variable),
            store.top(Variable, "name", 2),
            store.fields(Variable, "id", name=["x", "y"]),
        )
        store.owned = False
        assert held == (
            store.all(Variable),
            store.top(Variable, "name", 2),
            store.fields(Variable, "id", name=["x", "y"]),
        )


def test_a_file_that_windows_has_locked_is_busy_and_not_damaged(tmp_path, monkeypatch):
    def locked(*args, **kwargs):
        raise duckdb.IOException("Cannot open file: Zugriff verweigert. File is already open in x")

    monkeypatch.setattr(duckdb, "connect", locked)
    with pytest.raises(StoreBusy):
        Store(tmp_path / "run.duckdb")
