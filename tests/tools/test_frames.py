"""The model's own lists. The script stands for a model that knows one small class."""

import pytest

import armchair
from armchair.agent.settings import Settings
from armchair.agent.subjects.more import draw_more, may_have_more
from armchair.agent.subjects.named import NamedEntities
from armchair.agent.workbench import open_workbench
from armchair.evals.scratch import ScratchStore
from armchair.memory.records import Entity, Population, Property, Sampling
from armchair.tools.frames.base import describe_naming
from armchair.tools.frames.listing import ask_list
from armchair.tools.progress import Reporter
from support import world
from support.begun import Recognising, yes_with_chance
from support.endpoint import Text, prompt_of, purpose_of

EMPERORS = Population(id="p1", name="emperors", singular="emperor", realm="people")
BEASTS = Population(id="p1", name="beasts", singular="beast", realm="animals or plants")
DYNASTIES = {f"house {n}": world.beast_names(n, 8) for n in range(5)}
DYNASTIES["house 0"][0], DYNASTIES["house 1"][5] = "Augustus", "Octavian"
ALIASES = {"Octavian": "Augustus", DYNASTIES["house 2"][0]: "Augustus"}  # the second is a slip


def historian(count):
    def script(body):
        last = prompt_of(body).splitlines()[-1]
        match purpose_of(body):
            case "parts":
                suits = last.endswith(("century", "type"))
                return {"parts": [*DYNASTIES, "no house", "Texas"] * suits}
            case "count":
                return {"count": [count]}
            case "alias":
                return {"alias": [f"{n} = {ALIASES[n]}" for n in last.split("; ") if n in ALIASES]}
            case "names":
                return {"names": next((DYNASTIES[d] for d in DYNASTIES if d in last), [])}
        name = world.entity_of(body)
        return {"value": name == "Augustus / Octavian" if " / " in name else "Texas" not in name}

    return script


async def drawn(endpoint, size=100, more=0, who=EMPERORS):
    store, settings = ScratchStore(), Settings.build(endpoint.options | {"sample_size": size})
    store.add(who)
    async with open_workbench(store, settings, Reporter()) as bench:
        await NamedEntities(bench, open_ended=False).draw(who)
        if more:
            await draw_more(bench, who, more, None)
    return store, store.all(Sampling)[0], [entity.name for entity in store.all(Entity)]


async def test_slices_are_the_classes_own_and_only_those_with_members_are_kept(serve):
    endpoint = serve(historian(39))
    _, sampling, _ = await drawn(endpoint)
    assert sampling.slices == [f"from {house}" for house in DYNASTIES]
    assert len(endpoint.prompts("names")) == len(DYNASTIES) + 1
    assert not any("Texas" in prompt for prompt in endpoint.prompts("names"))


async def test_a_small_class_is_taken_whole_and_no_more_are_sought(serve):
    endpoint = serve(historian("45"))
    store, sampling, names = await drawn(endpoint, more=50)
    assert (len(names), sampling.exhausted, sampling.class_size) == (39, True, 45)
    assert not may_have_more(store, EMPERORS)
    assert sum("no house" in prompt for prompt in endpoint.prompts("names")) == 1
    assert describe_naming(sampling).startswith(
        "The model named 39 emperors, which are all that it could. It reckons that there are "
        "about 45 in all."
    )


@pytest.mark.parametrize("count", ["5", "2.5 million", "1,000", "-3"])
async def test_a_count_that_is_large_or_wrong_is_not_kept_and_stops_nothing(serve, count):
    _, sampling, names = await drawn(serve(historian(count)), who=BEASTS)
    assert (len(names), sampling.class_size) == (39, 0)


async def test_two_names_of_one_entity_are_one_and_a_wrong_alias_merges_none(serve):
    _, sampling, names = await drawn(serve(historian(39)))
    assert {name for house in DYNASTIES.values() for name in house} - set(names) == {"Octavian"}
    assert (sampling.repeats, sampling.rejected) == (1, [])


async def test_a_larger_sample_begins_with_a_smaller_one(serve):
    store, sampling, few = await drawn(serve(historian(39)), size=25)
    assert not sampling.exhausted and may_have_more(store, EMPERORS)
    _, _, extended = await drawn(serve(historian(39)), size=25, more=10)
    _, _, many = await drawn(serve(historian(39)), size=35)
    assert extended == many and many[:25] == few


async def test_a_model_that_offers_no_slices_is_asked_by_letter(serve):
    def script(body):
        asked = purpose_of(body) in ("parts", "count", "alias")
        return Text("Bananas!") if asked else world.script(body)

    _, sampling, names = await drawn(serve(script), size=30, who=BEASTS)
    assert len(names) == 30
    assert all(each.startswith("whose names start with") for each in sampling.slices)


async def test_a_large_class_of_people_spans_the_eras_that_it_has(serve):
    def script(body):
        return {"value": False} if "Entity: born before" in prompt_of(body) else world.script(body)

    _, sampling, _ = await drawn(serve(script))
    assert "born after 1950" in sampling.slices and "born before 1700" not in sampling.slices


async def test_the_embedded_model_writes_one_line_of_no_more_than_was_asked():
    settings = Settings.build({"model": "local/135m"})
    async with open_workbench(ScratchStore(), settings, Reporter()) as bench:
        names = await ask_list(bench.planner, "parts", 3, 30, name="cities", way="country")
    assert 1 <= len(names) <= 3
    assert not any(set(name) & set(";(\n") for name in names)


@pytest.mark.parametrize(("count", "advice"), [("45", "There are only about 45"), ("9000", "90%")])
def test_no_advice_is_to_measure_more_than_there_are(serve, count, advice):
    def script(body):
        if purpose_of(body) in ("parts", "count", "names"):
            return historian(count)(body)
        if "How long does" in prompt_of(body) and purpose_of(body) == "cell":
            beast = world.traits(world.entity_of(body))
            return {"value": beast["lifespan"] + beast["spots"] / 3}
        return world.script(body)

    run = armchair.test("Beasts that are heavier live longer", **serve(script).options)
    (item,) = run.digest.collect_next
    assert advice in item.advice


async def named_by_a_small_model(lists, count=" 5000", same=()):
    def script(request):
        asked = request.prefill.splitlines()[-1]
        if request.purpose == "names":
            return {"reply": lists(asked)}
        if request.purpose == "check" and (" = " in asked or "Heard" in asked):
            return yes_with_chance(
                0.4
                if "Heard of Rare" in asked
                else 0.9 * ("Heard" in asked or any(each in asked for each in same))
            )
        parts = " 1700s; 1800s" if "date" in asked else " Asia; Peru" if "region" in asked else ""
        return {"reply": {"count": count, "parts": parts, "check": " Yes"}.get(request.purpose, "")}

    store, backend = ScratchStore(), Recognising(script)
    store.add(things := Population(id="p1", name="things", singular="thing", realm="other"))
    async with open_workbench(store, Settings(), Reporter(), connect=lambda *_: backend) as bench:
        await NamedEntities(bench, open_ended=False).draw(things)
        entities = store.all(Entity)
        prop = Property.define("p1", name="old", kind="binary", question="Is this thing old?")
        cells = await bench.fillers.fill(prop, entities)
    return entities, cells


def ten_for(asked):
    return "".join(f" {name};" for name in world.beast_names(asked.partition(":")[0][3:]))


async def test_a_small_model_is_asked_for_crossed_slices_and_not_by_letter():
    entities, _ = await named_by_a_small_model(ten_for)
    slices = {entity.slice for entity in entities}
    assert len(entities) == 80 and "from 1800s, from Peru" in slices and len(slices) == 8


async def test_names_with_one_root_are_compared_and_numbered_ones_never_merged():
    first = " Carthage; and Carthaginian Empire; Mali Empire; Inca Empire; Otto I; the Otto III;"
    entities, _ = await named_by_a_small_model(
        lambda asked: first if "things from Asia:" in asked else ten_for(asked),
        same=["Carth", "Otto"],
    )
    names = [entity.name for entity in entities if entity.slice == "from Asia"]
    assert names == ["Carthage", "Mali Empire", "Inca Empire", "Otto I", "Otto III"]


@pytest.mark.parametrize(("count", "is_kept"), [(" 90", True), (" 5000", False)])
async def test_a_doubted_name_is_kept_and_asked_about_only_in_a_small_class(count, is_kept):
    entities, cells = await named_by_a_small_model(lambda asked: " Rare;" + ten_for(asked), count)
    rare = [cells[entity.id].note for entity in entities if entity.name == "Rare"]
    assert rare == [""] * is_kept
