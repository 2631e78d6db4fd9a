"""What a run could do next, and what a person has told it to do."""

from typing import ClassVar, Literal

from .base import Record
from .inquiry import Origin
from .plans import Plan, PlannedExplanation

Move = Origin | Literal["sharper", "control"]  # the last two annotate a finding
Action = Literal[
    "add",
    "explain",
    "note",
    "follow",
    "control",
    "drop",
    "accept",
    "reject",
    "pause",
    "continue",
    "stop",
    "budget",
    "suggest",
    "veto",
    "grow",
]


class Opening(Record):
    """A step that the search may take. It is planned only if it is chosen."""

    table: ClassVar[str] = "openings"

    id: str
    move: Move
    population_id: str
    promise: float  # the interest expected of it
    parent: str | None = None
    variable_ids: list[str] = []
    text: str = ""  # a person's words
    plan: Plan | None = None  # or their whole plan
    explanation: PlannedExplanation | None = None  # or a row for a sweep
    outcome_id: str | None = None  # of that sweep; None for the run's own
    seen: int | None = None  # as in a hypothesis
    command_id: str | None = None  # a person asked for it, so it goes first
    state: Literal["open", "taken", "closed"] = "open"


class Command(Record):
    table: ClassVar[str] = "commands"

    id: str
    action: Action
    finding_id: str | None = None  # or a tree's node
    text: str = ""
    time: float  # seconds since 1970
    state: Literal["waiting", "taken up", "failed"] = "waiting"
    response: str = ""
