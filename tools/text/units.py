"""Units as people write them, and conversions between them."""

import re
from dataclasses import dataclass
from functools import cache
from typing import Any

from armchair.memory.records import Property

SCALES = {"thousand": 1e3, "million": 1e6, "billion": 1e9, "trillion": 1e12, "mn": 1e6, "bn": 1e9}
_SCALE = rf"\b({'|'.join(SCALES)})s?\b"
_LENGTH = (
    r"(?:(?:kilo|centi|milli|pico)?met(?:er|re)s?|km|cm|mm|miles?|mi|m|f(?:ee|oo)t|ft|inch(?:es)?)"
)
_TIME = r"(?:years?|months?|weeks?|days?|hours?|minutes?|seconds?|(?<=/)[hs])"
# Only these go to Pint, which would read "1736 in Leeds" as inches and "a" as a year.
_MEASURE = (
    rf"(?:(?:sq|square|cubic) {_LENGTH}|{_LENGTH}[23²³]|mph|knots?|{_TIME}|{_LENGTH}"
    r"|hectares?|ha|acres?|(?:kilo|milli)?grams?|kg|mg|g|lbs?|pounds?|ounces?|oz|tonnes?"
    r"|lit(?:er|re)s?|gallons?|(?:°|degrees? )(?:celsius|fahrenheit|c|f)|kelvins?|k"
    r"|(?:kilo)?watts?)"
)
_MONEY = {"$": r"\$|\bdollars?\b|\busd\b", "€": r"€|\beuros?\b|\beur\b", "£": r"£|\bgbp\b|sterling"}
_PER = r"(?:/|\bper )(1,?000(?:,?000)?|10,?000|100,?000|100|thousand|million)\b"


@dataclass(frozen=True)
class Unit:
    kind: str  # "physical", "%", "per", a currency sign, or "" for a plain count
    detail: str = ""  # a physical unit's name, or the number after "per"


def scale_in(unit: str) -> float:
    """1e9 for "USD billions", and 1 for "per million people"."""
    unit = re.sub(r"^(?:x ?)?['\u2019]?1?,?000s?$", "thousand", unit.casefold())
    found = re.search(_SCALE, re.split(r"/|\bper\b", unit)[0])
    return SCALES[found[1]] if found else 1


def unit_of(text: str) -> Unit:
    """The unit that a text starts with."""
    text = re.split(r"[(;]|, ", text.casefold().replace("sq.", "sq").strip())[0]
    text = re.sub(rf"^{_SCALE}( of)? ?", "", text)
    if re.match(r"%|per ?cent", text):
        return Unit("%")
    rate = re.match(
        rf"(?P<above>{_MEASURE}|[a-z ]{{0,20}}?) ?(?:/|\bper )(?P<below>{_MEASURE})(?!\w)", text
    )
    if rate and re.fullmatch(_MEASURE, rate["above"]):
        return Unit("physical", f"{rate['above']}/{rate['below']}")
    if rate and not re.fullmatch(_TIME, rate["below"]):  # people per square mile
        return Unit("physical", f"1/{rate['below']}")
    if physical := re.match(rf"{_MEASURE}(?![\w/])", text):
        return Unit("physical", physical[0])
    if per := re.match(rf"[^\d]{{0,40}}?{_PER}", text):
        return Unit("per", str(SCALES.get(per[1]) or float(per[1].replace(",", ""))))
    lead = " ".join(text.split()[:4])
    return Unit(next((sign for sign, words in _MONEY.items() if re.search(words, lead)), ""))


def converted(value: float, unit: Unit, wanted: Unit) -> float | None:
    if unit.kind != wanted.kind:
        return None
    if unit.kind == "per":
        value *= float(wanted.detail) / float(unit.detail)
    if unit.kind == "physical" and unit != wanted:
        import pint

        try:
            value = (
                _registry().Quantity(value, _pint(unit.detail)).to(_pint(wanted.detail)).magnitude
            )
        except pint.PintError:
            return None
    return value


def asks_for_a_year(prop: Property) -> bool:
    return prop.unit.casefold() == "year" or bool(
        re.search(r"(?i)\b(what|which) year", prop.question)
    )


def _pint(name: str) -> str:
    if degrees := re.fullmatch(r"(?:°|degrees? )([cf])\w*", name):
        return f"deg{degrees[1].upper()}"
    return "kelvin" if name == "k" else re.sub(r"(?<=[a-z])([23])\b", r"**\1", name)


@cache
def _registry() -> Any:
    import pint

    return pint.UnitRegistry()
