"""A small model's numbers, as it says them."""

import llguidance
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from armchair.memory.records import Call, Property, Token
from armchair.tools.cells.amounts import grammar, read_amount


def column(unit="", low=None, high=None, question="How much?"):
    return Property.define(name="x", kind="number", question=question, unit=unit, min=low, max=high)


def read(prop, reply, tokens=()):
    call = Call(id="", key="", model="", purpose="", request={}, reply=reply, tokens=list(tokens))
    return read_amount(call, prop, average=True)


def allows(prop, reply):
    bytes_only = llguidance.LLTokenizer("byte")
    matcher = llguidance.LLMatcher(bytes_only, llguidance.grammar_from("gbnf", grammar(prop)))
    return matcher.consume_tokens(list(reply.encode())) and matcher.is_accepting()


@pytest.mark.parametrize(
    ("prop", "reply", "value"),
    [
        (column("dollars"), " 3.5 trillion dollars", 3.5e12),
        (column("billion dollars"), " 3.5 trillion", 3500),
        (column("billion dollars", 0, 30_000), " 323 billion", 323),
        (column("billion dollars"), " 323", 323),
        (column("dollars"), " $3,500 to $4,000", 3750),
        (column("$M"), " 1.5 billion", 1500),
        (column(question="What is its population, in millions?"), " 39.5 million", 39.5),
        (column().but(name="population_millions"), " 39.5 million", 39.5),
        (column(question="How many live in cities of over a million?"), " 2 million", 2e6),
        (column(), " 4.8 million people", 4.8e6),
        (column("kg", 0, 200_000), " 40 tons", 40_000),
        (column("kg"), " 20-30 grams", 0.025),
        (column("metres"), " 1,000 feet", 304.8),
        (column("days", 5, 800), " 22 months", 669.625),
        (column("years"), " 6 months", 0.5),
        (column("degrees Celsius"), " -12 to -8 degrees", -10),
        (column("%", 0, 100), " 12.5%", 12.5),
        (column("year"), " 100 BC", -100),
        (column("year"), " 1769-", 1769),
        (column("year"), " 1769.", 1769),
        (column("year", 1200, 2020), " 1500 BC", None),
        (column("days", 5, 800), " 22 years", None),
        (column("%", 0, 100), " 140", None),
    ],
)
def test_an_amount_is_put_into_the_unit_of_its_column(prop, reply, value):
    assert allows(prop, reply)
    reading = read(prop, reply)
    assert (reading.value, reading.state) == (value, "invalid" if value is None else "estimated")


def test_an_unsure_amount_is_averaged_before_it_is_converted():
    unsure = Token(text="20", alternatives={"20": 0.4, "30": 0.4, "500": 0.1})
    tokens = [Token(text=" ", alternatives={}), unsure, Token(text=" grams", alternatives={})]
    reading = read(column("kg", 0, 10), " 20 grams", tokens)
    assert (reading.value, reading.doubt) == (0.025, pytest.approx(0.6))


@given(
    st.sampled_from([column("kg", 0, 500), column("year", -500, 2000), column("", -5, 1e7)]),
    st.from_regex(
        r" ?\$?-?[\d,.]{0,6}(-| to )?[\d,.]{0,4}( million)?( BC| tons| g)?", fullmatch=True
    ),
)
@example(column("kg", 0, 500), " 1.2.3-4")
def test_no_reply_gives_a_value_out_of_range(prop, reply):
    reading = read(prop, reply)
    assert (reading.value is None) == (reading.state != "estimated")
    assert reading.value is None or prop.admits(reading.value)
