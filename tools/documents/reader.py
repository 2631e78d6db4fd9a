"""Read one value from a document, for a cell and for a check alike."""

import asyncio
from dataclasses import dataclass, replace

from armchair.memory.records import Property, Reading

from ..cells.uncertainty import counted
from ..models.gateway import Gateway
from ..text.dates import Moment, moment_in, years_between
from .clues import Clues
from .pages import Page
from .passages import Passage, in_context, quoted
from .questions import ask
from .search import Document, fitting
from .spans import Spans, is_a_month, is_a_year
from .support import as_written, has_figure, holds_quote


@dataclass(frozen=True)
class Extent:
    """How much of a document a model is shown."""

    characters: int  # of the opening, which is the same for every column, and as many again of
    further: int  # up to this many sentences, chosen for the column
    floor: float  # the least likeness in meaning of one that shares no word with the question


SMALL, LARGE = Extent(300, 2, 0.25), Extent(3000, 8, -1)
_MOST_QUOTED = 3
_SHORTEST_CITED = 15  # characters


@dataclass(frozen=True)
class Read:
    reading: Reading
    page: Page | None = None
    quote: str = ""  # what the answer rests on; empty if there is no answer
    passages: tuple[Passage, ...] = ()  # those that may state it, the likeliest first
    says_yes: float | None = None
    moment: Moment | None = None


class Reader:
    def __init__(self, gateway: Gateway, spans: Spans) -> None:
        self.gateway = gateway
        self.spans = spans
        self.clues = Clues(gateway)
        self.is_small = not gateway.abilities.reads_at_length
        self.extent = SMALL if self.is_small else LARGE

    async def read(self, document: Document, prop: Property) -> Read:
        if prop.coded:
            shown = await self.bearing_on(document, prop)
            return _as_mention(await self._from(document, prop, shown, document.text_of(shown)))
        if prop.mention:
            return _as_mention(await self.read(document, prop.but(mention=False)))
        if prop.requires:
            condition = Property.define(name="is_so", kind="binary", question=prop.requires)
            applies = await self.read(document, condition)
            if applies.reading.value != 1:
                state = "unknown" if applies.reading.value == 0 else applies.reading.state
                return replace(applies, reading=Reading(state=state))
        if prop.indicators:
            return _as_count(await asyncio.gather(*(self.read(document, s) for s in prop.signs)))
        if span := await self.spans.of(prop):
            start, end = await asyncio.gather(*(self.read(document, part) for part in span))
            if "failed" in (start.reading.state, end.reading.state):
                return Read(Reading(state="failed"), start.page)
            if between := difference(prop, start, end):
                return between
        return await self._directly(document, prop)

    async def bearing_on(self, document: Document, prop: Property) -> list[Passage]:
        """Those of the whole document that may show a yes, the likeliest first."""
        room = 2 * self.extent.characters
        if document.fits(room):
            return document.passages
        if (key := (prop.id, room)) not in document.found:
            asked = await self.clues.with_examples(prop)
            ranked = fitting(document.ranked(asked, self.extent.further + 1, -1), room)
            document.found[key] = ranked or document.opening(self.extent.characters)
        return document.found[key]

    async def nearest(self, document: Document, prop: Property) -> tuple[list[Passage], float]:
        """The same, with the nearest to the question first, and how near that is."""
        shown = await self.bearing_on(document, prop)
        asked = prop if shown is document.passages else await self.clues.with_examples(prop)
        near = document.nearness(asked, shown)
        return [shown[at] for at in (-near).argsort(kind="stable")], float(near.max())

    async def _directly(self, document: Document, prop: Property) -> Read:
        """A date is mostly in the opening, so further sentences are read only if it is not."""
        opening = document.opening(self.extent.characters)
        if opening and self.is_small and (is_a_year(prop) or is_a_month(prop)):
            read = await self._from(document, prop, opening)
            if read.reading.state not in ("not_stated", "invalid"):
                return read
        ranked = document.ranked(prop, self.extent.further, self.extent.floor)
        further = fitting([each for each in ranked if each not in opening], self.extent.characters)
        is_partly_shown = bool(opening) and opening is not document.passages
        if prop.kind == "binary" and self.is_small and is_partly_shown:
            ranked = further = await self.bearing_on(document, prop)
        if not (shown := list(dict.fromkeys([*opening, *further]))):
            return Read(Reading(state="not_stated"))
        return await self._from(document, prop, [*(p for p in ranked if p in shown), *shown])

    async def _from(
        self, document: Document, prop: Property, shown: list[Passage], text: str = ""
    ) -> Read:
        """`shown` has the likeliest first."""
        text = text or in_context(shown)
        answer = await ask(self.gateway, text, prop, document.name)
        reading, page = answer.reading, shown[0].page
        silent = Read(Reading(state="not_stated", call_id=reading.call_id), page, "", (*shown,))
        if reading.answer is None:
            return replace(silent, reading=reading, says_yes=answer.says_yes)
        if not holds_quote(text, answer.quote):
            return silent
        cited = [each for each in document.with_context(shown) if _is_cited(each, answer.quote)]
        order, small = document.with_context(cited or shown), self.is_small
        # A small model answers from a few sentences, and any of them may be its reason.
        grounds = quoted(cited[:_MOST_QUOTED] or (shown if small else order[:2]))
        if prop.kind == "binary":
            return Read(reading, order[0].page, grounds, (*order,), answer.says_yes)
        # It also takes any number in sight, so code must know the unit, or see the question.
        found = {p: _value(p, prop, reading.answer, p.is_a_reply or not small) for p in order}
        values = {passage: value for passage, value in found.items() if value is not None}
        if not values:
            is_a_judgment = prop.kind != "number" and not is_a_month(prop)
            return Read(reading, page, grounds) if is_a_judgment else silent
        passage, value = next(iter(values.items()))
        read = Read(reading, passage.page, quoted([passage]), (*values,))
        if isinstance(value, str):
            return read
        moment = moment_in(passage.text, int(value)) if is_a_year(prop) else None
        return replace(read, reading=reading.but(value=value), moment=moment)


def _value(
    passage: Passage, prop: Property, said: float | str, trusted: bool
) -> float | str | None:
    value = as_written(passage, prop, said)
    if value is None and trusted and prop.kind == "number" and not isinstance(said, str):
        return said if not is_a_month(prop) and has_figure(passage, prop, said) else None
    return value


def _is_cited(passage: Passage, quote: str) -> bool:
    """A short sentence, such as "No.", is within many a longer quote."""
    within = len(passage.text) > _SHORTEST_CITED and holds_quote(quote, passage.text)
    return bool(quote.strip()) and (within or holds_quote(passage.labelled, quote))


def difference(prop: Property, start: Read, end: Read) -> Read | None:
    if not (start.moment and end.moment):
        return None
    years = years_between(start.moment, end.moment)
    if years < 0 or not prop.admits(years):
        return None
    quote = " [...] ".join(dict.fromkeys([start.quote, end.quote]))
    doubt = max(start.reading.doubt or 0, end.reading.doubt or 0)
    return Read(end.reading.but(value=float(years), doubt=doubt), end.page, quote)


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
    return replace(read, reading=reading, passages=())


def _as_count(signs: list[Read]) -> Read:
    """How many signs of a trait the document shows, unless it is silent on them all."""
    if all(sign.reading.answer is None for sign in signs):
        return replace(signs[0], says_yes=None)
    shown = [sign.quote for sign in signs if sign.reading.value] or [signs[0].quote]
    reading = counted([_as_mention(sign).reading for sign in signs])
    return Read(reading, signs[0].page, " [...] ".join(dict.fromkeys(shown)))
