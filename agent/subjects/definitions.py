"""From a planned column to the property whose cells are asked for."""

import re
from datetime import date

from armchair.memory.records import Kind, PlannedColumn, Population, Property
from armchair.tools.cells.privacy import HAS_DIED
from armchair.tools.templates import render_blocks

from ..prompts import PROMPTS

_RATINGS = 5
_OLDEST = 125
_OWN_DEATH = re.compile(
    r"\b(at death|lifespan|life span|longevity)\b|\bdeath of this\b"
    r"|\b(their|his|her) (own )?death\b|\bthis [\w -]+? (die[ds]?\b|live\?)"
)


def define_column(planned: PlannedColumn, population: Population) -> Property:
    kind: Kind = "number" if planned.indicators else planned.kind or "number"
    people, question = population.realm == "people", planned.question
    parts = render_blocks(PROMPTS / "property_parts.jinja", column=planned)
    low, high = _bounds(planned, kind, people)
    if kind == "ordinal" and (planned.levels or planned.max is None):
        question = parts["rating"]
    prop = Property.define(
        population.id,
        name="_".join(re.findall(r"[\w'-]+", planned.name)),
        kind=kind,
        question=question or parts["signs"],
        unit="signs" if planned.indicators else planned.unit * (kind == "number"),
        min=low if planned.min is None else planned.min,
        max=high if planned.max is None else planned.max,
        levels=planned.levels * (kind == "category"),
        indicators=planned.indicators,
        examples=planned.examples,
        phrases=planned.phrases,
        # A model would make up a living person's age at death.
        requires=HAS_DIED * bool(people and _OWN_DEATH.search(question.casefold())),
    )
    return prop.as_a_code() if population.text_column else prop


def _bounds(planned: PlannedColumn, kind: Kind, people: bool) -> tuple[float | None, float | None]:
    """Only those that cannot be wrong. A small model's own would cut off the whales."""
    if planned.indicators:
        return 0, len(planned.indicators)
    if kind in ("binary", "ordinal"):
        return (0, 1) if kind == "binary" else (1, len(planned.levels) or _RATINGS)
    question = planned.question.casefold()
    if re.search(r"\b(what|which) year (was|were|did)\b", question):
        return None, date.today().year
    if people and re.match(r"how old (is|was) this [\w-]+ (at|when)\b|at what age\b", question):
        return 0, _OLDEST
    return None, None
