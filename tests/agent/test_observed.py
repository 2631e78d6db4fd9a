"""Given values are never called estimates, and estimates never pass as given."""

import json
import re
from pathlib import Path

import pandas as pd
import pytest

import armchair
from armchair.agent.inputs import Inputs
from armchair.memory.records import Cell, Entity, Property
from benchmarks.reading import planted
from support import world
from support.endpoint import prompt_of

NAMES = world.beast_names(5, 80)
TRUTH = pd.DataFrame([{"entity": name, **world.traits(name)} for name in NAMES])
DATA = TRUTH[["entity", "weight", "lifespan"]]
SIDES = {"exposure": "weight", "outcome": "lifespan"}
LIFESPAN = {"lifespan": ["How long does this beast live?", "number"]}


def test_the_users_own_numbers_are_observed_in_every_view(serve, cli):
    run = armchair.test("So", data=DATA, run="r", **SIDES, **serve().options)
    (finding,) = run.ranked()
    assert (finding.grade, finding.estimates) == ("observed", [])
    assert finding.claim.startswith("In your table")
    export = run.export().parent
    told = [
        cli(*words)[1] for words in (["digest", "r"], ["findings", "r"], ["findings", "r", "h1"])
    ]
    told += [(export / name).read_text() for name in ("methods.txt", "findings.md", "codebook.csv")]
    assert not [text for text in told if re.search("estimat|not checked", text)]
    assert "language model" not in (export / "index.html").read_text()
    assert json.loads(cli("findings", "r", "--json")[1])[0]["grade"] == "observed"


@pytest.mark.parametrize(("gaps", "estimates"), [(0, []), (15, ["lifespan"])])
def test_a_filled_column_is_an_estimate_only_if_it_had_gaps(serve, gaps, estimates):
    data = DATA.assign(lifespan=DATA.lifespan.where(DATA.index >= gaps))
    filled = {"properties": LIFESPAN, "fill": "lifespan"}
    (finding,) = armchair.test("So", data=data, **filled, **SIDES, **serve().options).ranked()
    assert (finding.grade, finding.estimates) == ("estimated" if gaps else "observed", estimates)


def test_an_estimated_control_makes_a_finding_estimated(serve):
    spots = {"spots": ["How many spots has this beast?", "number"]}
    given = {"data": DATA, "properties": spots, "covariates": "spots"}
    (finding,) = armchair.test("So", **given, **SIDES, **serve().options).ranked()
    assert (finding.grade, finding.estimates) == ("estimated", ["spots"])


@pytest.fixture
def written(serve):
    """What `table` wrote, with the weights given and the lifespans estimated."""
    given = TRUTH[["entity", "weight"]]
    return armchair.table(LIFESPAN, data=given, output="out.csv", **serve().options).frame


def estimates_in(*data, **more):
    """By column, the names whose cells came in as estimates."""
    records = Inputs.read(data=data, **more).records(0)
    names = {each.id: each.name for each in records if isinstance(each, Entity | Property)}
    found = {}
    for cell in records:
        if isinstance(cell, Cell) and cell.origin == "model":
            found.setdefault(names[cell.property_id], set()).add(names[cell.entity_id])
    return found


def saved(frame, name, **form):
    if name.endswith(".xlsx"):
        frame.to_excel(name, index=False)
    else:
        frame.to_csv(name, index=False, **form)
    return name


@pytest.mark.parametrize(
    "again",
    [
        lambda frame: "out.csv",
        lambda frame: pd.read_csv("out.csv"),
        lambda frame: saved(frame.sort_values("lifespan"), "mine.xlsx"),
        lambda frame: saved(frame, "mine.csv", sep=";", decimal=","),
        lambda frame: saved(frame.round(), "out.csv"),
        lambda frame: saved(frame.assign(lifespan=frame.lifespan * 12), "out.csv"),
        lambda frame: saved(
            pd.concat([frame, pd.DataFrame([{"entity": "Own", "lifespan": 3}])]), "more.csv"
        ),
    ],
)
def test_what_table_wrote_comes_back_as_estimates(written, again):
    assert estimates_in(again(written)) == {"lifespan": set(NAMES)}


def test_estimates_are_known_when_renamed_joined_or_passed_on(written, serve):
    renamed = saved(written.rename(columns={"lifespan": "years"}), "mine.csv")
    assert estimates_in(renamed) == {"years": set(NAMES)}
    assert estimates_in(TRUTH[["entity", "spots"]][::-1], "out.csv") == {"lifespan": set(NAMES)}
    spots = {"spots": ["How many spots has this beast?", "number"]}
    armchair.table(spots, data="out.csv", output="on/next.csv", **serve().options)
    assert set(estimates_in("on/next.csv")) == {"lifespan", "spots"}


def test_a_frame_from_table_needs_no_ledger(serve):
    frame = armchair.table(LIFESPAN, data=DATA[["entity", "weight"]], **serve().options).frame
    assert set(estimates_in(frame.sort_values("weight"))) == {"lifespan"}


def test_only_the_gaps_that_were_filled_and_not_since_corrected_are_estimates(serve):
    data = DATA.assign(lifespan=DATA.lifespan.where(DATA.index >= 15))
    armchair.table(LIFESPAN, data=data, fill="lifespan", output="out.csv", **serve().options)
    frame = pd.read_csv("out.csv")
    frame.loc[0, "lifespan"] = 99
    assert estimates_in(saved(frame, "out.csv")) == {"lifespan": set(NAMES[1:15])}


def test_the_users_own_values_stay_theirs_beside_good_estimates(written):
    own = DATA.assign(lifespan=DATA.lifespan + (DATA.index % 4 == 0))
    assert estimates_in(saved(own, "own.csv")) == {}


def test_a_column_that_was_met_exactly_in_a_blind_test_is_still_the_users(serve):
    blind = {"data": saved(DATA, "in.csv"), "blind": "lifespan", "output": "out.csv"}
    armchair.table(LIFESPAN, **blind, **serve().options)
    assert set(estimates_in("out.csv")) == {"lifespan_estimate"}


def test_an_exported_table_comes_back_as_estimates(serve):
    given = {"data": DATA[["entity", "weight"]], "properties": LIFESPAN}
    export = armchair.test(**given, **SIDES, **serve().options).export().parent
    assert set(estimates_in(export / "tables" / "p1-entities.csv")) == {"lifespan"}


def test_a_declared_estimate_is_graded_as_one_and_can_be_checked(serve, cli):
    flags = ["--exposure", "weight", "--outcome", "lifespan", "--json", *serve().flags]
    flags += ["--data", saved(DATA, "in.csv"), "--estimated", "Lifespan"]
    (finding,) = json.loads(cli("test", *flags)[1])
    assert (finding["grade"], finding["estimates"]) == ("estimated", ["lifespan"])
    (finding,) = json.loads(cli("test", *flags, "--check", saved(DATA, "true.csv"))[1])
    assert finding["grade"] == "checked"
    assert "no column 'age'" in cli("test", *flags, "--estimated", "age")[2]


def test_estimates_check_nothing(written, serve):
    given = {"data": DATA[["entity", "weight"]], "properties": LIFESPAN, "check": ["out.csv"]}
    (finding,) = armchair.test(**given, **SIDES, **serve().options).ranked()
    assert (finding.grade, finding.share_checked) == ("estimated", 0)
    assert "itself a model's estimate" in " ".join(finding.notes)


def test_another_file_that_is_named_like_a_ledger_is_passed_over(written):
    Path("blood.cells.csv").write_bytes(b'type,count\n"red,\xff\0')
    Path("empty.cells.csv").touch()
    assert set(estimates_in("out.csv")) == {"lifespan"}


def test_filling_a_column_again_asks_only_for_its_new_gaps(written, serve):
    written.loc[:4, "lifespan"] = None
    endpoint, again = serve(), {"properties": LIFESPAN, "fill": "lifespan"}
    run = armchair.test(data=saved(written, "out.csv"), **again, **SIDES, **endpoint.options)
    assert run.ranked()[0].grade == "estimated"
    assert {world.entity_of(body) for body in endpoint.requests} == set(NAMES[:5])


def test_a_column_that_table_read_is_not_checked_by_the_same_documents(serve):
    def script(body):
        """The scripted reader knows one form of question."""
        asked = r"How many \1 had this islander?"
        return planted.read(re.sub(r"What is its (\w+)\?", asked, prompt_of(body)))

    planted.Corpus(0, 100).write(Path("texts"))
    names = [path.stem for path in sorted(Path("texts").iterdir())]
    amounts = {a: [f"How many {a} had this islander?", "0-2000"] for a in ("goats", "nets")}
    options = serve(script).options
    armchair.table(amounts, entities=names, read="texts", output="out.csv", **options)
    run = armchair.test(data="out.csv", exposure="goats", outcome="nets", check="texts", **options)
    assert (run.ranked()[0].grade, run.ranked()[0].share_checked) == ("estimated", 0)
    assert "The same reader on the same text" in " ".join(run.ranked()[0].notes)
