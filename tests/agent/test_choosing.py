"""How a small model's explanations are chosen and screened. Scripts stand for its judgement."""

from contextlib import asynccontextmanager
from dataclasses import replace

import pytest

from armchair.agent.plan import Brief, Idea
from armchair.agent.planners.claims import read_scope
from armchair.agent.planners.explanations import Librarian
from armchair.agent.planners.library import shelf
from armchair.agent.planners.traits import read_aim
from armchair.agent.settings import Settings
from armchair.agent.workbench import open_workbench
from armchair.evals.scratch import ScratchStore
from armchair.memory.records import PlannedColumn, Population, Property
from armchair.tools.models.embedded.catalog import BASIC
from armchair.tools.progress import Reporter
from support.begun import Scripted

POETS = Population(id="p1", name="poets", singular="poet", realm="people")
LIFESPAN = Property.define(
    name="lifespan", kind="number", question="How many years did this poet live?", unit="years"
)


def judge(*agreed, **steps):
    """It says yes only to a question that holds one of `agreed`."""

    def script(request):
        asked = (request.prefill or request.prompt).splitlines()[-1]
        word = "Yes" if any(each in asked for each in agreed) else "No"
        return {"reply": steps.get(request.purpose, word)}

    return Scripted(script)


def bench_with(backend):
    return open_workbench(ScratchStore(), Settings(), Reporter(), connect=lambda *_: backend)


@asynccontextmanager
async def librarian_with(backend):
    async with bench_with(backend) as bench:
        yield Librarian(bench.planner, bench.asker, bench.meaning, Reporter(), "Why?", None)


async def kept(backend, outcome, *names):
    ideas = [Idea(PlannedColumn(name=name)) for name in names]
    async with librarian_with(backend) as librarian:
        brief = Brief(POETS, outcome, [], [], 20, 0)
        return [idea.column.name for idea in await librarian.screen(brief, ideas)]


async def test_a_class_gets_the_library_file_of_its_narrowest_kind_and_that_kinds_traits_first():
    empires = Population(id="p1", name="empires", singular="empire", realm="other")
    backend = judge("states and empires?", sort=" states and empires")
    async with librarian_with(backend) as librarian:
        ideas = await librarian.choose(Brief(empires, None, [], [], 20, 0))
    fits = [shelf("places")[idea.column.name.replace(" ", "_")].fits for idea in ideas]
    assert fits[0] == "states and empires" and set(fits) == {"states and empires", "places"}


@pytest.mark.parametrize(("plural", "realm"), [("airlines", "other"), ("pilots", "people")])
async def test_only_a_class_of_individuals_is_taken_for_people(plural, realm):
    backend = judge("all pilots", scope=f' "{plural}", "singular": "one", "realm": "people"}}')
    async with bench_with(backend) as bench:
        assert (await read_scope(bench.planner, "Why do some fail?", False)).realm == realm


async def test_the_date_that_ends_an_outcome_does_not_explain_it():
    backend = judge(span=' "birth", "end": "death"}')
    assert await kept(backend, LIFESPAN, "year of death", "height") == ["height"]


async def test_an_idea_in_other_words_is_one_row():
    ideas = ["grew up in the countryside", "were raised in rural areas"]
    assert await kept(judge("mean the same"), None, *ideas) == ideas[:1]
    assert await kept(judge(), None, *ideas) == ideas


@pytest.mark.parametrize(("is_able", "count"), [(True, 1), (False, 0)])
async def test_only_an_able_model_may_keep_an_idea_that_sounds_like_the_outcome(is_able, count):
    backend = judge('"river deepness"')
    backend.abilities = replace(BASIC, plans_whole=is_able)
    depth = Property.define(name="river_depth", kind="number", question="How deep is its river?")
    assert await kept(backend, depth, "river deepness", "river length") == ["river length"] * count


async def test_the_library_offers_no_sign_of_class_to_explain_an_outcome_that_counts_poverty():
    signs = ["Did this poet face poverty during their childhood?", "Was this poet neglected?"]
    harsh = Property.define(name="harsh_youth", kind="number", question="How?", indicators=signs)
    async with librarian_with(judge()) as librarian:
        ideas = await librarian.choose(Brief(POETS, harsh, [], [], 100, 0))
    names = {idea.column.name for idea in ideas}
    assert "eldest child" in names and names.isdisjoint({"working class parent", "wealthy family"})


@pytest.mark.parametrize(
    ("question", "phrase"),
    [("Why were some poets exiled?", "were exiled"), ("Why did some poets succeed?", "succeeded")],
)
async def test_a_bare_participle_is_passive_only_if_the_question_is(question, phrase):
    async with bench_with(judge(aim=f' "{phrase.split()[-1]}"}}')) as bench:
        assert (await read_aim(bench.planner, POETS, question)).phrase == phrase
