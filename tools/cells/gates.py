"""The questions that come before a cell, and may leave it empty."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from armchair.memory.records import Cell, CellState, Entity, Population, Property, Reading, Sampling

from ..progress import Reporter
from ..sheets.sheet import some
from .asker import Asker
from .filler import CellStore
from .privacy import HAS_DIED, MAY_BE_ALIVE, Privacy, protects
from .requests import PROMPTS

_HEARD_OF = Property.define(name="heard_of", kind="binary", question="")
RECOGNISED = 0.7  # the least chance of yes at which no style of made-up name passed often in tuning
_QUALIFIER = re.compile(r"(?<=\S) \(.*\)$")  # the model has not heard of "New York (US state)"
UNRECOGNISED = "The model does not know this name. With --unknown-names guess it answers anyway."


@dataclass(frozen=True)
class Closed:
    """Why a cell is not asked."""

    state: CellState
    note: str
    answer: Reading  # to the question that closed it

    @classmethod
    def by(cls, answer: Reading, state: CellState, note: str) -> "Closed":
        return cls("failed", "", answer) if answer.state == "failed" else cls(state, note, answer)

    def fields(self) -> dict[str, Any]:
        """Those of its cell."""
        said = {"call_id": self.answer.call_id, "readings": [self.answer]}
        return {"state": self.state, "note": self.note, **said}


async def unrecognised(asker: Asker, name: str, least: float = RECOGNISED) -> Closed | None:
    """Its request is the same for every column, so the journal answers all but the first."""
    bare = _QUALIFIER.sub("", name)
    heard = await asker.read(bare, _HEARD_OF, PROMPTS / "recognition.jinja", "check")
    if heard.measurement is None:
        return Closed.by(heard, heard.state, "")
    known = float(heard.measurement) >= least
    return None if known else Closed("unknown", UNRECOGNISED, heard)


class Gates:
    def __init__(
        self,
        store: CellStore,
        asker: Asker,
        privacy: Privacy,
        reporter: Reporter,
        guesses: bool = False,
    ) -> None:
        self.needs_recognition = asker.gateway.abilities.recognises_names and not guesses
        self._privacy = privacy
        self._confirms_deaths = asker.gateway.abilities.confirms_deaths
        self._asker = asker
        self._reporter = reporter
        self._store = store
        self._reported: set[tuple[str, str]] = set()

    async def before_estimating(self, entity: Entity, prop: Property) -> Closed | None:
        return (
            await self._unknown(entity)
            or await self.withheld(entity, prop)
            or await self._inapplicable(entity, prop)
        )

    async def withheld(self, entity: Entity, prop: Property) -> Closed | None:
        if (verdict := await self._privacy.verdict(prop)) == "harmless":
            return None
        if (plural := self._class_of(entity)) and await self._privacy.is_long_dead(plural):
            return None
        alive = await self._ask(entity, MAY_BE_ALIVE)
        note = (
            f'"{prop.label}" seems to be about health, sex life or crimes, which are not '
            "estimated for a person who may be alive."
        )
        return Closed.by(alive, "withheld", note) if protects(verdict, alive) else None

    def report(self, entities: Iterable[Entity], cells: dict[str, Cell]) -> None:
        """Says once why an entity's cells are empty, and once that a column is withheld."""
        names: dict[str, list[str]] = defaultdict(list)
        said = set()
        for entity in entities:
            if (cell := cells.get(entity.id)) and cell.note and cell.origin == "model":
                about = cell.property_id if cell.state == "withheld" else entity.id
                if (about, cell.note) not in self._reported:
                    said.add((about, cell.note))
                    names[cell.note].append(entity.label[:60])
        self._reported |= said
        for note, whose in names.items():
            self._reporter.note(f"  Left empty for {some(whose, 3)}. {note}")

    async def _unknown(self, entity: Entity) -> Closed | None:
        """A name that the model itself listed was vetted then."""
        if not (
            self.needs_recognition and (closed := await unrecognised(self._asker, entity.label))
        ):
            return None
        listed = self._store.fields(Sampling, "slices", population_id=entity.population_id)
        return None if any(entity.slice in slices for (slices,) in listed) else closed

    def _class_of(self, entity: Entity) -> str:
        """A plural such as "Roman emperors", or "" where none is known."""
        named = self._store.fields(Population, "name", "singular", id=entity.population_id)
        return next((plural for plural, singular in named if singular), "")

    async def _inapplicable(self, entity: Entity, prop: Property) -> Closed | None:
        if not prop.requires:
            return None
        # A small model denies that Rembrandt "has died", but knows that he is not alive.
        turned = not self._confirms_deaths and prop.requires == HAS_DIED
        condition = Property.define(name="is_so", kind="binary", question=prop.requires)
        answer = await self._ask(entity, MAY_BE_ALIVE if turned else condition)
        note = f'It applies only where the answer to "{prop.requires}" is yes.'
        return None if answer.value == (not turned) else Closed.by(answer, "unknown", note)

    async def _ask(self, entity: Entity, question: Property) -> Reading:
        return await self._asker.read(entity.label, question, None, "cell", hint="")
