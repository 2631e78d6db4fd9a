"""The unit and scale that a column asks for, whether its unit, its question or its name says so."""

import re
from functools import lru_cache

from armchair.memory.records import Property

from .units import (
    CURRENCIES,
    SCALE,
    YEARS,
    Unit,
    asks_for_a_year,
    converted,
    leading_unit,
    scale_in,
    unit_of,
    without_scale,
)

_BEFORE_A_UNIT = re.compile(rf"(?i)\b(?:in|many|what) |\(|(?=\bper (?:\d|sq|{SCALE}))")
_SCALE_ASKED = re.compile(
    rf"(?i)(?:\bin |\bmany |\()(?:(?:usd|eur|gbp|us\$|[$€£]) ?)?({SCALE})s?\b"
)
_SCALE_NAMED = re.compile(rf"(?i)(?<!per )\b({SCALE}s|[mb]n)\b|(?<=\b(?:usd|eur|gbp) )({SCALE})$")
_POINT_IN_TIME = re.compile(r"(?i)(?:second|minute|hour|day|week|month|year|decade|century)\b")
_AN_AGE = re.compile(r"(?i)^age\b|\b(?:how old|what age)\b")


def asks_for_an_age(prop: Property) -> bool:
    return bool(_AN_AGE.search(prop.label) or _AN_AGE.search(prop.question))


def unit_asked(prop: Property) -> Unit:
    """A unit such as "people" is an answer too, so only a missing one is looked for elsewhere."""
    if leading_unit(prop.unit) != (Unit(""), "") or asks_for_a_year(prop):
        return unit_of(prop.unit)
    found = (unit for unit in (unit_in(prop.question), _unit_named(prop.label)) if unit.kind)
    unit = next(found, YEARS if asks_for_an_age(prop) else Unit(""))
    return Unit("") if unit.kind == "%" and prop.max == 1 else unit


def scale_asked(prop: Property) -> float:
    """1e6 for a column in millions."""
    named = _SCALE_NAMED.search(prop.label)
    scales = (
        scale_in(prop.unit),
        scale_in_question(prop.question),
        scale_in(named[0] if named else ""),
    )
    return next((scale for scale in scales if scale != 1), 1)


def as_asked(prop: Property, value: float, unit: Unit) -> float | None:
    """A whole amount in the column's unit and scale, or None if it measures something else."""
    same = converted(value, unit, unit_asked(prop))
    return None if same is None else float(f"{same / scale_asked(prop):.12g}")


@lru_cache(maxsize=1024)
def unit_in(question: str) -> Unit:
    """Of "How tall is it, in feet?", "How many hours does it sleep?" or "Area (km2)"."""
    counts_things = False
    for before in _BEFORE_A_UNIT.finditer(question):
        lead, rest = before[0].lower(), question[before.end() :]
        if counts_things and lead == "in ":  # "How many children had she in years of famine?"
            continue
        counts_things |= lead == "many "
        unit = unit_of(rest)
        if unit.kind in CURRENCIES:  # "in US dollars", but not "in Spain cost a dollar"
            unit = unit_of(" ".join(without_scale(rest).split()[:2]))
        if unit.kind and not _POINT_IN_TIME.match(rest):
            return unit
    return Unit("")


def scale_in_question(question: str) -> float:
    found = _SCALE_ASKED.search(question)
    return scale_in(found[1]) if found else 1


@lru_cache(maxsize=1024)
def _unit_named(label: str) -> Unit:
    """Of "weight kg", but not of "birth year", "litters per year" or "population m"."""
    words = re.sub(rf"\b{SCALE}s?\b$", "", label).split()
    for start in range(1, len(words)):
        ending = " ".join(words[start:]).strip("()")
        unit, rest = leading_unit(ending)
        is_one = len(ending) > 1 and words[start - 1] != "per" and not _POINT_IN_TIME.match(ending)
        if unit.kind and not rest and is_one:
            return unit
    return Unit("")
