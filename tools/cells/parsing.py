"""From a reply to a typed value. Whatever is not clearly one value is missing, never guessed."""

import math
import re
import unicodedata
from decimal import Decimal

from armchair.memory.records import Property, Reading

from ..models.replies import json_object, without_thoughts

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
_SCALES = {"thousand": 10**3, "million": 10**6, "billion": 10**9, "trillion": 10**12}
_NUMBER = re.compile(
    r"(?:(?:about|around|roughly|approximately|approx\.?|circa|ca?\.|~|≈) ?)?(?P<currency>\$)?"
    r"(?P<digits>[-+]?(?:(?:[1-9][0-9]{0,2}(?:,[0-9]{3})+|[0-9]+)(?:\.[0-9]+)?|\.[0-9]+)"
    r"(?:e[-+]?[0-9]{1,3})?)"
    rf" ?(?P<scale>{'|'.join(_SCALES)})? ?(?P<unit>.*)"
)
_DAYS = {"day": 1, "week": 7, "month": 30.4375, "year": 365.25}
_UNIT_SPELLINGS = {
    "percent": "%",
    "percentage": "%",
    "kilogram": "kg",
    "gram": "g",
    "kilometre": "km",
    "kilometer": "km",
    "metre": "m",
    "meter": "m",
    "centimetre": "cm",
    "centimeter": "cm",
    "kelvin": "k",
    "years old": "year",
    "usd": "$",
    "dollar": "$",
    "us dollar": "$",
}


def parse_reply(text: str, prop: Property) -> Reading:
    text = without_thoughts(text)
    if "{" not in text:
        return parse_value(text.strip("`"), prop) if text else INVALID
    fields = {key.casefold(): value for key, value in (json_object(text) or {}).items()}
    for key in ("value", prop.name.casefold(), prop.label.casefold()):
        if key in fields:
            stated_unit = fields.get("unit")
            if prop.kind == "number" and not _same_unit(_plain(str(stated_unit or "")), prop):
                return UNKNOWN if fields[key] is None else INVALID
            return parse_value(fields[key], prop)
    return INVALID


def parse_value(raw: object, prop: Property) -> Reading:
    if raw is None:
        return UNKNOWN
    if not isinstance(raw, str | int | float):
        return INVALID
    text = _plain(str(raw))
    # A level may itself be called "none" or "unknown".
    if label := next((level for level in prop.levels if _plain(level) == text), None):
        return Reading(state="estimated", label=label)
    if _NOT_KNOWN.fullmatch(text):
        return UNKNOWN
    if _REFUSAL.search(text):
        return Reading(state="refused")
    if prop.kind == "binary":
        answer = text.removesuffix(".0")
        return Reading(state="estimated", value=answer in YES) if answer in YES | NO else INVALID
    number = None if prop.kind == "category" else _number(text, prop)
    if number is None or not prop.admits(number) or (prop.kind == "ordinal" and number % 1):
        return INVALID
    return Reading(state="estimated", value=number)


def _plain(text: str) -> str:
    text = unicodedata.normalize("NFKC", text).casefold()
    text = text.replace("\N{MINUS SIGN}", "-").replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")
    return " ".join(text.split()).rstrip(".").strip("\"'* ")


def _number(text: str, prop: Property) -> float | None:
    match = _NUMBER.fullmatch(text)
    if match is None:
        return None
    number = Decimal(match["digits"].replace(",", ""))
    if match["scale"]:
        # "1.2 million" is 1.2 where the column is itself counted in millions.
        own = (scale for word, scale in _SCALES.items() if word in _plain(prop.unit))
        number = number * _SCALES[match["scale"]] / next(own, 1)
    days = [_DAYS.get(_unit(text)) for text in (match["unit"], _plain(prop.unit))]
    if days[0] and days[1]:
        number = number * Decimal(days[0]) / Decimal(days[1])
    elif not _same_unit(match["unit"] or match["currency"] or "", prop):
        return None
    return float(number) if math.isfinite(number) else None


def _same_unit(stated: str, prop: Property) -> bool:
    """Only durations are converted. Any other unit is rejected: "5 lb" is never stored as 5 kg."""
    if not stated:
        return True
    wanted = _plain(prop.unit)
    return _unit(stated) in (_unit(wanted), _unit(wanted.partition(" of ")[0]))


def _unit(text: str) -> str:
    singular = text.removesuffix("s") if len(text) > 3 else text
    return _UNIT_SPELLINGS.get(text) or _UNIT_SPELLINGS.get(singular, singular)
