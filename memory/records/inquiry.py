"""Hypotheses and the tests made of them."""

from typing import Any, ClassVar, Literal

from .base import Record
from .tables import Part

Grade = Literal["lead", "replicated", "not_found", "unmeasurable"]


class RunInfo(Record):
    table: ClassVar[str] = "run"

    id: str = "run"
    command: str
    question: str
    settings: dict[str, Any]
    model: str = ""  # as resolved, like the two limits that are in force
    cost_limit: float | None = None
    call_limit: int | None = None
    arguments: dict[str, Any] = {}  # what the command needs to be repeated
    state: Literal["running", "finished", "stopped", "failed"] = "running"
    reason: str = ""


class Hypothesis(Record):
    table: ClassVar[str] = "hypotheses"

    id: str
    claim: str
    population_id: str
    phrases: list[str] = []  # the claim's two sides, such as "are heavier" and "live longer"
    parent: str | None = None
    relation: str = ""  # how it follows from its parent
    prior: float | None = None  # the model's belief before any data
    state: Literal["queued", "active", "done"] = "queued"
    failure: str | None = None


class Design(Record):
    """The two columns that a hypothesis is about, and how it says they move together."""

    table: ClassVar[str] = "designs"

    id: str  # the hypothesis
    exposure_id: str
    outcome_id: str
    direction: Literal[-1, 0, 1]  # 0 leaves it to the exploration entities


class Contrast(Record):
    """An effect in the outcome's own units: one side of the exposure against the other."""

    measure: Literal["shift", "mean", "share"]
    difference: float
    interval: tuple[float, float]
    split: float | None  # the exposure's median, unless it is a yes or no
    sizes: tuple[int, int]  # the upper side, then the lower


class Association(Record):
    method: str
    n: int
    effect: float  # a correlation, from -1 to 1
    interval: tuple[float, float]
    direction: Literal[-1, 1]
    p: float  # one-sided, for that direction
    contrast: Contrast | None
    levels: tuple[str | None, str | None] = (None, None)  # a category's level against the rest


class Registration(Record):
    """A confirmation, fixed before any of its cells is read."""

    table: ClassVar[str] = "registrations"

    id: str  # the hypothesis
    method: str
    direction: Literal[-1, 1]
    levels: tuple[str | None, str | None]
    entity_ids: list[str]


class Test(Record):
    table: ClassVar[str] = "tests"

    id: str
    hypothesis_id: str
    part: Part
    cell_ids: list[str]
    entities: int  # including those left out for a missing cell
    result: Association


class Score(Record):
    """The parts of a finding's rank that do not change as the run goes on. Each is 0 to 1."""

    table: ClassVar[str] = "scores"

    id: str  # the hypothesis
    size: float
    surprise: float
