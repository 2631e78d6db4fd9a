"""Numbers in running text, with their units and years."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from unicodedata import normalize

from armchair.memory.records import Property

from .asked import as_asked, asks_for_an_age, scale_in_question, unit_asked, unit_in
from .units import SCALE, YEARS, Unit, asks_for_a_year, scale_in, unit_of

_NUMBER = re.compile(
    r"(?<![\w.,/])(?P<sign>[-\N{MINUS SIGN}\N{EN DASH}])?(?P<currency>[$€£])?"
    r"(?P<digits>\d{1,3}(?:,\d{3})+(?:\.\d+)?|\d+(?:\.\d+)?)(?![.,]?\d|st\b|nd\b|rd\b|th\b|s\b)"
    r"(?: ?[x\u00d7] ?10\^?(?P<power>(?<=\^)[-\u2212]?\d\d?"
    r"|\u207b?[\u2070\u00b9\u00b2\u00b3\u2074-\u2079]{1,2}))?"
    rf"(?: ?(?P<scale>{SCALE})\b)?"
)
_TO = r"\s?[-\N{EN DASH}]\s?"
_YEAR = r"(?<![\d,.])(?:1[5-9]|20)\d\d(?![\d,]\d|\d)"
_BASE_YEAR = re.compile(
    r"(?i)\bconstant \d{4}"
    r"|\d{4} ?(?:= ?100|(?:US|international)[ -]?(?:\$|dollars)|dollars|prices|PPP)"
)
RECENT = 15  # years
_PRESENT = re.compile(r"(?i)\b(?:is|are|does|do|has|have|can|lives?)\b")
_PAST = re.compile(r"(?i)\b(?:was|were|did|had)\b")
_AGED = re.compile(r"(?i)\b(?:age[ds]?|life expectancy)\b")
_CLAUSE_END = re.compile(
    r";|, (?:and|but|up|down|while|compared|against)\b| (?:and|but|while) (?=\D)"
)


@dataclass(frozen=True)
class Mention:
    start: int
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
        if re.fullmatch(r"\d+\.\d{3}", match["digits"]) and re.search(r"\d,\d\d?\b", text):
            continue  # beside a decimal comma, the point may mark thousands
        start = max((end.end() for end in _CLAUSE_END.finditer(before)), default=0)
        end = _CLAUSE_END.search(after)
        after = after[: end.start()] if end else after
        negative = match["sign"] or re.match(r" ?B\.?C\b|\s?BCE", after)
        written = float(match["digits"].replace(",", "")) * (-1 if negative else 1)
        scale = scale_in(match["scale"]) if match["scale"] else scale_in_question(_lead_in(before))
        power = normalize("NFKC", match["power"] or "0").replace("\N{MINUS SIGN}", "-")
        found.append(
            Mention(
                start=match.start(),
                written=written,
                value=float(Decimal(str(written)).scaleb(int(power))) * scale,
                unit=Unit(match["currency"]) if match["currency"] else unit_of(after),
                years=frozenset(stated_years(f"{before[start:]} {after}") or stated_years(before)),
            )
        )
    return found


def years_in(text: str) -> set[str]:
    return set(re.findall(_YEAR, text))


def stated_years(text: str) -> set[str]:
    """Those that a figure is for: not the base year of "constant 2015 US$"."""
    return years_in(_BASE_YEAR.sub(" ", text))


def in_unit_of(prop: Property, value: float, unit: Unit, context: str) -> float | None:
    """The value converted, or None if the two units cannot be reconciled."""
    wanted = unit_asked(prop)
    if not unit.kind and wanted.kind:
        # A bare number takes the unit from what leads up to it: "Area (km2): 83", or "aged 48".
        aged = asks_for_a_year(prop) or asks_for_an_age(prop) or _AGED.search(context)
        stated = [*re.findall(r"\([^()]+\)", context), f"in {_lead_in(context)}"]
        given = (each for each in map(unit_in, stated) if each.kind)
        unit = YEARS if aged and wanted == YEARS else next(given, unit)
    return as_asked(prop, value, unit)


def _lead_in(text: str) -> str:
    """The label or question that the first number answers, as in "Population (millions): 5.2"."""
    found = re.match(r"(?:[^\d()]|\([^()]*\))*[:?]", text)
    return found[0] if found else ""


def is_for_another_year(mention: Mention, prop: Property) -> bool:
    """With two years in its clause, it could be for either."""
    wanted = stated_years(prop.question)
    return bool(wanted and mention.years - wanted)


def is_about_today(prop: Property) -> bool:
    question = prop.question
    timeless = stated_years(f"{prop.label} {question}") or asks_for_a_year(prop)
    return bool(_PRESENT.search(question)) and not (timeless or _PAST.search(question))


def is_recent(years: Collection[str]) -> bool:
    """Whether a figure for them can answer a question about today. A forecast cannot."""
    return not years or 0 <= date.today().year - max(map(int, years)) <= RECENT
