"""Columns that are the years between two dates. A model finds dates well, and subtracts badly."""

import re
from pathlib import Path

from armchair.memory.records import Property, Unmeasurable

from ..models.gateway import Gateway
from ..models.steps import Reply, ask_step
from ..tasks import Once
from ..text.units import asks_for_a_year

_PROMPT = Path(__file__).parent / "prompts" / "span.jinja"
_OLDEST = 200  # a column of "years" with no higher values holds ages, not dates

Span = tuple[Property, Property]  # the years in which it starts and ends


class Events(Reply):
    start: str
    end: str


def is_a_year(prop: Property) -> bool:
    if prop.kind != "number" or re.search(r"(?i)\bhow (old|long|many)\b|\bage\b", prop.question):
        return False
    return asks_for_a_year(prop) and (prop.max is None or prop.max > _OLDEST)


def is_a_month(prop: Property) -> bool:
    asked = re.search(r"(?i)\b(what|which) month\b", prop.question)
    return bool(asked) and prop.kind in ("number", "ordinal")


class Spans:
    def __init__(self, planner: Gateway) -> None:
        self._planner = planner
        self._known = Once[Span | None]()

    async def of(self, prop: Property) -> Span | None:
        in_years = re.fullmatch(r"(?i)years?( old)?|age", prop.unit)
        aged = not prop.unit and re.search(r"(?i)\bhow (old|many years)\b|\bage\b", prop.question)
        if prop.kind != "number" or not (in_years or aged) or is_a_year(prop):
            return None
        return await self._known.get(prop.id, lambda: self._ask(prop))

    async def _ask(self, prop: Property) -> Span | None:
        try:
            events = await ask_step(self._planner, _PROMPT, Events, {"question": prop.question})
        except Unmeasurable:
            return None
        if len({events.start.casefold(), events.end.casefold(), "none", ""}) < 4:
            return None
        return _year_of(events.start), _year_of(events.end)


def _year_of(event: str) -> Property:
    return Property.define(
        name=f"year of {event}".replace(" ", "_"),
        kind="number",
        question=f"In which year was this entity's {event}?",
        unit="year",
    )
