"""What passes from node to node, and is checkpointed."""

from collections.abc import Callable
from typing import NotRequired, TypedDict

from armchair.memory.records import Finding, Part

NO_RECURSION_LIMIT = 10**9  # a run stops on its own budgets
OnFinding = Callable[[Finding], None]


class State(TypedDict):
    hypothesis_id: str  # empty between hypotheses
    part: Part | None  # the entities to estimate and test next; None once testing is over
    sweeping: NotRequired[bool]


IDLE = State(hypothesis_id="", part=None, sweeping=False)
