"""What a planner is given, and what it gives back."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from armchair.memory.records import Move, Plan, PlannedPopulation, Population, Realm, Sign, Variable
from armchair.tools.models.steps import Reply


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
    move: Move
    population: Population
    seed: int
    is_first: bool
    parent: Parent | None = None


class Planner(Protocol):
    """It sees claims, grades and notes, and never a confirmation cell. Raises Unmeasurable."""

    async def read_question(self, question: str, supplied: bool) -> PlannedPopulation | None:
        """None if it is about no class of things. `supplied` rows cannot be narrowed by name."""

    async def read_claim(self, population: Population, claim: str) -> Plan: ...

    async def propose(self, step: Step) -> Plan: ...
