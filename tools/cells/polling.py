"""A simulated person's chance of giving each answer to a survey question, in several wordings.

The embedded model's token probabilities give the chances. Any other model states them, since many
endpoints have no token probabilities.
"""

import math
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

from armchair.memory.records import Call, Property, Reading

from ..models.replies import json_object
from ..models.request import Request, object_schema
from ..templates import render_blocks
from .parsing import INVALID, parse_value

_TEMPLATE = Path(__file__).parent / "prompts" / "poll.jinja"
LETTERS = "ABCDEFGHI"
WORDINGS = 4
_REWORDED = (2, 3)
_REVERSED = (1, 2)  # so that each of a question's two forms is asked in both orders
_LEAST_ON_THE_LETTERS = 0.05  # with less probability, the model was not answering the question
_TOTAL_WITHIN = 0.1


def poll_request(person: str, prop: Property, wording: int, embedded: bool) -> Request:
    options = list(prop.options)
    shown = {letter: options[i] for letter, i in zip(LETTERS, _order(prop, wording), strict=False)}
    blocks = render_blocks(
        _TEMPLATE,
        person=person,
        question=prop.rewording if prop.rewording and wording in _REWORDED else prop.question,
        options=shown,
        wording=wording,
        embedded=embedded,
    )
    if not embedded:
        shares = {"type": ["array", "null"], "items": {"type": "number"}}
        return Request(
            purpose="cell", prompt=blocks["prompt"], reply_schema=object_schema(value=shares)
        )
    return Request(
        purpose="cell",
        **blocks,
        grammar=f'root ::= " " [A-{LETTERS[len(shown) - 1]}]',
        max_tokens=1,
        start_suffices=True,
        probabilities=True,
    )


def read_poll(call: Call, prop: Property, wording: int) -> Reading:
    letters = list(LETTERS[: len(prop.options)])
    if call.tokens:
        alternatives = call.tokens[0].alternatives.items()
        weights = [sum(p for text, p in alternatives if text.strip() == each) for each in letters]
        if sum(weights) < _LEAST_ON_THE_LETTERS:
            return INVALID
    elif isinstance(
        said := (json_object(call.reply) or {"value": call.reply}).get("value", []), list
    ):
        weights = [each for each in said if type(each) in (int, float) and 0 <= each <= 100]
        whole = any(math.isclose(sum(weights), total, rel_tol=_TOTAL_WITHIN) for total in (1, 100))
        if not (whole and len(weights) == len(said) == len(letters)):
            return INVALID
    else:  # one answer, by its letter or its words
        shown = [list(prop.options)[place] for place in _order(prop, wording)]
        choice = prop.but(kind="category", levels=[*shown, *letters])
        one = parse_value(("yes" if said else "no") if isinstance(said, bool) else said, choice)
        if one.label is None:
            return one
        chosen = shown if one.label in shown else letters
        weights = [float(each == one.label) for each in chosen]
    in_order = dict(zip(_order(prop, wording), weights, strict=True))
    chances = [in_order[place] / sum(weights) for place in range(len(weights))]
    return _reading(chances[::-1] if prop.reverse_keyed and wording in _REWORDED else chances, prop)


def pooled(readings: Sequence[Reading], prop: Property) -> Reading:
    """Every wording must have its answer, or the wordings could not be compared."""
    if missing := next((reading for reading in readings if reading.chances is None), None):
        return missing
    by_option = zip(*(reading.chances or [] for reading in readings), strict=True)
    return _reading(list(map(fmean, by_option)), prop).but(call_id=readings[0].call_id)


def variance(reading: Reading, prop: Property) -> float:
    """Of the answers that people with just these traits would give."""
    mean, codes = reading.expected or 0, prop.options.values()
    return sum(p * (code - mean) ** 2 for p, code in zip(reading.chances or [], codes, strict=True))


def _reading(chances: list[float], prop: Property) -> Reading:
    codes = list(prop.options.values())
    return Reading(
        state="estimated",
        value=codes[chances.index(max(chances))],
        expected=sum(chance * code for chance, code in zip(chances, codes, strict=True)),
        chances=[round(chance, 6) for chance in chances],
    )


def _order(prop: Property, wording: int) -> list[int]:
    """A scale is only reversed. Options that have no order are rotated too."""
    places = list(range(len(prop.options)))
    if len(set(prop.options.values())) < len(places) and wording in _REWORDED:
        places = places[len(places) // 2 :] + places[: len(places) // 2]
    return places[::-1] if wording in _REVERSED else places
