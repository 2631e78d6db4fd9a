"""A small model's number, said in its own way and then put into the column's unit.

Held to the column's unit, it drops what does not fit: an elephant's gestation becomes 22 days, and
an economy of 3.5 trillion dollars becomes 3.5.
"""

import re
from itertools import accumulate

from armchair.memory.records import Call, Property, Reading

from ..models.grammar import one_of
from ..text.asked import scale_asked
from ..text.units import CURRENCIES, SCALES, asks_for_a_year, scale_in
from .parsing import INVALID, in_columns_unit, parse_reply, parse_value
from .uncertainty import with_probabilities

DIGITS = r"""
digits ::= ([0-9]{1,15} | [1-9] [0-9]{0,2} ("," [0-9]{3}){1,4}) ("." "0"{0,8} [0-9]{1,3})?
""".strip()
STOPS = ["\n", ". ", " (", " per"]

_SHORT_TIMES = ("days", "weeks", "months")
# The words that the grammar offers, by what they measure.
_FAMILIES = (
    (*_SHORT_TIMES, "years"),
    ("mg", "g", "grams", "kg", "kilograms", "tonnes", "tons", "ounces", "pounds", "lbs"),
    ("mm", "cm", "m", "metres", "meters", "km", "kilometres", "inches", "feet", "miles"),
)
_NEXT_SENTENCE = r'"." ("\n"+ | " " ([A-Z(] [a-z]* | "\n"*))?'
_LARGE = 100_000
_IN_A_SHORT_TIME = re.compile(r",? \(?in (days|weeks|months)\b\)?,?")
_NUMBER = r"-?\d+(?:,\d{3})*(?:\.\d+)?"
_SAID = re.compile(
    rf" ?\$?(?P<first>{_NUMBER})(?:(?:-| to )\$?(?P<last>{_NUMBER}))?"
    rf"(?P<scale> (?:{'|'.join(SCALES)}))? ?(?P<word>.*)"
)


def is_an_amount(prop: Property) -> bool:
    """Not a share of one, which the model would say as a percentage."""
    return prop.kind == "number" and not (prop.max is not None and 0 < prop.max <= 1)


def picks_its_unit(prop: Property) -> bool:
    return is_an_amount(prop) and prop.unit.casefold() in _SHORT_TIMES


def question_of(prop: Property) -> str:
    return _IN_A_SHORT_TIME.sub("", prop.question) if picks_its_unit(prop) else prop.question


def grammar(prop: Property) -> str:
    """Every natural way to go on must be allowed, or the model is forced to write another digit."""
    number = '"$"? ' * bool(re.search(CURRENCIES["$"], f"{prop.unit} {prop.question}".lower()))
    number += '"-"? digits' if prop.min is None or prop.min < 0 else "digits"
    units = [f" {unit}" for unit in _family(prop)]
    nouns = prop.unit.split()[:1] or ["years", "people", *prop.label.split()[-1:]]
    ends = [*STOPS, "%", "°", *units, *(f" {noun}" for noun in nouns)]
    if asks_for_a_year(prop):
        ends += [" BC", " AD", "-"]
        number = number.replace("digits", "[0-9]{1,6}")
        rest = ""
    else:
        rest = f'(("-" | " to ") {number})? '
        if prop.max is None or prop.max * scale_asked(prop) >= _LARGE:
            rest += f"{one_of(f' {scale}' for scale in SCALES)}? "
    end = one_of(units) if picks_its_unit(prop) else f"({one_of(ends)} | {_NEXT_SENTENCE})?"
    return f'root ::= " " {number} {rest}{end}\n{DIGITS}'


def read_amount(call: Call, prop: Property, average: bool) -> Reading:
    """A range counts as its middle."""
    if not (said := _SAID.fullmatch(call.reply)):
        return parse_reply(call.reply, prop)
    factor = _factor(said["scale"], said["word"], prop)
    least, most = (None if end is None else end / factor for end in (prop.min, prop.max))
    as_said = prop.but(min=least, max=most) if factor > 0 else prop.but(min=most, max=least)
    if said["last"]:
        middle = sum(float(said[end].replace(",", "")) for end in ("first", "last")) / 2
        reading = parse_value(middle, as_said)
    else:
        tokens = call.tokens or []
        ends = accumulate(len(token.text) for token in tokens)
        own = [token for token, end in zip(tokens, ends, strict=True) if end <= said.end("first")]
        own = [token for token in own if "$" not in token.text]
        reading = parse_value(said["first"], as_said)
        reading = with_probabilities(reading, own, as_said, average=average)
    if reading.value is None:
        return INVALID
    value, expected = (
        None if each is None else float(f"{each * factor:.12g}")
        for each in (reading.value, reading.expected)
    )
    return reading.but(value=value, expected=expected)


def numbers_in(text: str) -> list[float]:
    """The dash of a range is no minus sign."""
    return [float(each.replace(",", "")) for each in re.findall(rf"(?<!\d){_NUMBER}", text)]


def _family(prop: Property) -> tuple[str, ...]:
    """The units that can be converted to the column's."""
    own = (family for family in _FAMILIES if prop.unit.casefold() in family)
    return () if asks_for_a_year(prop) else next(own, ())


def _factor(scale: str | None, word: str, prop: Property) -> float:
    factor = scale_in(scale) / scale_asked(prop) if scale else 1
    if word in _family(prop):  # of the column's unit alone, as its scale is in already
        factor *= in_columns_unit(1, word, prop.but(name="", question="")) or 1
    return -factor if word == "BC" else factor
