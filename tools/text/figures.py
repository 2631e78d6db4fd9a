"""Numbers, units and lists as they are written in a sentence."""

import re
from collections.abc import Sequence

from armchair.memory.records import Association, FindingKind, Grounding, Property

# Units whose singular only drops the s. No rule would do for "species" or "celsius".
_COUNTED = (
    "(?:percentage )?point|year|month|week|day|hour|minute|second|dollar|euro|degree|time|mile"
    "|(?:kilo|centi|milli)?(?:metre|meter|gram|litre|liter)|pound|tonne|ton|page|word"
)


def listed(items: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def plural(count: float, word: str, many: str = "") -> str:
    return f"{count:,g} {word}" if count == 1 else f"{count:,.12g} {many or f'{word}s'}"


def shorten(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most - 1]}…"


def amount(number: float, figures: int = 3) -> str:
    rounded = float(f"{number:.{figures}g}") + 0.0
    return f"{rounded:,.0f}" if abs(rounded) >= 10_000 else f"{rounded:g}"


def every_digit(number: float) -> str:
    """A year has no comma."""
    return f"{number + 0.0:,.15g}" if abs(number) >= 10_000 else f"{number + 0.0:.15g}"


def figure(effect: float, kind: FindingKind) -> str:
    """A correlation just off zero keeps its sign and a digit, as a grade may turn on it."""
    if kind == "share":
        return f"{effect:.0%}"
    return amount(effect, 1) if 0.0001 <= abs(effect) < 0.005 else f"{effect:z.2f}"


def statistic(result: Association | Grounding, kind: FindingKind = "association") -> str:
    effect, low, high = (figure(each, kind) for each in (result.effect, *result.interval))
    what = {"share": "a share of", "types": "its weakest link has r ="}.get(kind, "r =")
    return f"{what} {effect}, 95% interval {low} to {high}"


def shown_unit(prop: Property) -> str:
    """Empty for one that says nothing more, as in "Gini index (index)"."""
    if prop.indicators:
        return f"points out of {len(prop.indicators)}"
    unit = prop.unit.casefold()
    if unit in ("index", "score", "ratio", "count", "number", "year", prop.label.casefold()):
        return ""
    return "%" if unit in ("%", "percent", "percentage") else prop.unit


def with_unit(number: str, unit: str) -> str:
    if number == "1":
        unit = re.sub(rf"^({_COUNTED})s\b", r"\1", unit)
    return number + (unit if unit in ("", "%") else f" {unit}")
