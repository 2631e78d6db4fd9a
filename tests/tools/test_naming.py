"""Free text is never taken for names, sent to a model or exported."""

import json

import pandas as pd
import pytest

import armchair
from armchair.agent.inputs import Inputs
from armchair.memory.records import InputError, Property
from armchair.tools.sheets.roster import load_roster

ROWS = range(40)
IDS = [f"R{n:03}" for n in ROWS]
VALUES = {"age": [20 + n * 7 % 40 for n in ROWS], "hours": [30 + n * 7 % 40 + n % 5 for n in ROWS]}
REMARKS = {
    "sentences": [f"My manager on line {n} shouts at us" for n in ROWS],
    "german": [f"Die {n} Schichten sind mir einfach viel zu lang" for n in ROWS],
    "chinese": [f"经理每天对我们喊{n}次。" for n in ROWS],
    "some short": [f"Shouts {n}" if n % 4 else f"He shouts at us on line {n}" for n in ROWS],
    "emails": [f"ann{n}@example.org" for n in ROWS],
}
AFTER_VALUES = {
    "phrases": [f"Line {n} too loud" for n in ROWS],
    "sparse": [f"Ask Ann{n}" if n % 3 == 0 else None for n in ROWS],
    "labels": [["Sales", "Stores", "Office"][n % 3] for n in ROWS],
}


def names_of(**columns):
    return load_roster(None, [pd.DataFrame(columns)], []).names


@pytest.mark.parametrize("kind", REMARKS)
def test_free_text_is_no_name_wherever_it_stands(kind):
    assert names_of(said=REMARKS[kind], **VALUES, respondent_id=IDS) == IDS
    assert names_of(said=REMARKS[kind], **VALUES)[:2] == ["row 1", "row 2"]


@pytest.mark.parametrize("kind", AFTER_VALUES)
def test_short_remarks_after_the_values_are_no_names(kind):
    assert names_of(id=ROWS, **VALUES, said=AFTER_VALUES[kind]) == list(map(str, ROWS))
    assert names_of(**VALUES, said=AFTER_VALUES[kind])[0] == "row 1"


@pytest.mark.parametrize(
    "names",
    [
        ["red fox", "common bottlenose dolphin", "greater white-toothed shrew"],
        ["The Good, the Bad and the Ugly", "Airplane!", "Who Framed Roger Rabbit?"],
        ["Apple Inc.", "Bank of the West", "Johannes Diderik van der Waals"],
        ["北京", "上海", "乌鲁木齐"],
    ],
)
def test_long_and_uncapitalised_names_are_still_names(names):
    assert names_of(id=[7, 3, 9], rank=[1, 2, 3], what=names, size=[5, 2, 8]) == names


def test_labels_beside_free_text_are_no_names():
    labels = AFTER_VALUES["labels"]
    assert names_of(department=labels, **VALUES, said=REMARKS["sentences"])[0] == "row 1"


def test_common_names_may_stand_after_the_values():
    names = [f"{colour} {beast}" for colour in ("red", "grey") for beast in ("fox", "deer", "owl")]
    assert names_of(order=list("abc") * 2, mass=[5, 2, 8, 1, 9, 4], species=names) == names


def test_a_respondent_in_several_waves_counts_once():
    data = pd.DataFrame(
        {"row_id": ROWS, "respondent_id": IDS[:20] * 2, "wave": [1] * 20 + [2] * 20, **VALUES}
    )
    inputs = Inputs.read(data=data)
    inputs.records(0)
    assert "20 of the 20 entities have several rows" in inputs.notes[-1]


def test_a_few_remarks_among_stock_answers_are_no_category():
    said = REMARKS["sentences"][:5] + ["No comment"] * 35
    scale = ["I do not agree at all", "I agree with most of it"] * 20
    records = Inputs.read(data=pd.DataFrame({"id": IDS, "said": said, "scale": scale})).records(0)
    assert [each.name for each in records if isinstance(each, Property)] == ["scale"]


@pytest.mark.parametrize("ids", [{"respondent_id": IDS}, {}])
def test_no_comment_leaves_the_table(serve, ids):
    endpoint, data = serve(), pd.DataFrame({**ids, **VALUES, "comments": REMARKS["sentences"]})
    run = armchair.test(data=data, exposure="age", outcome="hours", run="r", **endpoint.options)
    assert run.ranked()[0].grade == "observed"
    files = [path for path in run.export().parent.rglob("*") if path.is_file()]
    assert not [path for path in files if b"shouts" in path.read_bytes()]
    with pytest.raises(InputError, match="no column of names"):
        armchair.table({"tall": ["Is this one tall?", "yes/no"]}, data=data, **endpoint.options)
    assert "shouts" not in json.dumps(endpoint.requests)
