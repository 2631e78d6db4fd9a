"""Whether each text says so. The model reads some, and a probe settles those that are clear."""

import math
from collections.abc import Sequence
from dataclasses import replace

from armchair.memory.records import Cell, Coding, Entity, Property, Reading, stable_id

from ..cells.filler import CellStore
from ..cells.privacy import Privacy
from ..progress import Reporter
from ..stats.probe import sharpened
from .filler import resumable
from .read import ReadFromDocuments
from .reader import Read
from .shelf import ShelfReader
from .studying import Study, Studying

ANY_CODE = Property.define(name="any", kind="binary", question="?", coded=True)
_POOL = 3000  # texts, among which the doubtful are sought


class Coded(ReadFromDocuments):
    """Nothing here sees an outcome, so it may learn from texts of either part."""

    def __init__(
        self,
        store: CellStore,
        reader: ShelfReader,
        privacy: Privacy,
        reporter: Reporter,
        limit: int | None,
    ) -> None:
        super().__init__(store, reader, privacy, reporter)
        self.studying = Studying(reader, reporter, limit)
        self._studies: dict[str, Study] = {}

    def takes(self, prop: Property) -> bool:
        return prop.coded

    def unanswered(self, prop: Property, entities: Sequence[Entity]) -> int:
        return self.studying.reads_of(super().unanswered(prop, entities))

    async def as_tested(self, prop: Property, sample: Sequence[Entity]) -> Property:
        return prop

    def why_uncheckable(self, prop: Property) -> str:
        return "no source can show what a text leaves out"

    async def sample(self, prop: Property, entities: Sequence[Entity]) -> dict[str, Cell]:
        """By the model alone, and not stored: the column has no cut yet."""
        with resumable():
            await self._look_at(entities)
            return {entity.id: await self._cell(entity, prop, None) for entity in entities}

    async def learn(self, props: Sequence[Property], *, insisting: bool = True) -> list[Study]:
        """Asked again after a stop, it is answered from the journal."""
        if new := [prop for prop in props if prop.id not in self._studies]:
            everyone = self._store.all(Entity, population_id=new[0].population_id)
            pool = sorted((e for e in everyone if e.slice != "new"), key=lambda e: e.id)[:_POOL]
            with resumable():
                studies = await self.studying.study(new, pool, insisting=insisting)
            self._studies |= {each.prop.id: each for each in studies}
            self._store.add(*(_record(each, len(everyone)) for each in studies))
        return [self._studies[prop.id] for prop in props]

    async def prepare(self, props: Sequence[Property], entities: Sequence[Entity]) -> None:
        await self._look_at(entities)
        await self.learn([p for p in props if len(self.known(p, entities)) < len(entities)])
        await super().prepare(props, entities)

    async def _read(self, entity: Entity, prop: Property) -> Read:
        study = self._studies.get(prop.id) or Study(prop)
        read = study.reads.get(entity.id)
        if not (study.probe or study.usual) or not (
            document := await self._reader.embedded(entity)
        ):
            return await self._reader.read(entity, prop)
        shown, nearness = await self._reader.reader.nearest(document, prop)
        if read or not study.probe:
            read = read or await self._reader.read(entity, prop)
            if read.reading.value is None or not study.usual:
                return read
            odds = study.log_odds(read, nearness)
        else:
            row = study.rows.get(entity.id)
            own = (
                await self.studying.features(document, prop) if row is None else study.features[row]
            )
            read = Read(Reading(state="inferred"), document.page)
            odds = float(study.probe.log_odds(own))
        doubt = 2 / (1 + math.exp(min(abs(odds), 30)))
        reading = read.reading.but(value=float(odds > 0), expected=sharpened(odds), doubt=doubt)
        return replace(read, reading=reading, quote=shown[0].text * (odds > 0))


def _record(study: Study, texts: int) -> Coding:
    read = len(study.reads) if study.probe else texts
    return Coding(
        id=stable_id(study.prop.id, read, texts),
        property_id=study.prop.id,
        read=read,
        texts=texts,
        agreement=study.agreement if study.probe else None,
    )
