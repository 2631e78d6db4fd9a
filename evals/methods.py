"""Named recipes for remembered cells: the paper's methods, and ideas that were tried.

Names combine with "+", as in `direct-structured+corrected`.
"""

import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

from armchair.memory.records import InputError, Property, Reading
from armchair.tools.cells.parsing import INVALID, NO, YES, parse_reply, parse_value
from armchair.tools.cells.recipe import Recipe
from armchair.tools.text.units import SCALE

PROMPTS = Path(__file__).parent / "prompts"


def parse_prose(text: str, prop: Property) -> Reading:
    """For the report styles, which answer in sentences: the first words that are a valid value."""
    if (whole := parse_reply(text, prop)).state != "invalid":
        return whole
    pattern = rf"-?\d[\d,]*(?:\.\d+)?(?: {SCALE})?"
    if prop.kind in ("binary", "category"):
        pattern = "|".join(map(re.escape, prop.levels or sorted(YES | NO)))
    restated = set(re.findall(r"\d+", f"{prop.question} {prop.unit}"))
    for found in re.findall(rf"(?<![\w.])(?:{pattern})(?!\w)", text, re.IGNORECASE):
        reading = parse_value(found.rstrip(","), prop)
        if reading.state == "estimated" and found.rstrip(",") not in restated:
            return reading
    return INVALID


@dataclass(frozen=True)
class Method:
    name: str
    recipe: Recipe
    hint: Literal["earlier", "random", "extreme", "recall"] | None = None
    centred: bool = False


def _style(name: str, **changes: Any) -> dict[str, Any]:
    return {"template": PROMPTS / f"{name}.jinja", "average": False, **changes}


_RECIPES: dict[str, dict[str, Any]] = {
    "default": {},
    "direct-structured": _style("direct-structured"),
    "direct-descriptive": _style("direct-descriptive"),
    "report-structured": _style("report-structured", parse=parse_prose, max_tokens=32),
    "report-descriptive": _style("report-descriptive", parse=parse_prose, max_tokens=32),
    "corrected": {"second_look": "always"},
    "recheck": {"second_look": "doubtful"},
    "repeats": {"repeats": 3},
    "guess": {"unknown_names": "guess"},
    "likeliest": {"average": False},
    "name-last": {"template": PROMPTS / "name-last.jinja"},
    "offer-null": {"template": PROMPTS / "offer-null.jinja"},
}
_AROUND_THE_RECIPE: dict[str, dict[str, Any]] = {
    "conditioned": {"hint": "earlier"},
    "random-examples": {"hint": "random"},
    "extreme-examples": {"hint": "extreme"},
    "recall": {"hint": "recall"},
    "centred": {"centred": True},
}


def method_named(name: str) -> Method:
    method = Method(name, Recipe())
    for part in name.split("+"):
        if part in _RECIPES:
            method = replace(method, recipe=replace(method.recipe, **_RECIPES[part]))
        elif part in _AROUND_THE_RECIPE:
            method = replace(method, **_AROUND_THE_RECIPE[part])
        else:
            known = ", ".join([*_RECIPES, *_AROUND_THE_RECIPE])
            raise InputError(f"There is no method {part!r}. Choose from {known}; join with +.")
    return method
