"""A text, and the two ways in which texts are found."""

from dataclasses import dataclass
from typing import Protocol

from armchair.memory.records import Entity, Property


@dataclass(frozen=True)
class Page:
    title: str
    address: str
    text: str
    credit: str = ""


class Retriever(Protocol):
    name: str

    async def pages(self, entity: Entity, prop: Property) -> list[Page]: ...


class Shelf(Protocol):
    """Holds one document for each entity."""

    name: str

    async def document(self, entity: Entity) -> Page | None:
        """None if it has none that is surely this entity's. Raises SourceUnavailable."""
