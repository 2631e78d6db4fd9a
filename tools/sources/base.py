"""What every source offers."""

from dataclasses import dataclass
from typing import Protocol

from armchair.memory.records import Entity, Property

from ..documents.pages import Page


@dataclass(frozen=True)
class Evidence:
    answer: float | str  # in the property's own unit, or one of its levels
    quote: str
    address: str
    call_id: str | None = None
    credit: str = ""  # the title and licence that the quote must carry


@dataclass(frozen=True)
class Absent:
    reason: str
    nearest: Page | None = None  # the likeliest passage, from which a person may read the value


class Source(Protocol):
    name: str

    async def may_hold(self, entity: Entity, prop: Property) -> bool:
        """False only if it is known, without looking, that it does not."""

    async def look_up(self, entity: Entity, prop: Property) -> Evidence | Absent:
        """It is never shown the estimate or another cell. Raises SourceUnavailable."""
