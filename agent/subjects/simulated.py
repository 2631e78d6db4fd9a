"""Simulated people, whose answers depend on their traits and on nothing else."""

from dataclasses import dataclass

from armchair.memory.records import PlannedColumn, Population, Property
from armchair.memory.store import Store
from armchair.tools.models.gateway import Gateway

from .base import Rejected
from .surveys.questions import write_question


@dataclass
class SimulatedPeople:
    store: Store
    model: Gateway
    named = False

    async def draw(self, population: Population) -> None:
        """A survey starts with all its people."""

    async def enrich(self, population: Population, prop: Property, phrase: str) -> None:
        """Their shares are the stated ones."""

    async def write_column(
        self, population: Population, planned: PlannedColumn, rejected: Rejected
    ) -> tuple[Property, str]:
        return await write_question(self.model, planned.phrase, planned.name, len(rejected)), ""

    def can_explain(self, property_id: str | None) -> bool:
        return bool(self.store.count(Property, id=property_id or "", question=""))

    def can_be_explained(self, property_id: str | None) -> bool:
        return not self.can_explain(property_id)
