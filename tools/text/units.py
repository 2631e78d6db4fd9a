"""Units and scales as people write them. Pint knows the spellings, and converts."""

import re
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from armchair.memory.records import Property

if TYPE_CHECKING:
    import pint

SCALES = {"thousand": 1e3, "million": 1e6, "billion": 1e9, "trillion": 1e12}
_SCALES = SCALES | {"mn": 1e6, "bn": 1e9}
SCALE = rf"(?i:{'|'.join(_SCALES)})"

# Pint also knows the are, the point and the cup, so only these are taken for units.
_PERIODS = {"day", "week", "month", "year"}
_TIMES = {"second", "minute", "hour", *_PERIODS, "decade", "century"}
_UNITS = {
    *_TIMES,
    *(f"{prefix}meter" for prefix in ("", "kilo", "centi", "milli", "micro", "nano", "pico")),
    *("inch", "foot", "yard", "mile", "hectare", "acre", "liter", "milliliter", "gallon"),
    *("milligram", "gram", "kilogram", "metric_ton", "ounce", "pound"),
    *("mile_per_hour", "kilometer_per_hour", "knot"),
    *("kelvin", "degree_Celsius", "degree_Fahrenheit"),
    *(f"{prefix}watt{hour}" for prefix in ("", "kilo", "mega", "giga") for hour in ("", "_hour")),
}
_MORE_OFTEN_OTHER_THINGS = {
    *"adhlstw",
    "as",
    "has",
    "in",
    "ins",
    "kn",
    "kt",
    "mcm",
    "min",
    "mis",
    "mum",
    "um",
}
CURRENCIES = {
    "$": r"\$|\bdollars?\b|\busd\b",
    "€": r"€|\beuros?\b|\beur\b",
    "£": r"£|\bgbp\b|sterling",
}

_MEASURE = re.compile(
    r"(?i)(?:(?P<square>sq|square) |(?P<cubic>cubic) )?(?P<degrees>° ?|degrees? )?"
    r"(?P<word>[a-zµμ]+)(?P<power>[23²³])?(?!\w)"
)
_RATE = re.compile(
    r"(?i)(?P<above>[a-z23²³ ]{0,20}?) ?(?P<by>/|\bper |\b(?:an?|each) )(?P<below>.+)"
)
_PER_SO_MANY = re.compile(rf"(?i)[^\d]{{0,40}}?(?:/|\bper )(10*(?:,000)+|100+|{SCALE})\b")
_SHORT_SCALE = re.compile(r"(?i)(?:usd|us\$|[$€£]) ?([kmb])|([kmb]) ?(?:usd|[$€£])")


@dataclass(frozen=True)
class Unit:
    kind: str  # "physical", "%", "per", a currency sign, or "" for a plain count
    detail: str = ""  # a physical unit as Pint writes it, or the number after "per"


YEARS = Unit("physical", "year")


def scale_in(unit: str) -> float:
    """1e9 for "USD billions" or "$B", and 1 for "per million people"."""
    if short := _SHORT_SCALE.fullmatch(unit):
        return 1000.0 ** " kmb".index((short[1] or short[2]).lower())
    unit = re.sub(r"^(?:x ?)?['\u2019]?1?,?000s?$", "thousand", unit.casefold())
    found = re.search(rf"\b({SCALE})s?\b", re.split(r"/|\bper\b", unit)[0])
    return _SCALES[found[1]] if found else 1


def without_scale(unit: str) -> str:
    return re.sub(rf"(?i)^{SCALE}s?\b(?: of\b)? ?", "", unit)


def unit_of(text: str) -> Unit:
    """The unit that a text starts with."""
    return leading_unit(text)[0]


def leading_unit(text: str) -> tuple[Unit, str]:
    """The unit that a text starts with, and what follows it."""
    text = without_scale(re.sub(r"(?i)\bsq\.", "sq", text).strip())
    clause = re.split(r"[(;]|, ", text, maxsplit=1)[0]
    unit, end = _unit_and_end(clause)
    return unit, text[end:].strip()


def converted(value: float, unit: Unit, wanted: Unit) -> float | None:
    """None if the two do not measure the same thing."""
    if unit.kind != wanted.kind:
        return None
    if unit.kind == "per":
        return value * float(wanted.detail) / float(unit.detail)
    if unit == wanted:
        return value
    names = [unit.detail, wanted.detail]
    if sum("/" in name for name in names) == 1:  # "40 hours" answers for "hours a week"
        parts = (name.partition("/") for name in names)
        names = [above if below in _PERIODS else above + by + below for above, by, below in parts]
    import pint

    try:
        return float(_registry().Quantity(value, names[0]).m_as(names[1]))
    except pint.PintError:
        return None


def asks_for_a_year(prop: Property) -> bool:
    return prop.unit.casefold() == "year" or bool(
        re.search(r"(?i)\b(what|which) year", prop.question)
    )


def _unit_and_end(text: str) -> tuple[Unit, int]:
    if percent := re.match(r"(?i)%|per ?cent(?:age)?\b|pct\b", text):
        return Unit("%"), percent.end()
    above, end = _measure(text)
    if rate := _RATE.match(text):
        below, length = _measure(rate["below"], is_surely_one=rate["by"] == "/")
        if below and above and end == rate.end("above"):
            return Unit("physical", f"{above}/{below}"), rate.start("below") + length
        is_a_density = below not in _TIMES and rate["by"].lower() in ("/", "per ")
        if below and is_a_density:  # people per square mile
            return Unit("physical", f"1/{below}"), rate.start("below") + length
    if above and not text[end:].startswith("/"):
        return Unit("physical", above), end
    if per := _PER_SO_MANY.match(text):
        count = _SCALES.get(per[1].lower()) or float(per[1].replace(",", ""))
        return Unit("per", str(count)), per.end()
    lead = " ".join(text.split()[:4])
    for sign, names in CURRENCIES.items():
        if money := re.search(f"(?i){names}", lead):
            return Unit(sign), money.end()
    return Unit(""), 0


def _measure(text: str, is_surely_one: bool = False) -> tuple[str, int]:
    """The physical unit at the start of a text, and where it ends."""
    if not (found := _MEASURE.match(text)):
        return "", 0
    word = found["word"]
    if found["degrees"]:
        word = f"°{word.upper()}" if word.lower() in ("c", "f") else word
    elif word.lower() in _MORE_OFTEN_OTHER_THINGS and not is_surely_one:
        return "", 0
    if not (name := _name_of(word)):
        return "", 0
    power = "2" if found["square"] else "3" if found["cubic"] else found["power"]
    return f"{name}**{'2' if power in '2²' else '3'}" if power else name, found.end()


@lru_cache(maxsize=10_000)
def _name_of(word: str) -> str:
    """As it is written first, since MW is not mW."""
    for spelling in (word, word.lower(), word.upper() if len(word) == 1 else ""):
        for prefix, name, _ in _registry().parse_unit_name(spelling):
            if prefix + name in _UNITS:
                return prefix + name
    return ""


@cache
def _registry() -> "pint.UnitRegistry":
    import pint

    return pint.UnitRegistry()
