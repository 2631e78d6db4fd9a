"""Running text as a source. A reading is a check only where one sentence states it.

So a quote is always the page's own words, and its address one that was retrieved.
"""

import asyncio
from dataclasses import replace

from armchair.memory.records import Entity, Property, Reading, SourceUnavailable

from ..documents.passages import Passage, in_context, quoted
from ..documents.questions import ask
from ..documents.reader import Read, Reader, difference
from ..documents.search import Document
from ..documents.shelf import ShelfReader
from ..documents.subject import is_about_kin
from ..documents.support import as_written
from ..text.dates import moment_in
from .base import Absent, Evidence

_SENTENCES_TRIED = 2
_SURE = 0.8
_SURE_OF_A_JUDGMENT = 0.95  # code can find a number in a sentence, but not a yes
_DOUBTFUL = 0.2


class Statements:
    """Each entity's own document."""

    def __init__(self, shelf: ShelfReader) -> None:
        self.name = shelf.name
        self._shelf = shelf

    async def may_hold(self, entity: Entity, prop: Property) -> bool:
        return True

    async def look_up(self, entity: Entity, prop: Property) -> Evidence | Absent:
        if (document := await self._shelf.document(entity)) is None:
            return Absent("no document is surely this entity's")
        return await stated_in(document, prop, self._shelf.reader)


async def stated_in(document: Document, prop: Property, reader: Reader) -> Evidence | Absent:
    read = None
    if span := await reader.spans.of(prop):
        read = difference(
            prop, *await asyncio.gather(*(_stated(document, p, reader) for p in span))
        )
    if read is None or prop.requires:
        read = await _stated(document, prop, reader)
    if read.page and (answer := read.reading.answer) is not None:
        page = read.page
        return Evidence(answer, read.quote, page.address, read.reading.call_id, page.credit)
    if not read.passages:
        return Absent("no passage gives this property, in a unit and year that fit")
    nearest = replace(read.passages[0].page, text=quoted(read.passages[:1]))
    return Absent("no passage that was read states the value", nearest)


async def _stated(document: Document, prop: Property, reader: Reader) -> Read:
    """The sentence must give the same answer when it is read alone, with no name to recall."""
    read = await reader.read(document, prop)
    if read.reading.state == "failed":
        raise SourceUnavailable("The model did not answer.")
    judged = prop.kind == "binary"
    if read.reading.answer is not None and not (judged and (read.reading.doubt or 0) > _DOUBTFUL):
        own = [each for each in read.passages if _is_own(each, prop, document.gathered)]
        for passage in own[:_SENTENCES_TRIED]:
            text = in_context([replace(passage, antecedent=None)])
            alone = await ask(reader.gateway, text, prop, document.name * passage.names_others)
            said = alone.reading.answer
            if said is not None and not judged:
                said = as_written(passage, prop, said)
            if said == read.reading.answer and alone.sure >= (
                _SURE_OF_A_JUDGMENT if judged else _SURE
            ):
                moment = read.moment and moment_in(passage.text, read.moment.year)
                return Read(read.reading, passage.page, quoted([passage]), moment=moment)
    return Read(Reading(state="not_stated"), passages=read.passages)


def _is_own(passage: Passage, prop: Property, attributed: bool) -> bool:
    """Code can tell whose a number is from where it stands, but not whose a yes is."""
    if attributed:
        return not (prop.kind == "binary" and passage.names_others)
    return not is_about_kin(passage.text, prop)
