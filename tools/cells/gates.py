"""The questions that come before a cell, and may leave it empty."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Protocol

from armchair.memory.records import Cell, CellState, Entity, Property, Reading

from ..progress import Reporter
from ..sheets.sheet import some
from ..tasks import Once
from . import privacy

_ALIVE = 0.25  # a guess about a living person does more harm than a gap
_RECOGNITION = Path(__file__).parent / "prompts" / "recognition.jinja"
_HEARD_OF = Property.define(name="heard_of", kind="binary", question="")
_RECOGNISED = 0.12  # a real but obscure name gets about 0.3
UNRECOGNISED = "The model does not know this name. With --unknown-names guess it answers anyway."
WITHHELD = "The health, sex life or crimes of a person who may be alive are not guessed."


class Asker(privacy.Judge, Protocol):
    async def read(
        self, name: str, prop: Property, template: Path | None, purpose: str, **variables: Any
    ) -> Reading: ...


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


class Gates:
    def __init__(
        self, asker: Asker, reporter: Reporter, needs_recognition: bool, confirms_deaths: bool
    ) -> None:
        self._confirms_deaths = confirms_deaths
        self.needs_recognition = needs_recognition
        self._asker = asker
        self._reporter = reporter
        self._private: Once[float | None] = Once()
        self._reported: set[tuple[str, str]] = set()

    async def before_estimating(self, entity: Entity, prop: Property) -> Closed | None:
        return (
            await self._unrecognised(entity)
            or await self.withheld(entity, prop)
            or await self._inapplicable(entity, prop)
        )

    async def recognition(self, name: str) -> Reading:
        """Its request is the same for every column, so the journal answers all but the first."""
        return await self._asker.read(name, _HEARD_OF, _RECOGNITION, "check")

    async def withheld(self, entity: Entity, prop: Property) -> Closed | None:
        if not privacy.might_be_private(prop):
            return None
        ask = partial(privacy.chance_of_private, self._asker, prop)
        private = await self._private.get(prop.id, ask)
        if private is not None and private < privacy.SUSPECT:
            return None
        alive = await self._ask(entity, privacy.may_be_alive())
        # A name that the model does not know is likelier a private person's than a dead king's.
        unheard_of = alive.state == "unknown" and private is not None
        declined = alive.state in ("refused", "failed")
        if unheard_of or declined or float(alive.measurement or 0) > _ALIVE:
            return Closed.by(alive, "withheld", WITHHELD)
        return None

    def report(self, entities: Iterable[Entity], cells: dict[str, Cell]) -> None:
        """Says once why an entity's cells are empty."""
        names: dict[str, list[str]] = defaultdict(list)
        for entity in entities:
            note = cell.note if (cell := cells.get(entity.id)) and cell.origin == "model" else ""
            if note and (entity.id, note) not in self._reported:
                self._reported.add((entity.id, note))
                names[note].append(entity.label[:60])
        for note, whose in names.items():
            self._reporter.note(f"  Left empty for {some(whose, 3)}. {note}")

    async def _unrecognised(self, entity: Entity) -> Closed | None:
        if not self.needs_recognition:
            return None
        heard = await self.recognition(entity.label)
        if heard.measurement is None:
            return Closed.by(heard, heard.state, "")
        known = float(heard.measurement) >= _RECOGNISED
        return None if known else Closed("unknown", UNRECOGNISED, heard)

    async def _inapplicable(self, entity: Entity, prop: Property) -> Closed | None:
        if not prop.requires:
            return None
        # A small model denies that Rembrandt "has died", but knows that he is not alive.
        turned = not self._confirms_deaths and prop.requires == privacy.has_died()
        condition = Property.define(name="is_so", kind="binary", question=prop.requires)
        answer = await self._ask(entity, privacy.may_be_alive() if turned else condition)
        note = f'It applies only where the answer to "{prop.requires}" is yes.'
        return None if answer.value == (not turned) else Closed.by(answer, "unknown", note)

    async def _ask(self, entity: Entity, question: Property) -> Reading:
        return await self._asker.read(entity.label, question, None, "cell", hint="")
