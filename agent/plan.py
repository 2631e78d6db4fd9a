"""What a planner is given, and what it gives back."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

from armchair.memory.records import (
    Move,
    Origin,
    Plan,
    PlannedColumn,
    PlannedPopulation,
    Population,
    Property,
    Realm,
    Sign,
    Variable,
)
from armchair.tools.models.steps import Reply

When = Literal["origin", "early", "rise", "prime", "end", "legacy"]  # in an entity's own life


class Scope(Reply):
    """A class of things that have names."""

    plural: str
    singular: str
    realm: Realm

    @property
    def planned(self) -> PlannedPopulation:
        return PlannedPopulation(**dict(self))


@dataclass(frozen=True)
class Parent:
    """The finding that a step follows."""

    claim: str
    cause: Variable
    outcome: Variable
    sign: Sign
    exceptions: Sequence[str] = ()


@dataclass(frozen=True)
class Step:
    """A follow-up that is wanted."""

    move: Move
    population: Population
    seed: int
    parent: Parent


@dataclass(frozen=True)
class Brief:
    """The explanations that are wanted."""

    population: Population
    outcome: Property | None  # None if they are to explain each other
    known: Sequence[Property]  # those that have a row
    unusable: Sequence[str]  # and the names of those that could not be measured
    count: int
    seed: int


@dataclass(frozen=True, eq=False)
class Idea:
    column: PlannedColumn
    origin: Origin = "proposed"
    family: str = ""
    when: When | None = None


class Planner(Protocol):
    """It sees claims, grades and notes, and pays for no cell. Raises Unmeasurable."""

    async def read_question(self, question: str, supplied: bool) -> PlannedPopulation | None:
        """None if it is about no class of things. `supplied` rows cannot be narrowed by name."""

    async def read_outcome(self, population: Population, question: str) -> PlannedColumn | None:
        """None if it asks about no one thing."""

    async def read_claim(self, population: Population, claim: str) -> Plan: ...

    async def explain(self, brief: Brief) -> list[Idea]:
        """The best first, and more than were asked for, since some will fail their pilot."""

    async def follow_up(self, step: Step) -> Plan: ...
