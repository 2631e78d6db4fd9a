"""An entity's own document as a source. A reading is a check only where a sentence states it."""

import asyncio
from dataclasses import replace

from armchair.memory.records import Entity, Property, SourceUnavailable

from ..documents.passages import brief, is_about_kin
from ..documents.questions import ask
from ..documents.reader import Read, Reader, difference
from ..documents.support import as_written
from ..text.dates import moment_in
from .base import Absent, Evidence

_SENTENCES_TRIED = 2
_SURE = 0.8
_SURE_OF_A_JUDGMENT = 0.95  # code can find a number in a sentence, but not a yes
_DOUBTFUL = 0.2


class Statements:
    def __init__(self, reader: Reader) -> None:
        self.name = reader.name
        self._reader = reader

    async def may_hold(self, entity: Entity, prop: Property) -> bool:
        return True

    async def look_up(self, entity: Entity, prop: Property) -> Evidence | Absent:
        if await self._reader.document(entity) is None:
            return Absent("no document is surely this entity's")
        read = None
        if span := await self._reader.spans.of(prop):
            start, end = await asyncio.gather(*(self._stated(entity, part) for part in span))
            read = difference(prop, start, end) if start and end else None
        if read is None or prop.requires:
            read = await self._stated(entity, prop)
        if read is None or read.page is None or (answer := read.reading.answer) is None:
            return Absent("no sentence of its document states the value")
        page = read.page
        return Evidence(answer, read.passage, page.address, read.reading.call_id, page.credit)

    async def _stated(self, entity: Entity, prop: Property) -> Read | None:
        """The sentence must give the same answer when it is read alone, with no name to recall."""
        read = await self._reader.read(entity, prop)
        if read.reading.state == "failed":
            raise SourceUnavailable("The model did not answer.")
        if read.reading.answer is None:
            return None
        judged = prop.kind == "binary"
        if judged and (read.reading.doubt or 0) > _DOUBTFUL:
            return None
        own = [sentence for sentence in read.sentences if not is_about_kin(sentence, prop)]
        for sentence in own[:_SENTENCES_TRIED]:
            alone = await ask(self._reader.gateway, brief(sentence), prop, name="")
            sure = alone.sure >= (_SURE_OF_A_JUDGMENT if judged else _SURE)
            if sure and _agree(sentence, prop, alone.reading.answer, read):
                moment = read.moment and moment_in(sentence, read.moment.year)
                return replace(read, passage=sentence, moment=moment)
        return None


def _agree(sentence: str, prop: Property, said: float | str | None, read: Read) -> bool:
    if said is not None and prop.kind != "binary":
        said = as_written(sentence, prop, said)
    return said == read.reading.answer
