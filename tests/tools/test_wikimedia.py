import pytest
from hypothesis import given
from hypothesis import strategies as st

import armchair
from armchair.agent.subjects.more import draw_more
from armchair.memory.records import Entity, Population, Property, SourceUnavailable, Unmeasurable
from armchair.tools.frames import wikidata as frame
from armchair.tools.frames.base import describe_frame
from armchair.tools.sources.base import Absent
from armchair.tools.text.dates import Moment, moment_in, years_between
from benchmarks.reading.stand_in import HUMAN, TIMEOUTS, Item
from support.wikimedia import (
    COLUMNS,
    LAUREATES,
    PRIZE,
    amount,
    date,
    item,
    namesake,
    poet,
    qualified,
    query,
    script,
    titles_for,
)


async def test_a_name_is_linked_within_its_class_and_a_doubtful_one_is_not(wiki, bench_with):
    server = wiki(
        poet(1, "Ada Voss"),
        namesake(1, "Ada Voss"),
        namesake(2, "Ada Voss", "disambiguation"),
        namesake(3, "Bo Lund"),
        poet(2, "Cy Orr", title="Cy Orr (elder)"),
        poet(3, "Cy Orr", title="Cy Orr (younger)"),
        poet(4, "Di P. Moss", aliases=["Di Moss"]),
        poet(5, "Émil Ek"),
        poet(6, "Flo Ash"),
        poet(7, "The Ash sisters"),
    )
    server.redirects = {"Flo Ash": "The Ash sisters", "Emil Ek": "Émil Ek", "Gus Orr": "Ada Voss"}
    expected = {
        "Ada Voss": "Ada Voss",
        "Dame Ada Voss": "Ada Voss",
        "ADA VOSS": "Ada Voss",
        "Gus Orr": None,  # a redirect to another laureate
        "Bo Lund": None,  # only a footballer is called that
        "Cy Orr": None,
        "Cy Orr (younger)": "Cy Orr (younger)",
        "Di E. Moss": None,
        "Emil R. Ek": "Émil Ek",
        "Flo Ash": None,  # her title leads to another subject
        'x" } DROP ALL {': None,
    }
    assert await titles_for(bench_with, expected) == list(expected.values())
    assert not any("DROP" in asked.get("query", "") for asked, _ in server.requests)


async def test_with_no_class_named_it_is_what_the_other_names_share(wiki, bench_with):
    poets = [poet(number) for number in range(12)]
    wiki(*poets, namesake(1, "Bo Lund"), namesake(2, poets[0].label))
    names = [each.label for each in poets]
    assert await titles_for(bench_with, [*names, "Bo Lund"], Population(id="p1")) == [*names, None]
    neighbours = ["Bo Lund", "Al Nobody", "Em Nobody"]
    assert await titles_for(bench_with, neighbours, Population(id="p1")) == [None] * 3


YEAR = {"name": "birth_year", "question": "In which year was this poet born?", "unit": "year"}
AGE = {"name": "lifespan", "question": "How old was this poet at death?", "unit": "years"}
HEIGHT = {"name": "height", "question": "How tall was this poet?", "unit": "cm"}
PEOPLE = {"name": "population", "question": "How many lived there?", "unit": "people"}
CENSUSES = [amount(5, P585=1990), amount(7, P585=2000, rank="preferred"), amount(6, P585=1995)]
AWARDS = [item("Q102", P585=1830), item("Q101", P585=1850), item("Q101", P585=1840)]
SPOUSE = {"name": "has_spouse", "question": "Did this poet marry?", "kind": "binary"}
FEMALE = {"name": "female", "question": "Was this poet a woman?", "kind": "binary"}
GENRE = {
    "name": "genre",
    "question": "Which genre?",
    "kind": "category",
    "levels": ["epic", "lyric"],
}


@pytest.mark.parametrize(
    ("column", "claims", "expected"),
    [
        (YEAR, {"P569": [date("+1801-01-01", rank="deprecated"), date("+1802-01-01")]}, 1802),
        (YEAR, {"P569": [date("+1801-01-01", rank="preferred"), date("+1802-01-01")]}, 1801),
        (YEAR, {"P569": [date("+1801-01-01"), date("+1802-01-01")]}, None),
        (YEAR, {"P569": [date("+1800-00-00", 7)]}, None),
        (YEAR, {"P569": [date("-0044-00-00", 9)]}, -44),
        (AGE, {"P569": [date("+1800-05-02")], "P570": [date("+1850-05-01")]}, 49),
        (AGE, {"P569": [date("-0010-00-00", 9)], "P570": [date("+0010-00-00", 9)]}, 19),
        (AGE, {"P569": [date("+1800-05-02")]}, None),
        (YEAR | {"name": "year_of_first_quill_prize"}, {"P166": AWARDS}, 1840),
        (YEAR | {"name": "year_of_quill_prize"}, {"P166": AWARDS}, None),
        (YEAR | {"name": "year_of_quill_prize"}, {"P166": AWARDS[:2]}, 1850),
        (HEIGHT, {"P2048": [amount(1.8, "Q11573")]}, 180),
        (HEIGHT, {"P2048": [amount(4, "Q999")]}, None),
        (HEIGHT, {"P2048": [qualified(amount(0.5, "Q11573"), "P3831")]}, None),
        (HEIGHT, {"P2048": [qualified(amount(0.5, "Q11573"), "P642"), amount(2, "Q11573")]}, 200),
        (HEIGHT, {"P2048": [qualified(amount(1.8, "Q11573"), "P459")]}, 180),
        (YEAR, {"P569": [qualified(date("+1801-01-01"), "P518")]}, None),
        (PEOPLE, {"P1082": CENSUSES}, 7),
        (PEOPLE | {"question": "How many lived there in 1995?"}, {"P1082": CENSUSES}, 6),
        (PEOPLE | {"question": "How many lived there in 2020?"}, {"P1082": CENSUSES}, None),
        (SPOUSE, {"P26": [item("Q1002", P582=1850)]}, 1),
        (SPOUSE, {"P26": [item("novalue")]}, 0),
        (SPOUSE, {"P26": [item("somevalue")]}, None),
        (SPOUSE, {}, None),
        (FEMALE, {"P21": [item("Q6581097")]}, 0),
        (FEMALE, {"P21": [item("Q6581072")]}, 1),
        (GENRE, {"P136": [item("Q50")]}, "lyric"),
    ],
)
async def test_a_statement_checks_a_column(wiki, bench_with, column, claims, expected):
    other = poet(2)
    other.claims["P26"] = [item("Q1001")]
    wiki(poet(1, claims=claims), other)
    async with bench_with(["Poet Number1", "Poet Number2"], check="wikidata") as (bench, entities):
        prop = Property.define("p1", **{"kind": "number"} | column)
        found = await bench.sources[0].look_up(entities[0], prop)
    assert (None if isinstance(found, Absent) else found.answer) == expected
    if expected is not None:
        assert found.address.endswith("/Q1001") and "CC0" in found.credit


async def test_a_class_is_sampled_at_random_and_its_frame_is_stated(wiki, bench_with, monkeypatch):
    society = Item("Q7", "A society", links={"P166": [PRIZE]}, title="A society", sitelinks=9)
    poets = [poet(number, sitelinks=1 + number % 2 * 8) for number in range(40)]
    wiki(*poets, poet(50, title=""), namesake(1, "Bo Lund"), society)
    async with bench_with(sample_from="wikidata") as (bench, _):
        first, again, other = [await bench.frame.draw(LAUREATES, 10, seed) for seed in (0, 0, 1)]
        assert first == again and first.entities != other.entities
        assert describe_frame(first.sampling) == (
            "A random 10 of the 40 Quill laureates in Wikidata (award received: Quill Prize, Q100) "
            "that have an English Wikipedia article."
        )
        monkeypatch.setattr(frame, "MOST_LISTED", 30)
        notable = (await bench.frame.draw(LAUREATES, 25, 0)).sampling
        assert (notable.frame_size, notable.floor) == (20, 5)
        assert "at least 5 Wikimedia sites" in describe_frame(notable)
        with pytest.raises(Unmeasurable, match="give its id"):
            await bench.frame.draw(LAUREATES.but(name="tall poets", singular="tall poet"), 10, 0)


@pytest.mark.parametrize("singular", ["Quill laureate", "Quill Prize winner"])
async def test_a_prize_is_found_among_many_names_that_begin_alike(wiki, bench_with, singular):
    wiki(poet(1), *(Item(f"Q{7000 + n}", f"Quill {n}") for n in range(30)))
    async with bench_with(sample_from="wikidata") as (bench, _):
        drawn = await bench.frame.draw(LAUREATES.but(singular=singular), 10, 0)
    assert [entity.name for entity in drawn.entities] == ["Poet Number1"]


async def test_a_member_is_one_by_any_statement_that_is_not_deprecated(wiki, bench_with):
    honours = {"P31": [HUMAN], "P166": ["Q101", "Q102"]}
    wiki(
        poet(1),
        poet(2, links=honours, ranks={"Q102": "preferred"}),
        poet(3, ranks={"Q101": "deprecated"}),
    )
    names = [f"Poet Number{number}" for number in (1, 2, 3)]
    async with bench_with(sample_from="wikidata") as (bench, _):
        drawn = await bench.frame.draw(LAUREATES, 10, 0)
    assert sorted(entity.name for entity in drawn.entities) == names[:2]
    assert await titles_for(bench_with, names) == [*names[:2], None]


@pytest.mark.parametrize("form", TIMEOUTS)
async def test_a_listing_that_times_out_is_tried_with_a_higher_floor(wiki, bench_with, form):
    server = wiki(*(poet(number, sitelinks=number) for number in range(30)))
    server.timeout, server.least_floor = TIMEOUTS[form], 10
    async with bench_with(sample_from="wikidata") as (bench, _):
        for count in (5, 10):
            sampling = (await bench.frame.draw(LAUREATES, count, 0)).sampling
            assert (sampling.floor, sampling.frame_size) == (10, 20)
    assert sum("?title" in asked.get("query", "") for asked, _ in server.requests) == 3


async def test_a_sample_is_never_extended_from_a_list_with_another_floor(wiki, bench_with):
    wiki(*(poet(number, sitelinks=number) for number in range(30)))
    for floor, count in ((0, 15), (10, 10)):
        async with bench_with(sample_from="wikidata") as (bench, _):
            sampling, entities = await bench.frame.draw(LAUREATES, 10, 0)
            bench.store.add(sampling.but(floor=floor), *entities)
            await draw_more(bench, LAUREATES, 5, None)
            assert bench.store.count(Entity) == count


async def test_a_listing_that_always_times_out_is_no_empty_class(wiki, bench_with):
    wiki(poet(1)).least_floor = 1000
    async with bench_with(sample_from="wikidata") as (bench, _):
        with pytest.raises(SourceUnavailable, match="cut short"):
            await bench.frame.draw(LAUREATES, 10, 0)


async def test_a_label_for_all_languages_and_an_odd_name_are_linked(wiki, bench_with):
    odd = ['Al "Ink" Roe', "Bo O'Day & Son", "李白", "C# | D"]
    titles = [*odd[:3], "C sharp"]
    wiki(*(poet(n, name, title=titles[n], language="mul") for n, name in enumerate(odd)))
    assert await titles_for(bench_with, [*odd, "\\u0022 }"]) == [*titles, None]


async def test_an_articles_infobox_and_powers_reach_the_reader(wiki, bench_with):
    text = "{{Infobox writer|height = {{convert|180|cm|in}}}}Al Roe wrote 10<sup>24</sup> odes."
    wiki(poet(1, "Al Roe", text=text))
    async with bench_with(["Al Roe"], read="wikipedia") as (bench, entities):
        page = (await bench.reader.document(entities[0])).page
    assert page.text == "Al Roe wrote 10²⁴ odes.\n\n## Infobox\n\nHeight: 180 cm"


def test_a_study_ends_checked_with_its_frame_and_credited_quotes(wiki, serve):
    wiki(*map(poet, range(80)))
    run = armchair.test(
        "Quill laureates who were born later died younger",
        properties=COLUMNS,
        exposure="birth_year",
        outcome="lifespan",
        sample_from="wikidata",
        sample_size=60,
        read="wikipedia",
        check="wikidata",
        run="run",
        **serve(script).options,
    )
    (finding,) = run.ranked()
    assert (finding.grade, finding.read) == ("checked", True) and finding.effect < -0.8
    assert any("A random 60 of the 80 Quill laureates" in note for note in finding.notes)
    checks = query(run, "SELECT quote, address, credit FROM cells WHERE state = 'checked'")
    assert len(checks) == 72 and checks["quote"].str.startswith("date of birth: 2 May").all()
    assert checks["credit"].str.endswith("Wikidata, CC0").all()
    read = query(run, "SELECT quote, address, credit FROM cells WHERE state = 'estimated'")
    assert len(read) == 120 and read["quote"].str.contains("was a poet").all()
    assert read["address"].str.startswith("https://en.wikipedia.org/wiki/Poet_").all()
    assert read["credit"].str.endswith("https://creativecommons.org/licenses/by-sa/4.0/").all()


@given(st.dates(), st.dates())
def test_a_date_is_read_back_from_text_and_years_are_completed_ones(first, second):
    start, end = (Moment(d.year, d.month, d.day) for d in sorted((first, second)))
    assert moment_in(f"She (born {start}) left.", start.year) == start
    years = years_between(start, end)
    assert (start.year + years, *start[1:]) <= end < (start.year + years + 1, *start[1:])
