import pytest

from armchair.memory.records import Call, Property, Token
from armchair.tools.cells.ratings import Scale, read_rating
from armchair.tools.cells.requests import cell_request


def column(question, low=1, high=5, kind="ordinal", unit=""):
    return Property.define(name="x", kind=kind, question=question, min=low, max=high, unit=unit)


@pytest.mark.parametrize(
    ("prop", "ends"),
    [
        (column("How wet is it, from 1 (dry) to 5 (soaked)?"), ("dry", "soaked")),
        (column("How wet is it, from 5 (soaked) to 1 (dry)?"), ("dry", "soaked")),
        (column("How wet? Rate it from 1 to 3: 1 = dry; 2 = damp; 3 = wet.", 1, 3), ("dry", "wet")),
        (column("Wetness, where 1 means dry and 5 means very wet"), ("dry", "very wet")),
        (column("How wet is it?"), ("", "")),
        (column("Rate its wetness.", 0, 10, "number"), ("", "")),
        (column("How calm is it?", -3, 3, "number", "score"), ("", "")),
        (column("How many legs has it?", 0, 8), None),
        (column("Which period holds this element?", 1, 7), None),
        (column("How hard is it on the Mohs scale?", 1, 10), None),
        (column("What is its birth rate?", 0, 10, "number"), None),
        (column("How long is it?", 0, 10, "number", "metres"), None),
        (column("What is its latitude?", -90, 90, "number"), None),
    ],
)
def test_a_rating_is_told_from_a_fact(prop, ends):
    scale = Scale.of(prop)
    assert (scale and (scale.low, scale.high)) == ends


def test_a_rating_is_the_mean_of_its_words():
    said = Token(text=" high", alternatives={" high": 0.5, " medium": 0.25, " low": 0.05})
    call = Call(id="", key="", model="", purpose="", request={}, reply=" high", tokens=[said])
    prop = column("How wet is it?")
    reading = read_rating(cell_request("x", prop, True, None, hint=""), call, prop)
    assert (reading.value, reading.expected) == (4, pytest.approx(1 + 4 * 0.625 / 0.8))
