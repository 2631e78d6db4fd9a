"""Something that could be measured of a population, and its column once it has one."""

from typing import ClassVar, Literal

from .base import Record


class Variable(Record):
    table: ClassVar[str] = "variables"

    id: str
    population_id: str
    name: str
    yes_no: bool
    phrase: str = ""  # what is said of those for whom it is yes, or high: "grew up in exile"
    opposite: str = ""  # a question whose yes, or high, is its column's no, or low
    asked_about: bool = False  # the run's question is about it
    property_id: str | None = None
    pole: Literal[-1, 0, 1] = 1  # -1 if its column runs the other way, 0 for a category
    # Paid: explored in full. A control is only allowed for, and never proposed. One that is
    # restating was mined, and only says the outcome again.
    state: Literal["listed", "paid", "control", "unusable", "restating"] = "listed"
