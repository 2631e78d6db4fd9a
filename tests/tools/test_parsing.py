import json
from functools import partial

import pytest
from hypothesis import given
from hypothesis import strategies as st

from armchair.memory.records import Property, Reading, Token
from armchair.tools.cells.parsing import parse_reply
from armchair.tools.cells.requests import Stencil, cell_request
from armchair.tools.cells.uncertainty import combine, with_probabilities, without_lean


def prop(kind, **fields):
    return Property.define(name="it", kind=kind, question="?", **fields)


AGE = prop("number", unit="years", min=0, max=120)
PEOPLE = prop("number", unit="people")
MILLIONS = prop("number", unit="millions of people")
SHARE = prop("number", unit="% of population", min=0, max=100)
WEIGHT = prop("number", unit="kg")
DOLLARS = prop("number", unit="USD billions")
FLAG = prop("binary")
RATING = prop("ordinal", min=1, max=5)
COLOUR = prop("category", levels=["Red", "none"])


@pytest.mark.parametrize(
    ("column", "reply", "answer"),
    [
        (AGE, '{"value": 0}', 0),
        (AGE, '```json\n{"value": "42 years"}\n```', 42),
        (AGE, '<think>{"value": 9}</think>Here: {"Value": 42}', 42),
        (AGE, "42.", 42),
        (AGE, '{"value": "18 months"}', 1.5),
        (prop("number", unit="days"), "2 weeks", 14),
        (PEOPLE, '{"value": "about 1.2 million"}', 1_200_000),
        (PEOPLE, '{"value": "1,234"}', 1234),
        (PEOPLE, '{"value": 1.5e3}', 1500),
        (MILLIONS, '{"value": "1.2 million"}', 1.2),
        (MILLIONS, '{"value": "1.4 billion"}', 1400),
        (MILLIONS, '{"value": 1.2, "unit": "millions of people"}', 1.2),
        (AGE, '{"value": 6, "unit": "months"}', 0.5),
        (AGE, '{"value": "42 years old", "unit": "years"}', 42),
        (WEIGHT, '{"value": "5 lb"}', 2.26796185),
        (WEIGHT, '{"value": "2 Tons"}', 2000),
        (DOLLARS, '{"value": "$2.5 trillion"}', 2500),
        (DOLLARS, '{"value": "$2,000,000,000"}', 2),
        (DOLLARS, '{"value": "3 billion US dollars"}', 3),
        (prop("number", unit="degrees Celsius"), "212 °F", 100),
        (prop("number", unit="MW"), "500 kW", 0.5),
        (prop("number").but(question="How tall is it, in metres?"), "150 cm", 1.5),
        (prop("number").but(name="population_millions"), "1.4 billion", 1400),
        (SHARE, '{"value": "45%"}', 45),
        (SHARE, '{"value": "45 percent"}', 45),
        (FLAG, '{"value": false}', 0),
        (FLAG, "Yes.", 1),
        (RATING, '{"value": "4"}', 4),
        (COLOUR, '{"value": "red"}', "Red"),
        (COLOUR, '{"value": "None"}', "none"),
    ],
)
def test_a_clear_reply_gives_its_value(column, reply, answer):
    reading = parse_reply(reply, column)
    assert (reading.state, reading.answer) == ("estimated", answer)


@pytest.mark.parametrize(
    ("column", "reply", "state"),
    [
        (AGE, '{"value": null}', "unknown"),
        (AGE, '{"value": "N/A"}', "unknown"),
        (COLOUR, '{"value": null}', "unknown"),
        (AGE, "I'm sorry, I can't help with that.", "refused"),
        (AGE, '{"value": "25-30"}', "invalid"),
        (AGE, '{"value": 1987}', "invalid"),
        (AGE, '{"value": 4', "invalid"),
        (AGE, '{"value": "over 50"}', "invalid"),
        (AGE, '{"value": "6 kg"}', "invalid"),
        (AGE, '{"value": 6, "unit": "kg"}', "invalid"),
        (AGE, '{"value": "25 years or 30"}', "invalid"),
        (WEIGHT, '{"value": "5 lb 3 oz"}', "invalid"),
        (WEIGHT, '{"value": "5 stone"}', "invalid"),
        (DOLLARS, '{"value": "€5 billion"}', "invalid"),
        (DOLLARS, '{"value": "5 to 6 dollars"}', "invalid"),
        (DOLLARS, '{"value": "$5 lb"}', "invalid"),
        (AGE, '{"value": true}', "invalid"),
        (AGE, '{"value": [1, 2]}', "invalid"),
        (AGE, '{"value": 1} or {"value": 2}', "invalid"),
        (AGE, "", "invalid"),
        (PEOPLE, '{"value": "1,5"}', "invalid"),
        (PEOPLE, '{"value": 1,234}', "invalid"),
        (PEOPLE, '{"value": "1e999"}', "invalid"),
        (PEOPLE, '{"value": Infinity}', "invalid"),
        (FLAG, '{"value": 0.7}', "invalid"),
        (FLAG, "No idea", "invalid"),
        (RATING, '{"value": 3.5}', "invalid"),
        (COLOUR, '{"value": "mauve"}', "invalid"),
    ],
)
def test_any_other_reply_is_missing_with_its_state(column, reply, state):
    assert parse_reply(reply, column) == Reading(state=state)


@given(st.floats(allow_nan=False, allow_infinity=False))
def test_any_number_survives(number):
    assert parse_reply(json.dumps({"value": number}), PEOPLE).value == number


@given(
    st.text() | st.text('{}":, value0123456789.-e'), st.sampled_from([AGE, FLAG, RATING, COLOUR])
)
def test_no_text_gives_an_error_or_a_value_out_of_range(text, column):
    for reply in (text, json.dumps({"value": text})):
        reading = parse_reply(reply, column)
        assert (reading.answer is None) == (reading.state != "estimated")
        assert reading.value is None or column.admits(reading.value)


def weighed(column, *tokens):
    tokens = [Token(text=text, alternatives=others) for text, others in tokens]
    reading = parse_reply("".join(token.text for token in tokens), column)
    return with_probabilities(reading, tokens, column, average=True)


def test_a_yes_or_no_carries_its_probability():
    reading = weighed(
        FLAG, ('{"value":', {}), (" true", {" true": 0.6, " false": 0.2, " null": 0.2}), ("}", {})
    )
    assert (reading.value, reading.measurement, reading.doubt) == pytest.approx((1, 0.75, 0.5))


def test_an_unsure_number_is_averaged_over_answers_of_its_magnitude():
    reading = weighed(
        AGE, (" ", {}), ("60", {"60": 0.4, "70": 0.3, "80": 0.1, "6": 0.1, "198": 0.1})
    )
    assert (reading.value, reading.doubt) == pytest.approx((66, 0.6))


def test_a_recalled_number_and_a_small_count_are_left_as_stated():
    assert weighed(AGE, ("60", {"60": 0.7, "90": 0.3})).value == 60
    count = weighed(AGE, ("4", {"4": 0.5, "2": 0.25, "0": 0.25}))
    assert (count.value, count.measurement) == (4, 2.5)


def test_a_small_number_is_not_dragged_by_an_answer_of_another_magnitude():
    assert weighed(PEOPLE, ("5", {"5": 0.5, "500": 0.1})).measurement == 5


def test_correcting_a_lean_moves_only_the_close_calls():
    def answer(p):
        return without_lean(weighed(FLAG, (" false", {" true": p, " false": 1 - p})), 0.75).value

    assert (answer(0.4), answer(0.1)) == (1, 0)


def test_repeats_give_a_median_or_a_vote_and_a_tie_is_unknown():
    def said(*values):
        return [Reading(state="unknown" if v is None else "estimated", value=v) for v in values]

    assert combine(said(50, 52, 110), AGE).value == 52
    assert combine(said(50, 52, 110), AGE).doubt == pytest.approx(1 / 3)
    assert combine(said(1, 1, 1, 0), FLAG).measurement == 0.75
    assert combine(said(1, 0), FLAG).state == "unknown"
    assert combine(said(50, None, None), AGE).state == "unknown"


@pytest.mark.parametrize(
    ("question", "asked"),
    [
        ("Does this animal have teeth?", "Does the animal bass have teeth?"),
        ("Was this Nobel laureate a woman?", "Was the Nobel laureate bass a woman?"),
        ("Is this a fish?", "bass: Is this a fish?"),
    ],
)
def test_the_embedded_model_gets_the_name_inside_a_yes_or_no_question(question, asked):
    stencil = Stencil(
        partial(cell_request, embedded=True, template=None, hint=""), FLAG.but(question=question)
    )
    assert stencil.request("bass").prefill == f"{asked} Answer:"


@given(st.text(min_size=1).map(str.strip).filter(bool), st.booleans())
def test_a_stencil_gives_the_request_that_the_template_would(name, embedded):
    column = AGE.but(question="How old is this person?")
    direct = partial(cell_request, prop=column, embedded=embedded, template=None, hint="")
    assert Stencil(direct, column).request(name) == direct(name)
