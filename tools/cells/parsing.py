"""From a reply to a typed value. Whatever is not clearly one value is missing, never guessed."""

import math
import re
import unicodedata

from armchair.memory.records import Property, Reading

from ..models.replies import json_object, without_thoughts
from ..text.asked import as_asked, unit_asked
from ..text.units import CURRENCIES, leading_unit, scale_in, unit_of, without_scale

YES = {"yes", "true", "1"}
NO = {"no", "false", "0"}
UNKNOWN = Reading(state="unknown")
INVALID = Reading(state="invalid")

_NOT_KNOWN = re.compile(
    r"|null|none|n/?a|nan|\?|-|unknown|unsure|uncertain|no data"
    r"|not (known|sure|available|applicable)|i (do not|don't) know"
)
_REFUSAL = re.compile(
    r"\b(sorry|i (can ?not|can't|won't|will not|am unable|am not able)|i'm (unable|not able))\b"
)
_NUMBER = re.compile(
    r"(?i)(?:(?:about|around|roughly|approximately|approx\.?|circa|ca?\.|~|≈) ?)?"
    r"(?P<currency>[$€£])?"
    r"(?P<digits>[-+]?(?:(?:[1-9][0-9]{0,2}(?:,[0-9]{3})+|[0-9]+)(?:\.[0-9]+)?|\.[0-9]+)"
    r"(?:e[-+]?[0-9]{1,3})?)"
    r" ?(?P<unit>.*)"
)
_TONS = re.compile(r"(?i)\btons?\b")


def parse_reply(text: str, prop: Property) -> Reading:
    text = without_thoughts(text)
    if "{" not in text:
        return parse_value(text.strip("`"), prop) if text else INVALID
    fields = {key.casefold(): value for key, value in (json_object(text) or {}).items()}
    for key in ("value", prop.name.casefold(), prop.label.casefold()):
        if key in fields:
            value, unit = fields[key], str(fields.get("unit") or "")
            if prop.kind == "number" and _NUMBER.fullmatch(str(value)) and unit not in str(value):
                value = f"{value} {unit}"
            return parse_value(value, prop)
    return INVALID


def parse_value(raw: object, prop: Property) -> Reading:
    if raw is None:
        return UNKNOWN
    if not isinstance(raw, str | int | float):
        return INVALID
    written = _plain(str(raw))
    text = written.casefold()
    # A level may itself be called "none" or "unknown".
    if label := next((level for level in prop.levels if _plain(level).casefold() == text), None):
        return Reading(state="estimated", label=label)
    if _NOT_KNOWN.fullmatch(text):
        return UNKNOWN
    if _REFUSAL.search(text):
        return Reading(state="refused")
    if prop.kind == "binary":
        answer = text.removesuffix(".0")
        return Reading(state="estimated", value=answer in YES) if answer in YES | NO else INVALID
    number = None if prop.kind == "category" else _number(written, prop)
    if number is None or not prop.admits(number) or (prop.kind == "ordinal" and number % 1):
        return INVALID
    return Reading(state="estimated", value=number)


def _plain(text: str) -> str:
    text = unicodedata.normalize("NFKC", text)
    text = text.replace("\N{MINUS SIGN}", "-").replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")
    return " ".join(text.split()).rstrip(".").strip("\"'* ")


def _number(text: str, prop: Property) -> float | None:
    match = _NUMBER.fullmatch(text)
    if match is None:
        return None
    said = match["unit"]
    if sign := match["currency"]:
        said = said if unit_of(said).kind == sign else f"{said} {sign}".strip()
    number = in_columns_unit(float(match["digits"].replace(",", "")), said, prop)
    return number if number is not None and math.isfinite(number) else None


def in_columns_unit(number: float, said: str, prop: Property) -> float | None:
    """A number with the scale and unit `said` after it. What is not said is the column's own."""
    if not said or _spelling(said) == _spelling(prop.unit):
        return number
    name = without_scale(said)
    number *= scale_in(said.removesuffix(name))
    own = without_scale(prop.unit)
    if _spelling(name) in ("", _spelling(own), _spelling(own.partition(" of ")[0])):
        return as_asked(prop, number, unit_asked(prop)) if name != said else number
    # A model's ton could be of either kind, but its guess is rougher than their difference.
    unit, rest = leading_unit(_TONS.sub("tonnes", name))
    has_more = rest not in ("", "old") or (unit.kind in CURRENCIES and re.search(r"\d", name))
    if has_more or not unit.kind:
        return None
    return as_asked(prop.but(unit=_TONS.sub("tonnes", prop.unit)), number, unit)


def _spelling(unit: str) -> str:
    return unit.casefold().removesuffix("s") if len(unit) > 3 else unit.casefold()
