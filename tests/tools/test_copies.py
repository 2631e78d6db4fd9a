"""Which file is whose, and which files are one document."""

import random
from pathlib import Path

import pytest

import armchair
from armchair.memory.records import Entity
from armchair.tools.documents import copies
from armchair.tools.documents.folder import Folder
from armchair.tools.progress import Reporter
from benchmarks.reading.nulls import plant_copies
from support.checking import Notes
from support.endpoint import prompt_of

ANSWERS = [
    ["I worked night shifts for most of my time there.", "I never worked night shifts."],
    ["I joined the union in my first year at the plant.", "I never joined the union."],
]


def distinct(texts):
    wordings = copies.Wordings()
    for file, text in texts.items():
        wordings.add(file, text)
    return len(set(wordings.originals().values()))


def story(rng, letters="abcdefghijklmnop", words=60):
    return " ".join("".join(rng.choices(letters, k=4)) for _ in range(words))


@pytest.mark.parametrize("name", ["R{}.txt", "response ({}).txt", "site {1}/P{2}.txt"])
@pytest.mark.parametrize("count", [30, 400])
def test_people_who_give_the_same_stock_answers_stay_apart(name, count):
    rng = random.Random(count)
    texts = {
        name.replace("{}", "{0}").format(n, "AB"[n % 2], n // 2): " ".join(map(rng.choice, ANSWERS))
        for n in range(count)
    }
    assert distinct(texts) == count


def test_people_who_fill_in_one_long_form_stay_apart():
    rng = random.Random(0)
    form = story(rng, words=400)
    texts = {f"{n}.txt": f"{form} Age {rng.randint(20, 30)}. {form[:99]}" for n in range(60)}
    assert distinct(texts) == 60


@pytest.mark.parametrize("copy", ["{}.md", "Copy of {}.txt", "{} (1).txt", "backup/{}.txt"])
def test_a_short_answer_s_copy_is_known_by_its_name(copy):
    rng = random.Random(0)
    texts = {f"P{n}.txt": " ".join(map(rng.choice, ANSWERS)) for n in range(40)}
    assert distinct(texts | {copy.format("P7"): texts["P7.txt"]}) == 40


@pytest.mark.parametrize("letters", ["abcdefghijklmnop", "我你他天地人山水火木金土日月年大"])
def test_a_draft_is_known_by_its_wording_among_thousands(letters, monkeypatch):
    monkeypatch.setattr(copies, "_MOST_RUNS", 200_000)
    rng = random.Random(0)
    texts = {f"a{n}.txt": story(rng, letters) for n in range(2000)}
    drafts = {f"b{n}.txt": texts[f"a{n}.txt"][20:].upper() + " The end." for n in range(100)}
    assert distinct(texts | drafts) == 2000


@pytest.mark.parametrize("named", [False, True])
def test_a_run_says_that_copies_count_once(serve, named):
    plant_copies(Path("texts"), 1, people=30)
    names = sorted(path.stem for path in Path("texts").iterdir())

    def script(body):
        if "Entity: " not in prompt_of(body):
            return {"plural": "islanders", "singular": "islander", "realm": "other"}
        thing = "goats" if "How many goats" in prompt_of(body) else "nets"
        return {"value": int(prompt_of(body).split(f" {thing}.")[0].split()[-1])}

    run = armchair.test(
        "Goats go with nets",
        properties={a: [f"How many {a} had this islander?", "0-99"] for a in ("goats", "nets")},
        exposure="goats",
        outcome="nets",
        read="texts",
        run="run",
        reporter=(notes := Notes()),
        **({"entities": names} if named else {"sample_from": "texts"}),
        **serve(script).options,
    )
    assert 0 < len([row for row in run.finding("h1").rows if row.part != "copy"]) <= 30
    assert any("cop" in note and "60" in note for note in notes.said)


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (["P12.txt", "P01.txt"], {"P1-2": None, "P1": None, "p_01": "P01.txt", "P12 (b)": None}),
        (["1_12.txt", "11_2.txt"], {"1-12": "1_12.txt", "112": None, "12": None}),
        (["Patient 7.txt", "Case A 12.txt"], {"Parent 7": None, "P 7": None, "Case 12": None}),
        (
            ["P1/notes.txt", "P2/index.html"],
            {"P1": "P1/notes.txt", "P2": "P2/index.html"},
        ),
        (["A/P1.txt", "B/P1.txt"], {"P1": None, "B/P1": "B/P1.txt", "A": None}),
        (["2023-04-01_P3_interview_final.txt"], {"P3": "2023-04-01_P3_interview_final.txt"}),
        (["Gespräch Al.txt", "Gespräch Bo.txt", "Gespräch Cy.txt"], {"Bo": "Gespräch Bo.txt"}),
        (["Lund_Bo_CV.txt", "AnnLee.txt"], {"Bo Lund": "Lund_Bo_CV.txt", "Ann Lee": "AnnLee.txt"}),
        (["mary_ann_lee.txt", "south-sudan.md"], {"Ann Lee": None, "Sudan": None}),
    ],
)
async def test_files_are_found_as_people_name_and_nest_them_and_ids_exactly(files, expected):
    for file in map(Path("texts").joinpath, files):
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(story(random.Random(str(file))), encoding="utf-8")
    catalogue = await Folder(Path("texts"), Reporter()).catalogue()
    entities = [Entity(id=n, population_id="p", name=n, part="exploration") for n in expected]
    assert list(map(catalogue.file_of, entities)) == list(expected.values())


async def test_a_name_whose_files_are_copies_is_read():
    plant_copies(Path("texts"), 0, people=5)
    Path("texts/P1.md").write_text(Path("texts/P1.txt").read_text())
    entity = Entity(id="e", population_id="p", name="P1", part="exploration")
    assert "goats" in (await Folder(Path("texts"), Reporter()).document(entity)).text
