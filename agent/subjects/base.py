"""What differs between named entities and simulated people."""

from collections.abc import Sequence
from typing import Protocol

from armchair.memory.records import PlannedColumn, Population, Property

Rejected = Sequence[tuple[Property, str]]  # earlier drafts of a column, each with its fault


class Subjects(Protocol):
    named: bool

    async def draw(self, population: Population) -> None:
        """Makes sure that it has enough rows."""

    async def enrich(self, population: Population, prop: Property, phrase: str) -> None:
        """Adds rows for which a yes/no column is yes, if those are rare."""

    async def write_column(
        self, population: Population, planned: PlannedColumn, rejected: Rejected
    ) -> tuple[Property, str]:
        """With a question that asks the opposite, if it has one."""

    def can_explain(self, property_id: str | None) -> bool:
        """None stands for a column that is yet to be written."""

    def can_be_explained(self, property_id: str | None) -> bool: ...
