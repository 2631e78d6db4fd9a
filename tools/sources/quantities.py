"""Numbers in running text, with their units and years."""

import re
from dataclasses import dataclass
from functools import cache
from typing import Any

from armchair.memory.records import Property

_SCALES = {"thousand": 1e3, "million": 1e6, "billion": 1e9, "trillion": 1e12}
_LENGTH = (
    r"(?:(?:kilo|centi|milli|pico)?met(?:er|re)s?|km|cm|mm|m|miles?|mi|f(?:ee|oo)t|ft|inch(?:es)?)"
)
# Only these go to Pint, which would read "1736 in Leeds" as inches and "a" as a year.
_PHYSICAL = (
    rf"(?:(?:sq|square|cubic) {_LENGTH}|{_LENGTH}[23²³]|km/h|mph|knots?|{_LENGTH}|hectares?|acres?"
    r"|(?:kilo|milli)?grams?|kg|mg|g|lbs?|pounds?|ounces?|oz|tonnes?|lit(?:er|re)s?|gallons?"
    r"|years?|months?|weeks?|days?|hours?|minutes?|seconds?"
    r"|(?:°|degrees? )(?:celsius|fahrenheit|c|f)|kelvins?|k|(?:kilo)?watts?)(?![\w/])"
)
_MONEY = {"$": r"\$|\bdollars?\b|\busd\b", "€": r"€|\beuros?\b|\beur\b", "£": r"£|\bgbp\b|sterling"}
_PER = r"(?:/|\bper )(1,?000(?:,?000)?|10,?000|100,?000|100|thousand|million)\b"
_NUMBER = re.compile(
    r"(?<![\w.,/])(?P<sign>[-\N{MINUS SIGN}])?(?P<currency>[$€£])?"
    r"(?P<digits>\d{1,3}(?:,\d{3})+(?:\.\d+)?|\d+(?:\.\d+)?)(?![.,]?\d|st\b|nd\b|rd\b|th\b|s\b)"
    rf"(?: (?P<scale>{'|'.join(_SCALES)})\b)?"
)
_TO = r"\s?[-\N{EN DASH}]\s?"
_YEAR = r"(?<![\d,.])(?:1[5-9]|20)\d\d(?![\d,]\d|\d)"
_CLAUSE_END = re.compile(r";|, (?:and|but|up|down|while)\b| (?:and|but|while) (?=\D)")


@dataclass(frozen=True)
class Unit:
    kind: str  # "physical", "%", "per", a currency sign, or "" for a plain count
    detail: str = ""  # a physical unit's name, or the number after "per"


@dataclass(frozen=True)
class Mention:
    start: int
    clause: tuple[int, int]
    written: float  # without its scale word
    value: float
    unit: Unit
    years: frozenset[str]  # those that its clause gives


def mentions(text: str, prop: Property) -> list[Mention]:
    """Every single number. Half of a range is not one, nor is the "1,000" of "per 1,000"."""
    found = []
    for match in _NUMBER.finditer(text):
        before, after = text[: match.start()], text[match.end() :]
        ranged = re.search(rf"\d%?(?:{_TO}| to )$", before) or re.match(
            rf"%?(?:{_TO}| to )\d", after
        )
        if (ranged and not asks_for_a_year(prop)) or before.endswith("per "):
            continue
        start = max((end.end() for end in _CLAUSE_END.finditer(before)), default=0)
        end = _CLAUSE_END.search(after)
        after = after[: end.start()] if end else after
        written = float(match["digits"].replace(",", "")) * (-1 if match["sign"] else 1)
        found.append(
            Mention(
                start=match.start(),
                clause=(start, match.end() + len(after)),
                written=written,
                value=written * _SCALES.get(match["scale"] or "", 1),
                unit=Unit(match["currency"]) if match["currency"] else unit_of(after),
                years=frozenset(
                    re.findall(_YEAR, f"{before[start:]} {after}")
                    or re.findall(_YEAR, before + after)
                ),
            )
        )
    return found


def unit_of(text: str) -> Unit:
    """The unit that a text starts with."""
    text = re.split(r"[(;]|, ", text.casefold().strip())[0]
    if re.match(r"%|per ?cent", text):
        return Unit("%")
    if physical := re.match(_PHYSICAL, text):
        return Unit("physical", physical[0])
    if per := re.match(rf"[^\d]{{0,40}}?{_PER}", text):
        return Unit("per", str(_SCALES.get(per[1]) or float(per[1].replace(",", ""))))
    lead = " ".join(text.split()[:4])
    return Unit(next((sign for sign, words in _MONEY.items() if re.search(words, lead)), ""))


def in_unit_of(prop: Property, value: float, unit: Unit, context: str) -> float | None:
    """The value converted, or None if the two units cannot be reconciled."""
    scale = next((size for word, size in _SCALES.items() if prop.unit.startswith(word)), 1)
    wanted = unit_of(re.sub(rf"^({'|'.join(_SCALES)})s?( of)?", "", prop.unit))
    if not unit.kind and wanted.kind:
        # A bare number takes the unit from its heading, as in "Area (km2): 83" or "aged 48".
        stated = (unit_of(part) for part in re.findall(r"\((?:in |as )?([^()]+)\)", context))
        aged = wanted.detail.startswith("year") and (
            asks_for_a_year(prop) or "age" in context.lower()
        )
        unit = wanted if aged else next((each for each in stated if each.kind), unit)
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
    return float(f"{value / scale:.12g}")


def is_for_another_year(mention: Mention, prop: Property) -> bool:
    wanted = set(re.findall(_YEAR, prop.question))
    return bool(wanted and mention.years and not wanted & mention.years)


def asks_for_a_year(prop: Property) -> bool:
    return prop.unit.casefold() == "year" or bool(
        re.search(r"(?i)\b(what|which) year", prop.question)
    )


def _pint(name: str) -> str:
    if degrees := re.fullmatch(r"(?:°|degrees? )([cf])\w*", name):
        return f"deg{degrees[1].upper()}"
    return "kelvin" if name == "k" else re.sub(r"(?<=[a-z])([23])$", r"**\1", name)


@cache
def _registry() -> Any:
    import pint

    return pint.UnitRegistry()
