"""--sample-from with --data."""

from pathlib import Path

import pandas as pd
import pytest

import armchair
from armchair.agent.subjects.joining import with_given_cells
from armchair.evals.scratch import ScratchStore
from armchair.memory.records import Entity, GivenRow, InputError
from armchair.tools.progress import Reporter
from support import world

LISTED = world.beast_names("listed", 120)
UNLISTED = world.beast_names("unlisted", 30)
NAMED = {"exposure": "weight", "outcome": "lifespan", "sample_from": "listed.txt"}


class Notes(Reporter):
    def __init__(self):
        self.said = []

    def note(self, text):
        self.said.append(text)


def table_of(names):
    Path("listed.txt").write_text("\n".join(LISTED))
    rows = [{"entity": name.upper()} | world.traits(name) for name in names]
    return pd.DataFrame(rows)[["entity", "weight", "lifespan"]]


def test_the_frame_is_sampled_and_the_table_gives_its_values(serve):
    endpoint, notes = serve(), Notes()
    data = table_of(LISTED[:100] + UNLISTED)
    run = armchair.test(data=data, sample_size=80, reporter=notes, **NAMED, **endpoint.options)
    (table,) = run.tables.values()
    assert len(table) == 80 and set(table.entity) < set(LISTED)
    lacking = [name for name in table.entity if name in LISTED[100:]]
    for name, weight in zip(table.entity, table.weight, strict=True):
        assert pd.isna(weight) if name in lacking else weight == world.traits(name)["weight"]
    (said,) = (note for note in notes.said if note.startswith("Of the 80 drawn"))
    assert f"{80 - len(lacking)} have a row" in said and lacking[0] in said
    assert f"are not used: {130 - 80 + len(lacking)}" in said
    (finding,) = run.ranked()
    assert finding.grade == "observed" and said in run.finding(finding.id).drawn
    assert endpoint.requests == []


def test_an_open_ended_run_tests_the_joined_columns(serve):
    options = {"sample_from": "listed.txt", "sample_size": 60, "hypotheses": 1}
    question = "Do beasts that are heavier live longer?"
    run = armchair.run(question, data=table_of(LISTED), **options, **serve().options)
    finding = run.ranked()[0]
    assert finding.grade == "observed"
    assert [len(table) for table in run.tables.values()] == [60]


def test_a_table_that_matches_nobody_is_refused(serve):
    with pytest.raises(InputError, match="None of the 100 that were drawn has a row"):
        armchair.test(data=table_of(UNLISTED), **NAMED, **serve().options)


@pytest.mark.parametrize(
    ("drawn", "rows", "matched"),
    [
        ([("Marie Curie", "Q7186")], [("Q7186", "")], 1),
        ([("A talk with Ana", "2020/P01.docx")], [("p01", "")], 1),
        ([("Portland (Maine)", "")], [("Portland", "Maine"), ("Portland", "Oregon")], 1),
        ([("Portland", "")], [("Portland", "Maine"), ("Portland", "Oregon")], 0),
        ([("Portland (Maine)", ""), ("Portland (Oregon)", "")], [("Portland", "")], 0),
    ],
)
def test_a_row_is_found_by_name_item_or_file_and_never_by_a_guess(drawn, rows, matched):
    store, notes = ScratchStore(), Notes()
    rows, drawn = [*rows, ("Lisbon", "")], [*drawn, ("Lisbon", "")]
    store.add(*(GivenRow(id=name + where, name=name, context=where) for name, where in rows))
    entities = [
        Entity(id=name, population_id="p1", name=name, item=item, part="exploration")
        for name, item in drawn
    ]
    with_given_cells(store, entities, notes)
    assert f"drawn, {matched + 1} have a row" in notes.said[0]
