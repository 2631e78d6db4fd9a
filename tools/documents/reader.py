"""Read one cell from an entity's own document."""

import asyncio
from dataclasses import dataclass, replace

from armchair.memory.records import Entity, Property, Reading

from ..cells.uncertainty import counted
from ..models.gateway import Gateway
from ..tasks import Once
from ..text.dates import Moment, moment_in, years_between
from ..text.meaning import Meaning
from .pages import Page, Shelf
from .passages import Document, brief
from .questions import Answer, ask
from .spans import Span, Spans, is_a_month, is_a_year
from .support import as_written

_DOCUMENTS_KEPT = 512


@dataclass(frozen=True)
class Extent:
    """How much of a document a model is shown."""

    characters: int  # of the opening, which is the same for every column, and as many again of
    further: int  # up to this many sentences, chosen for the column
    floor: float  # the least likeness in meaning of one that shares no word with the question


SMALL, LARGE = Extent(300, 2, 0.25), Extent(3000, 8, -1)


@dataclass(frozen=True)
class Read:
    reading: Reading
    page: Page | None = None
    passage: str = ""  # what the answer rests on
    sentences: tuple[str, ...] = ()  # those that may state it, the likeliest first
    says_yes: float | None = None
    moment: Moment | None = None


class Reader:
    """Its methods raise SourceUnavailable, so that an outage is never taken for silence."""

    def __init__(self, shelf: Shelf, gateway: Gateway, meaning: Meaning, spans: Spans) -> None:
        self.name = shelf.name
        self.gateway = gateway
        self.spans = spans
        self.extent = LARGE if gateway.abilities.reads_at_length else SMALL
        self._shelf = shelf
        self._meaning = meaning
        self._documents = Once[Document | None](_DOCUMENTS_KEPT)

    async def document(self, entity: Entity) -> Document | None:
        async def fetch() -> Document | None:
            page = await self._shelf.document(entity)
            document = Document(page, self._meaning) if page else None
            return document if document and document.sentences else None

        return await self._documents.get(entity.id, fetch)

    async def read(self, entity: Entity, prop: Property) -> Read:
        document = await self.document(entity)
        if document is None:
            return Read(Reading(state="no_document"))
        if prop.mention:
            return _as_mention(await self.read(entity, prop.but(mention=False)))
        if prop.requires:
            condition = Property.define(name="is_so", kind="binary", question=prop.requires)
            applies = await self.read(entity, condition)
            if applies.reading.value != 1:
                state = "unknown" if applies.reading.value == 0 else applies.reading.state
                return replace(applies, reading=Reading(state=state))
        if prop.indicators:
            return _as_count(await asyncio.gather(*(self.read(entity, s) for s in prop.signs)))
        if span := await self.spans.of(prop):
            start, end = await self.dates(entity, span)
            if "failed" in (start.reading.state, end.reading.state):
                return Read(Reading(state="failed"), document.page)
            if between := difference(prop, start, end):
                return between
        return await self._directly(entity, prop, document, must_be_written=bool(span))

    async def dates(self, entity: Entity, span: Span) -> tuple[Read, Read]:
        return await asyncio.gather(self.read(entity, span[0]), self.read(entity, span[1]))

    async def _directly(
        self, entity: Entity, prop: Property, document: Document, must_be_written: bool
    ) -> Read:
        """A date is mostly in the opening, so further sentences are read only if it is not."""
        opening, dated = (
            document.opening(self.extent.characters),
            is_a_year(prop) or is_a_month(prop),
        )
        if dated and self.extent is SMALL:
            read = await self._from(entity, prop, document, opening, opening, True)
            if read.reading.state not in ("not_stated", "invalid"):
                return read
        ranked = document.ranked(prop, self.extent.further, self.extent.floor)
        further = [index for index in ranked if index not in opening]
        left_out = further[document.fitting(further, self.extent.characters) :]
        shown = likeliest = [i for i in dict.fromkeys([*ranked, *opening]) if i not in left_out]
        return await self._from(entity, prop, document, shown, likeliest, dated or must_be_written)

    async def _from(
        self,
        entity: Entity,
        prop: Property,
        document: Document,
        shown: list[int],
        likeliest: list[int],
        must_be_written: bool,
    ) -> Read:
        answer = await ask(self.gateway, brief(document.text(shown)), prop, entity.label)
        reading, page = answer.reading, document.page
        order = _quoted_first(answer, document, likeliest)
        # A small model answers from a few sentences, and any of them may be its reason.
        passage = document.text(shown if self.extent is SMALL else order[:2])
        sentences = tuple(document.sentences[index] for index in order)
        if reading.answer is None or prop.kind == "binary":
            return Read(reading, page, passage, sentences, answer.says_yes)
        values = {s: v for s in sentences if (v := as_written(s, prop, reading.answer)) is not None}
        if not values:
            if must_be_written or (prop.kind == "number" and self.extent is SMALL):
                return Read(Reading(state="not_stated", call_id=reading.call_id), page, passage)
            return Read(reading, page, passage)
        sentence, value = next(iter(values.items()))
        if isinstance(value, str):
            return Read(reading, page, sentence, tuple(values))
        moment = moment_in(sentence, int(value)) if is_a_year(prop) else None
        return Read(reading.but(value=value), page, sentence, tuple(values), moment=moment)


def difference(prop: Property, start: Read, end: Read) -> Read | None:
    if not (start.moment and end.moment):
        return None
    years = years_between(start.moment, end.moment)
    if years < 0 or not prop.admits(years):
        return None
    passage = " [...] ".join(dict.fromkeys([start.passage, end.passage]))
    doubt = max(start.reading.doubt or 0, end.reading.doubt or 0)
    return Read(end.reading.but(value=float(years), doubt=doubt), end.page, passage)


def _quoted_first(answer: Answer, document: Document, indexes: list[int]) -> list[int]:
    quote = " ".join(answer.quote.split())

    def is_quoted(index: int) -> bool:
        sentence = brief(document.sentences[index])
        return bool(quote) and (quote in sentence or sentence in quote)

    return sorted(indexes, key=lambda index: not is_quoted(index))


def _as_mention(read: Read) -> Read:
    """Silence is a "no" to whether the document says so, and to nothing else."""
    if read.reading.state not in ("estimated", "not_stated"):
        return read
    chance = float(read.reading.value == 1) if read.says_yes is None else read.says_yes
    reading = Reading(
        state="estimated",
        value=chance > 0.5,
        expected=read.says_yes,
        call_id=read.reading.call_id,
    )
    return replace(read, reading=reading, sentences=())


def _as_count(signs: list[Read]) -> Read:
    """How many signs of a trait the document shows, unless it is silent on them all."""
    if all(sign.reading.answer is None for sign in signs):
        return replace(signs[0], says_yes=None)
    shown = [sign.passage for sign in signs if sign.reading.value] or [signs[0].passage]
    reading = counted([_as_mention(sign).reading for sign in signs])
    return Read(reading, signs[0].page, " [...] ".join(dict.fromkeys(shown)))
