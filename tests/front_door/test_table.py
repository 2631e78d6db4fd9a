import json
from pathlib import Path

import pytest

import armchair
from armchair.memory.records import InputError
from support.endpoint import Text, prompt_of
from support.world import entity_of

LENGTH = {"length": ["How long is its name?", "0-100"]}


def name_length(body):
    return {"value": len(entity_of(body))}


@pytest.fixture
def endpoint(serve):
    return serve(name_length)


def write(name, text):
    Path(name).write_text(text, encoding="utf-8")
    return name


def test_the_users_rows_come_back_untouched_and_a_blank_name_is_never_sent(endpoint, cli):
    write("in.csv", "id,Name,size\n007,Oslo,1.50\n008,,2\n009,Bern,\n010,NA,1e3\n")
    write("p.json", json.dumps(LENGTH))
    code, out, err = cli(
        "table", "--data", "in.csv", "--properties", "p.json", "-o", "out.csv", *endpoint.flags
    )
    assert code == 0
    assert (
        Path("out.csv").read_text()
        == "id,Name,size,length\n007,Oslo,1.50,4\n008,,2,\n009,Bern,,4\n010,NA,1e3,2\n"
    )
    assert sorted(map(entity_of, endpoint.requests)) == ["Bern", "NA", "Oslo"]
    assert "line 3" in err
    assert "estimates" in out
    assert "Oslo,length,4,estimated" in Path("out.cells.csv").read_text()


def test_context_tells_namesakes_apart(endpoint):
    data = write("in.csv", "entity,state\nPortland,Maine\nPortland,Oregon\n")
    made = armchair.table(LENGTH, data=data, context="state", **endpoint.options)
    assert made.frame.length.tolist() == [
        len("Portland (state: Maine)"),
        len("Portland (state: Oregon)"),
    ]


TOWNS = ["Alder", "Birch", "Cedar", "Damson", "Elm", "Fir"]
PANEL = "".join(f"{t},North,{2020 + y},{len(t) + y}\n" for t in TOWNS for y in range(3))
SHOPS = "".join(f"{t},North,{shop},{len(shop)}\n" for t in TOWNS for shop in ("web", "street"))
ORDERS = "".join(f"{TOWNS[n * n % 11 % 6]},North,2020-01-{n % 28 + 1:02},{n}\n" for n in range(60))


@pytest.mark.parametrize("given", ["data", "entities"])
@pytest.mark.parametrize(
    "rows",
    [
        "Alder,North,,\nAlder,South,,\nBirch,North,,\n",
        "Alder,North,,5\nALDER,North,,900\nBirch,North,,7\n",
        "Alder,North,1984,\nAlder,North,2021,\nBirch,North,1990,\n",
        "".join(f"Alder,{state},,\n" for state in "NESW") + "Birch,N,,\nBirch,S,,\nElm,N,,\n",
        "".join(f"{town},{state},,\n" for town in TOWNS for state in ("North", "South")),
        PANEL + "Alder,South,2020,8\nAlder,South,2021,9\n",
        SHOPS + "Alder,South,web,8\n",
    ],
)
def test_namesakes_are_refused_before_any_call(endpoint, given, rows):
    file = write("in.csv", f"town,state,when,size\n{rows}")
    with pytest.raises(InputError, match=r"several rows for Alder.*--context"):
        armchair.table(LENGTH, **{given: file}, **endpoint.options)
    assert endpoint.requests == []


@pytest.mark.parametrize(
    "rows",
    [
        PANEL,
        SHOPS,
        ORDERS,
        "Alder,North,2020,1\nAlder,North,2021,2\nBirch,North,2020,3\nBirch,North,2021,4\n",
        "Alder,North,2020,1\nAlder,North,2021,2\n",
        "Alder,North,,1\nAlder,North,,1\nBirch,North,,2\n",
    ],
)
def test_one_entity_in_several_rows_is_asked_about_once(endpoint, rows):
    data = write("in.csv", f"entity,state,when,size\n{rows}")
    frame = armchair.table(LENGTH, data=data, **endpoint.options).frame
    assert frame.length.tolist() == list(map(len, frame.entity))
    assert len(endpoint.requests) == frame.entity.nunique()


def test_only_what_is_new_is_paid_for_and_a_change_reuses_nothing(endpoint):
    def calls(properties, names, **options):
        before = len(endpoint.requests)
        armchair.table(properties, entities=names, run="run", **endpoint.options | options)
        return len(endpoint.requests) - before

    more = LENGTH | {"width": ["How wide?", "0-100"]}
    assert calls(LENGTH, ["a", "b"]) == 2
    assert calls(LENGTH, ["c", "b", "a"]) == 1
    assert calls(more, ["a", "b", "c"]) == 3
    assert calls(more | {"width": ["How broad?", "0-100"]}, ["a", "b", "c"]) == 3
    assert calls(LENGTH, ["a"], model="another") == 1
    assert calls(LENGTH, ["a"]) == 0


def test_joined_tables_have_only_their_gaps_estimated(endpoint):
    data = [
        write("a.csv", "entity,id\nLima,1\nBergen,2\n"),
        write("b.csv", "entity,length\nlima,77\n"),
    ]
    assert armchair.table(LENGTH, data=data, **endpoint.options).frame.length.tolist() == ["77", 6]
    assert list(map(entity_of, endpoint.requests)) == ["Bergen"]


def test_a_known_column_is_estimated_blind_and_scored(endpoint):
    data = write("in.csv", "entity,length\nRome,4\nLima,77\nBergen,6\nOslo,4\n")
    made = armchair.table(LENGTH, data=data, blind="length", **endpoint.options)
    assert made.frame.length.tolist() == ["4", "77", "6", "4"]
    assert made.frame.length_estimate.tolist() == [4, 4, 6, 4]
    assert made.accuracy[0].accuracy == 0.75
    assert not any("77" in prompt_of(body) for body in endpoint.requests)


@pytest.mark.parametrize(
    ("text", "output", "message"),
    [
        ("entity,Length\nRome,4\n", "out.csv", "already has a column 'Length'"),
        ("entity\nRome\n", "./in.csv", "one of the input files"),
        ("entity\nRome\n", "out.docx", "must end in"),
    ],
)
def test_a_clash_is_refused_before_any_call(endpoint, text, output, message):
    with pytest.raises(InputError, match=message):
        armchair.table(LENGTH, data=write("in.csv", text), output=output, **endpoint.options)
    assert endpoint.requests == []
    assert Path("in.csv").read_text() == text


def test_bad_replies_shift_no_row(serve):
    replies = {
        "a": {"value": 1},
        "b": Text("I cannot help."),
        "c": {"value": 1987},
        "d": {"value": "4"},
    }
    made = armchair.table(
        LENGTH,
        entities=list(replies),
        output="out.csv",
        **serve(lambda b: replies[entity_of(b)]).options,
    )
    assert Path("out.csv").read_text() == "entity,length\na,1\nb,\nc,\nd,4\n"
    assert made.cells.state.tolist() == ["estimated", "refused", "invalid", "estimated"]


def test_repeats_are_asked_apart_and_give_the_doubt(serve):
    endpoint = serve(lambda body: {"value": {None: 10, 1: 90, 2: 10}[body.get("seed")]})
    made = armchair.table(LENGTH, entities=["a"], repeats=3, **endpoint.options)
    assert (made.frame.length[0], made.cells.doubt[0]) == pytest.approx((10, 1 / 3))


def test_resume_finishes_a_table(endpoint):
    files = {"entities": write("e.txt", "a\nbb\nccc\n"), "output": "out.csv", "run": "run"}
    assert armchair.table(
        write("p.json", json.dumps(LENGTH)), call_limit=1, **files, **endpoint.options
    ).stopped
    armchair.resume("run", call_limit=10)
    assert Path("out.csv").read_text() == "entity,length\na,1\nbb,2\nccc,3\n"
