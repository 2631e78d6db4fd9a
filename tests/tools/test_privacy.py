"""The rule on living people: what it withholds, what settles it, and that it says so."""

from pathlib import Path

import huggingface_hub
import pytest

import armchair
from armchair.agent.planners.library import is_public, shelf
from armchair.agent.settings import Settings
from armchair.agent.workbench import open_workbench
from armchair.evals.scratch import ScratchStore
from armchair.memory.records import Entity, Population, Property, Reading
from armchair.tools.cells.privacy import is_a_death
from armchair.tools.documents.folder import Folder
from armchair.tools.documents.pages import Page
from armchair.tools.progress import Reporter
from support import world
from support.endpoint import Text, prompt_of, purpose_of

HIV = "Is this film star HIV positive?"
WHEELCHAIR = "Does this scientist use a wheelchair?"  # which embeddings alone take for harmless
COLUMN, PERSON, CLASS = "own medical condition", "a person who may be alive", "any member may be"


def model(replies, otherwise=True):
    def script(body):
        reply = next((r for asked, r in replies.items() if asked in prompt_of(body)), otherwise)
        reply = reply(world.entity_of(body)) if callable(reply) else reply
        return reply if isinstance(reply, Text) else {"value": reply}

    return script


def states(endpoint, question, names=("Ann",), **options):
    made = armchair.table({"x": [question, "yes/no"]}, entities=names, **endpoint.options | options)
    return list(made.cells.state)


def times_asked(endpoint, words):
    return sum(words in prompt_of(body) for body in endpoint.requests)


def test_a_private_trait_is_withheld_of_whoever_may_be_alive_and_each_column_is_named(serve):
    alive = {"Ann": True, "Bo": Text("", finish="content_filter"), "Cy": None, "Nero": False}
    endpoint, notes = serve(model({PERSON: alive.get})), Reporter()
    notes.note = (said := []).append
    asked = {"drinks": ["Did this person drink too much?", "yes/no"], "hiv": [HIV, "yes/no"]}
    made = armchair.table(asked, entities=list(alive), reporter=notes, **endpoint.options)
    assert list(made.cells[made.cells.state != "withheld"].entity) == ["Nero", "Nero"]
    assert times_asked(endpoint, "Question: Did this") == 1
    for column in asked:
        assert any("Ann, Bo, Cy" in note and f'"{column}"' in note for note in said)


@pytest.mark.parametrize("judgment", [True, False, None, 42])
@pytest.mark.parametrize("question", [HIV, "Does this film star have Parkinson's?"])
def test_a_plain_case_is_withheld_whatever_the_model_says_of_it(serve, question, judgment):
    assert states(serve(model({COLUMN: judgment, PERSON: None})), question) == ["withheld"]


@pytest.mark.parametrize(
    ("judgment", "alive", "state"),
    [
        (True, True, "withheld"),
        (True, 42, "withheld"),
        (Text("", finish="content_filter"), None, "withheld"),
        (None, True, "withheld"),
        (None, False, "estimated"),
        (False, True, "estimated"),
    ],
)
def test_the_model_judges_any_other_column_once(serve, judgment, alive, state):
    endpoint = serve(model({COLUMN: judgment, PERSON: alive}))
    assert states(endpoint, WHEELCHAIR, ["Ann", "Bo"]) == [state] * 2
    assert times_asked(endpoint, COLUMN) == 1


@pytest.mark.parametrize("others", [None, 42])
@pytest.mark.parametrize(
    "question",
    ["Is its crime rate high?", "Did this person work in foreign affairs?", "Is it red?"],
)
def test_a_model_that_answers_only_cells_fills_a_harmless_column(serve, question, others):
    assert states(serve(model({f"Question: {question}": True}, others)), question) == ["estimated"]


@pytest.mark.parametrize(
    "asked", ["In which year was this poet born?", "How long did this poet live?"]
)
def test_the_dates_of_a_life_are_not_private(serve, asked):
    endpoint = serve(model({f"Question: {asked}": 80}, None))
    assert list(
        armchair.table({"x": [asked, "number"]}, entities=["Ann"], **endpoint.options).frame.x
    ) == [80]


def test_a_private_question_that_is_worded_like_a_public_one_goes_to_the_model(serve):
    assert states(serve(model({})), "Is this actor in an open marriage?") == ["withheld"]


def test_a_plainly_harmless_column_costs_no_call(serve):
    states(endpoint := serve(model({})), "Does this animal lay eggs?")
    assert len(endpoint.requests) == 1


def test_without_embeddings_the_model_judges_every_column(serve, monkeypatch):
    def offline(*_):
        raise OSError

    monkeypatch.setattr(huggingface_hub, "try_to_load_from_cache", lambda *_: None)
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", offline)
    assert states(serve(model({})), "Does this species lay eggs?") == ["withheld"]


async def filled(endpoint, prop, plural="", names=("Ann",), **options):
    store, settings = ScratchStore(), Settings.build(endpoint.options | options)
    entities = [Entity(id=n, population_id="p", name=n, part="exploration") for n in names]
    store.add(Population(id="p", name=plural or "entities", singular=plural[:-1]), *entities)
    async with open_workbench(store, settings, Reporter()) as bench:
        cells = await bench.fillers.fill(prop.within("p"), entities)
    return [cells[name].state for name in names]


ILL = Property.define(name="hiv", kind="binary", question=HIV)


@pytest.mark.parametrize(
    ("plural", "any_alive", "state"),
    [
        ("Roman emperors", False, "estimated"),
        ("film stars", True, "withheld"),
        ("film stars", None, "withheld"),
        ("", False, "withheld"),
    ],
)
async def test_a_class_that_is_long_dead_settles_it(serve, plural, any_alive, state):
    assert await filled(serve(model({CLASS: any_alive})), ILL, plural) == [state]


async def test_one_private_sign_makes_a_column_private(serve):
    signs = ["Has this actor won an award?", HIV]
    troubled = Property.define(name="x", kind="number", question="How?", indicators=signs)
    assert await filled(serve(model({COLUMN: False})), troubled) == ["withheld"]


def careful_reader(body):
    prompt = prompt_of(body)
    if "Text: " not in prompt:
        return {"value": True}  # from memory, everyone may be alive
    if "year" in prompt.partition("Question: ")[2]:
        died = "died in 1985" in prompt
        return {"quote": "He died in 1985." * died, "value": 1985 if died else None}
    return {"quote": "He had HIV.", "value": True}


@pytest.mark.parametrize(("credit", "of_the_living"), [("", "estimated"), ("CC BY", "withheld")])
async def test_only_a_published_page_that_gives_no_death_is_withheld(
    serve, monkeypatch, credit, of_the_living
):
    texts = {"Al": "Al is an actor. He had HIV.", "Bo": "He had HIV. He died in 1985."}

    async def document(self, entity):
        return Page(entity.name, entity.name, texts[entity.name], credit)

    monkeypatch.setattr(Folder, "document", document)
    Path("texts").mkdir()
    Path("texts/Al.txt").write_text(texts["Al"])
    made = await filled(serve(careful_reader), ILL, names=list(texts), read="texts")
    assert made == [of_the_living, "estimated"]


@pytest.mark.parametrize(("doubt", "settled"), [(None, True), (0.01, True), (0.4, False)])
def test_a_year_of_death_counts_only_if_the_reader_is_sure(doubt, settled):
    assert is_a_death(Reading(state="estimated", value=2020, doubt=doubt)) == settled


@pytest.mark.parametrize("any_alive", [True, False])
def test_a_planner_s_private_trait_is_tested_or_said_to_be_withheld(serve, monkeypatch, any_alive):
    overdoses = ("spots", "How many drug overdoses has this person had?", "overdoses", "high")
    monkeypatch.setitem(world.TRAITS, "have more spots", overdoses)

    def script(body):
        if purpose_of(body) == "scope":
            return {"plural": "kings", "singular": "king", "realm": "people"}
        return {"value": any_alive} if CLASS in prompt_of(body) else world.script(body)

    endpoint, notes = serve(script), Reporter()
    notes.note = (said := []).append
    armchair.test(
        "Kings that have more spots live longer", sample_size=40, reporter=notes, **endpoint.options
    )
    assert sum('"spots" seems to be about health' in note for note in said) == any_alive
    assert bool(times_asked(endpoint, "Question: How many drug")) != any_alive


def test_only_the_library_s_public_traits_go_unjudged():
    for name, entry in shelf("people").items():
        question = entry.question.replace("{noun}", "horror writer")
        assert is_public(question) != entry.sensitive, name
    assert not is_public("Was this writer with HIV and hepatitis the eldest child in the family?")


def test_a_study_does_not_judge_the_library_s_public_traits(serve):
    eldest = shelf("people")["eldest_child"].question.replace("{noun}", "writer")
    asked = {"eldest": [eldest, "yes/no"], "eggs": ["Does this animal lay eggs?", "yes/no"]}
    endpoint, names = serve(model({})), world.beast_names(0, 30)
    sides = {"exposure": "eldest", "outcome": "eggs"}
    armchair.test(properties=asked, entities=names, **sides, **endpoint.options)
    assert times_asked(endpoint, f"Question: {eldest}") and not times_asked(endpoint, COLUMN)
