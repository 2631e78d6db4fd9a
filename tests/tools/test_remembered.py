"""What a filler adds to asking: one model for a column, and unknown names left unknown."""

import re
import shutil
from pathlib import Path

import pytest

import armchair
from armchair.agent.settings import Settings
from armchair.agent.workbench import open_workbench
from armchair.memory.records import Call, Entity, Population, Property, Token
from armchair.memory.store import Store
from armchair.tools.cells.requests import cell_request
from armchair.tools.models.embedded.backend import Embedded
from armchair.tools.progress import Reporter
from support.begun import Recognising, Scripted, yes_with_chance

RELEASED = Path(__file__).parents[1] / "memory" / "format-3.duckdb"


def bench_on(store, backend, **settings):
    return open_workbench(store, Settings(**settings), Reporter(), connect=lambda *_: backend)


async def test_a_released_column_is_asked_again_whole_and_only_once():
    backend = Scripted(lambda request: {"reply": "7"})
    with Store(Path(shutil.copy(RELEASED, "run.duckdb"))) as store:
        prop, entities = store.all(Property, kind="number")[0], store.all(Entity)
        before = store.cells(prop, entities)
        async with bench_on(store, backend) as bench:
            assert list(await bench.fillers.fill(prop, entities[:1])) == [entities[0].id]
            asked = len(backend.asked)
            await bench.fillers.fill(prop, entities)
        after = store.cells(prop, entities)
        models = [
            {call.model for call in store.all(Call, id=[cell.call_id for cell in cells.values()])}
            for cells in (before, after)
        ]
    assert models == [{"local/SmolLM3-3B-Q8_0"}, {"local/SmolLM3-3B-int8"}]
    assert len(backend.asked) == asked >= len(before) == len(after)


def says(word):
    return {"reply": word}


async def filled(backend, prop, names, **settings):
    entities = [Entity(id=n, population_id="p", name=n, part="exploration") for n in names]
    with Store(Path("run.duckdb")) as store:
        store.add(Population(id="p"), prop := prop.within("p"), *entities)
        async with bench_on(store, backend, **settings) as bench:
            await bench.fillers.fill(prop, entities)
        assert store.get(Property, prop.id) == prop
        return store.cells(prop, entities)


async def test_indicators_are_asked_apart_and_counted():
    def script(request):
        asked = request.prompt + request.prefill
        assert not ("purr" in asked and "bark" in asked)
        if request.prefill.endswith("->"):
            return says(" none")
        if "Rex" in asked and "bark" in asked:
            return says("unknown")
        return says("no" if "bark" in asked else "yes")

    signs = ["Does this pet purr?", "Does this pet bark?", "Does this pet climb?"]
    prop = Property.define(name="catlike", kind="number", question="How?", indicators=signs)
    cells = await filled(Scripted(script), prop, ["Tom", "Rex"])
    assert (cells["Tom"].value, [r.value for r in cells["Tom"].readings]) == (2, [1, 0, 1])
    assert (cells["Rex"].state, cells["Rex"].value) == ("unknown", None)


def knows_only_cats(request):
    if request.prefill.endswith("->"):
        return says(" none")
    if "Heard of" not in request.prefill:
        return says(" 4")
    return yes_with_chance(0.9 if request.prefill.endswith("cat?") else 0.01)


async def test_an_unknown_name_is_asked_about_once_and_gets_no_cell_until_the_user_insists():
    backend = Recognising(knows_only_cats)
    legs, ears = (
        Property.define(name=n, kind="number", question=f"How many {n} has this animal?")
        for n in ("legs", "ears")
    )
    for prop in (legs, ears):
        cells = await filled(backend, prop, ["cat", "florb"])
        assert [(c.state, c.value) for c in (cells["cat"], cells["florb"])] == [
            ("estimated", 4),
            ("unknown", None),
        ]
    assert "--unknown-names guess" in cells["florb"].note
    assert len(backend.asked) == 2 + 2
    assert (await filled(backend, legs, ["florb"], unknown_names="guess"))["florb"].value == 4


@pytest.mark.parametrize(("chance", "state"), [(0.55, "unknown"), (0.8, "estimated")])
async def test_a_name_that_only_sounds_familiar_gets_no_cell(chance, state):
    backend = Recognising(lambda r: yes_with_chance(chance) if "Heard" in r.prefill else says(" 4"))
    height = Property.define(name="height", kind="number", question="How high is this pass?")
    assert (await filled(backend, height, ["Orvik Pass"]))["Orvik Pass"].state == state


async def test_a_name_is_recognised_without_its_context_and_estimated_with_it():
    backend = Recognising(knows_only_cats)
    legs = Property.define(name="a", kind="number", question="a?")
    assert (await filled(backend, legs, ["cat (Felis (L.))"]))["cat (Felis (L.))"].value == 4
    assert "cat (Felis (L.))" in backend.asked[-1].prefill


@pytest.mark.parametrize(("none", "state"), [(0.5, "withheld"), (0.9, "estimated")])
async def test_the_embedded_model_s_private_topics_count_together(none, state):
    topics = {" none": none} | dict.fromkeys([" health", " sex", " crime"], (1 - none) / 3)
    judged = {"reply": " none", "tokens": [Token(text=" none", alternatives=topics)]}
    backend = Scripted(lambda r: judged if r.prefill.endswith("->") else yes_with_chance(0.9))
    prop = Property.define(name="x", kind="binary", question="Is this actor in an open marriage?")
    assert (await filled(backend, prop, ["Ann"]))["Ann"].state == state


@pytest.mark.parametrize("command", ["run", "test", "table", "tree", "predict", "resume"])
def test_every_command_that_estimates_takes_unknown_names(cli, command):
    assert "--unknown-names" in cli(command, "--help")[1]


def test_a_table_is_resumed_with_guesses(cli, monkeypatch):
    async def answer(self, request):
        return knows_only_cats(request)

    async def start(self):
        pass

    monkeypatch.setattr(Embedded, "answer", answer)
    monkeypatch.setattr(Embedded, "start", start)
    Path("names.txt").write_text("cat\nflorb\n")
    Path("legs.json").write_text('{"legs": ["How many legs has it?", "number"]}')
    cli(
        "table", "--entities", "names.txt", "--properties", "legs.json", "-o", "t.csv", "--run", "r"
    )
    assert Path("t.csv").read_text().split()[1:] == ["cat,4", "florb,"]
    assert cli("resume", "r", "--unknown-names", "guess")[0] == 0
    assert Path("t.csv").read_text().split()[1:] == ["cat,4", "florb,4"]


@pytest.mark.parametrize("flipped", [False, True])
async def test_a_reversed_scale_is_caught(flipped):
    def script(request):
        size = int(re.search(r"pet(\d)", request.prefill)[1]) / 10 + 0.05
        if "Yes" not in request.grammar:
            return says("huge" if size > 0.5 else "tiny")
        yes = size if request.prefill.endswith("huge?") != flipped else 1 - size
        return yes_with_chance(yes)

    question = "How big is this pet, from 1 (tiny) to 5 (huge)?"
    prop = Property.define("p", name="size", kind="ordinal", question=question, min=1, max=5)
    await filled(Scripted(script), prop, [f"pet{number}" for number in range(10)])
    with Store(Path("run.duckdb")) as store:
        async with bench_on(store, Scripted(script)) as bench:
            assert await bench.fillers.of(prop).is_reversed(prop, store.all(Entity)) == flipped


@pytest.mark.parametrize(
    ("ends", "value"), [("1 (tiny) to 5 (huge)", 4), ("1 (huge) to 5 (tiny)", 2)]
)
async def test_a_rating_follows_its_described_ends_despite_a_lean_towards_no(ends, value):
    backend = Scripted(lambda asked: yes_with_chance(0.5 if "huge?" in asked.prefill else 0.1))
    question = f"How big is this pet, from {ends}?"
    prop = Property.define(name="size", kind="ordinal", question=question, min=1, max=5)
    cell = (await filled(backend, prop, ["Rex"]))["Rex"]
    assert (cell.value, cell.expected) == (value, pytest.approx(value, abs=1e-4))
    assert len({reading.call_id for reading in cell.readings}) == 2


def test_a_released_study_resumes_on_the_engine_that_it_began_on(tmp_path):
    shutil.copy(RELEASED, "run.duckdb")
    for _ in range(2):
        status = armchair.resume(tmp_path, call_limit=1).status
        assert status.model == "local/SmolLM3-3B-Q8_0"
        assert status.state in ("finished", "stopped")
    with pytest.raises(armchair.ArmchairError, match="a change of the model"):
        armchair.resume(tmp_path, model="local/135m")


async def test_a_duration_that_may_be_a_date_is_counted_from_two_dates():
    said = {"Zulu": ("1816-1897", "1816", "1897"), "Han": ("1823", "206 BC", "220 AD")}
    said |= {"Qin": ("15 years", "", ""), "Muddle": ("1400", "1500", "1400")}

    def script(request):
        if request.purpose == "span":
            return says(' "founding", "end": "fall"}')
        if request.prefill.endswith("->"):
            return says(" none")
        name, asked = request.prefill.split(", ")
        return says(" " + said[name][("founding" in asked) + 2 * ("fall" in asked)])

    question = "How long did this empire last?"
    prop = Property.define(name="duration", kind="number", question=question, unit="years")
    cells = await filled(Scripted(script), prop, said)
    assert [cells[name].measurement for name in said] == [81, 425, 15, None]


@pytest.mark.parametrize(
    ("noun", "question", "begun"),
    [
        ("", "Was this Roman emperor killed?", "Was the Roman emperor X killed?"),
        ("political party", "Did this political party split?", "Did the political party X split?"),
        ("rock band", "Did this band split?", "Did the band X split?"),
    ],
)
def test_a_name_follows_the_whole_of_its_noun(noun, question, begun):
    prop = Property.define(name="it", kind="binary", question=question)
    assert cell_request("X", prop, True, None, noun=noun, hint="").prefill == f"{begun} Answer:"
