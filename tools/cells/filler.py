"""One way to fill a column. A filler makes the cells, and says what follows from their basis."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Literal, Protocol

import numpy as np

from armchair.memory.records import Cell, Entity, Lesson, Property, Record

from ..tasks import map_limited

Basis = Literal["given", "computed", "remembered", "read", "simulated"]
Known = Sequence[tuple[Entity, float | str]]  # the user's own values in a column

_ANY_QUESTION = Property.define(name="any", kind="binary", question="?")


class CellStore(Protocol):
    def cells(self, prop: Property, entities: Sequence[Entity]) -> dict[str, Cell]: ...

    def add(self, *records: Record) -> None: ...

    def all(self, kind: type[Entity], /, **where: object) -> list[Entity]: ...

    def fields(
        self, kind: type[Record], /, *names: str, **where: object
    ) -> list[tuple[Any, ...]]: ...


class Filler:
    """As it stands, it is that of a column whose values were given. Others say how they differ."""

    basis: ClassVar[Basis] = "given"
    # What a pattern in its cells must be shown not to come from.
    carries_an_impression: ClassVar[bool] = False  # the model's general one, of each entity
    may_be_unknown: ClassVar[bool] = False  # the model answers even what it does not know

    def __init__(self, store: CellStore) -> None:
        self._store = store

    def takes(self, prop: Property) -> bool:
        return True

    async def fill(self, prop: Property, entities: Sequence[Entity]) -> dict[str, Cell]:
        """A column's cells by entity id. Only those that are missing or out of date are made."""
        return self._store.cells(prop, entities)

    async def prepare(self, props: Sequence[Property], entities: Sequence[Entity]) -> None:
        """These columns are about to be filled. Where it is cheaper, they are made together now."""

    async def sample(self, prop: Property, entities: Sequence[Entity]) -> dict[str, Cell]:
        """A few cells to show, with none of the work that only a whole column repays."""
        return await self.fill(prop, entities)

    async def fill_from(
        self, known: Known, prop: Property, entities: Sequence[Entity]
    ) -> tuple[dict[str, Cell], Lesson | None]:
        """With the lesson, if it can learn from the values that are known."""
        return await self.fill(prop, entities), None

    def known(self, prop: Property, entities: Sequence[Entity]) -> dict[str, Cell]:
        """The stored cells that `fill` would reuse."""
        return self._store.cells(prop, entities)

    def unanswered(self, prop: Property, entities: Sequence[Entity]) -> int:
        """How many cells `fill` would pay for, near enough for a forecast."""
        return 0

    async def outdated(self, prop: Property, entities: Sequence[Entity]) -> list[Entity]:
        """Those whose cell was made from something that has since changed."""
        return []

    async def opening(self, entity: Entity) -> str:
        """The start of the text that its cells would come from, if there is one."""
        return ""

    async def is_reversed(self, prop: Property, entities: Sequence[Entity]) -> bool:
        """Whether the filled cells run against their scale."""
        return False

    async def as_tested(self, prop: Property, sample: Sequence[Entity]) -> Property:
        """The column, or the one to test in its place, as judged on exploration entities."""
        return prop

    def covariates(self, prop: Property) -> list[Property]:
        """What any test of the column must allow for."""
        return []

    def why_uncheckable(self, prop: Property) -> str:
        """Nothing, if a source could disagree with its cells."""
        return ""

    async def is_an_echo(self, entity: Entity, prop: Property, quote: str, address: str) -> bool:
        """Whether a source's words are those that the cell was read from, and so no check of it."""
        # An estimate that came with the user's table has only its document's name to show.
        read = self._store.fields(
            Cell, "address", property_id=prop.id, entity_id=entity.id, origin="model", method=""
        )
        return any(own and Path(own).stem == Path(address).stem for (own,) in read)

    async def hidden_states(self, prop: Property, entities: Sequence[Entity]) -> np.ndarray | None:
        """A row for each cell, if true values can teach the column."""
        return None


@dataclass(frozen=True)
class Fillers:
    """Gives each column to the first that takes it."""

    in_order: Sequence[Filler]
    at_once: int  # columns

    def of(self, prop: Property) -> Filler:
        return next(filler for filler in self.in_order if filler.takes(prop))

    @property
    def of_questions(self) -> Filler:
        """That of any plain question, for whoever is yet to write one."""
        return self.of(_ANY_QUESTION)

    async def fill(self, prop: Property, entities: Sequence[Entity]) -> dict[str, Cell]:
        return await self.of(prop).fill(prop, entities)

    async def prepare(self, props: Sequence[Property], entities: Sequence[Entity]) -> None:
        for filler in dict.fromkeys(map(self.of, props)):
            await filler.prepare([prop for prop in props if self.of(prop) is filler], entities)

    async def fill_together(self, props: Sequence[Property], entities: Sequence[Entity]) -> None:
        await self.prepare(props, entities)
        await map_limited(lambda prop: self.fill(prop, entities), props, self.at_once)
