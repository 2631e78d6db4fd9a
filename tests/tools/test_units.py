"""A column's unit and scale are those that it asks for, wherever it says so."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import armchair
from armchair.tools.cells.parsing import parse_value
from armchair.tools.text.asked import scale_asked, unit_asked
from armchair.tools.text.units import Unit, converted, unit_of
from support.checking import library, look_up, number


@pytest.mark.parametrize(
    ("name", "question", "unit", "scale"),
    [
        ("population", "How many people live in this town, in millions?", "", 1e6),
        ("population_thousands", "How many people live here?", "", 1e3),
        ("gdp", "What is its GDP in billions of US dollars?", "$", 1e9),
        ("gdp_usd_billion", "What is its GDP?", "$", 1e9),
        ("gdp", "What is its GDP (USD millions)?", "$", 1e6),
        ("weight_kg", "How heavy is it?", "kg", 1),
        ("area_sq_km", "How large is it?", "km2", 1),
        ("height", "How tall is it, in feet?", "ft", 1),
        ("sleep", "How many hours does it sleep in a day?", "hours", 1),
        ("murders", "How many murders are there per 100,000 people?", "per 100,000", 1),
        ("cases", "How many cases are there per million people?", "per million", 1),
        ("cases", "How many cases are there (per million)?", "per million", 1),
        ("urban", "What percentage of its people live in towns?", "%", 1),
        ("x", "How old is this person?", "years", 1),
        ("birth_year", "When was this person born?", "", 1),
        ("litters_per_year", "How many litters has it in a year?", "", 1),
        ("visits", "How many visits were there in year one?", "", 1),
        ("cities", "How many live in cities of over a million?", "", 1),
        ("sweets", "How many sweets in Spain cost a dollar?", "", 1),
        ("children", "How many children had she in years of famine?", "", 1),
        ("children", "How many children are over 10 years old?", "", 1),
        ("schools", "How many schools have over 50% girls?", "", 1),
    ],
)
def test_the_question_or_the_name_can_give_the_unit(name, question, unit, scale):
    column = number(name, question)
    assert (unit_asked(column), scale_asked(column)) == (unit_of(unit), scale)


@pytest.mark.parametrize("words", ["in Leeds", "a year later", "are left", "has been", "mum said"])
def test_a_common_word_is_no_unit(words):
    assert unit_of(words) == Unit("")


LENGTHS = st.sampled_from(["m", "Metres", "km", "feet", "ft", "inches", "miles", "mm"])


@given(st.floats(1e-3, 1e6), LENGTHS, LENGTHS)
def test_a_reply_in_any_unit_is_the_same_amount(value, said, wanted):
    stored = parse_value(f"{value} {said}", number("x", "?", wanted)).value
    assert converted(stored, unit_of(wanted), unit_of(said)) == pytest.approx(value)


@given(st.text(max_size=30) | st.text("kmg/2² °per sq1,0%$(", max_size=20), LENGTHS)
def test_no_text_is_an_error(text, other):
    converted(1, unit_of(text), unit_of(other))
    unit_asked(number(text or "x", text))


IN_MILLIONS = number("population", "What is the population of this town, in millions?")
CASES = [
    (IN_MILLIONS, "Alderby has a population of 39.5 million people.", 39.5, 39.5),
    (IN_MILLIONS, "Alderby has a population of 39,500,000.", 39_500_000, 39.5),
    (IN_MILLIONS, "Population (thousands): 39,500", 39_500, 39.5),
    (IN_MILLIONS, "Population in millions: 39.5", 39.5, 39.5),
    (number("area_km2", "What is its area?"), "Alderby has an area of 500 hectares.", 500, 5),
    (number("wall", "How long is its wall, in metres?"), "Alderby's wall is 2 km long.", 2, 2000),
    (number("wall", "How long is its wall, in metres?"), "Alderby's wall has 12 gates.", 12, None),
    (number("work", "What is its work?", "hours per week"), "Work: 40 hours", 40, 40),
    (number("work", "How many hours of work has it?"), "Hours of work: 40", 40, 40),
]


@pytest.mark.parametrize(("column", "line", "said", "value"), CASES)
async def test_a_check_is_in_the_unit_that_was_asked_for(column, line, said, value):
    found = await look_up(library(f"# Alderby\n{line}"), "Alderby", column, said)
    assert getattr(found, "answer", None) == value


@pytest.mark.parametrize(("column", "line", "said", "value"), [c for c in CASES if c[-1]])
def test_so_is_a_cell_that_is_read(serve, column, line, said, value):
    library(line, "Alderby.txt")
    endpoint = serve(lambda body: {"quote": line, "value": said})
    asked = {column.name: [column.question, f"0-100000000 {column.unit}"]}
    made = armchair.table(asked, entities=["Alderby"], read="docs", **endpoint.options)
    assert made.frame[column.name].tolist() == [value]


@pytest.mark.parametrize(
    ("column", "table", "value"),
    [
        (IN_MILLIONS, "town,Population (thousands)\nAlderby,39500\nBirk,1", 39.5),
        (IN_MILLIONS, "town,Population (millions)\nAlderby,39.5\nBirk,1", 39.5),
        (number("wall", "How long is the wall in m?"), "town,Wall (km)\nAlderby,2\nBirk,1", 2000),
        (number("age", "What is its age, in months?"), "town,Age (years)\nAlderby,2\nBirk,1", 24),
    ],
)
async def test_so_is_a_figure_from_a_table(column, table, value):
    assert (await look_up(library(table, "towns.csv"), "Alderby", column)).answer == value
