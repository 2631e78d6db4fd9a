"""A source of running text. The model says the value; code finds its quote and checks it.

So a quote is always the page's own words, and its address one that was retrieved.
"""

import math
import re
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from pathlib import Path

from armchair.memory.records import Entity, Property

from ..cells.estimator import Estimator
from ..documents.attribution import Passage, passages
from ..documents.pages import Retriever
from ..documents.subject import Subject
from ..synonyms import Synonyms
from ..templates import render
from ..text.meaning import Meaning
from ..text.quantities import (
    Mention,
    in_unit_of,
    is_about_today,
    is_for_another_year,
    is_recent,
    mentions,
    stated_years,
)
from ..text.words import stems, words
from .base import Absent, Evidence
from .grids import year_of
from .library import Library
from .table import NO_ROW, TableLookup

_PROMPTS = Path(__file__).parent / "prompts"
_SHORTLIST = 12  # by shared words, before embeddings choose among them
_SHOWN = 2
_RELEVANT = 0.3
_LONGEST_SHOWN = 300
_ROUNDING = 0.005
_SURE = 0.5


@dataclass
class TextSource:
    retriever: Retriever
    estimator: Estimator
    meaning: Meaning
    known_names: Callable[[], Collection[str]]

    def __post_init__(self) -> None:
        self.name = self.retriever.name
        if isinstance(self.retriever, Library):
            synonyms = Synonyms(self.meaning, self.estimator)
            self._tables = TableLookup(self.retriever, synonyms, self.retriever.reporter)

    async def may_hold(self, entity: Entity, prop: Property) -> bool:
        return True

    async def look_up(self, entity: Entity, prop: Property) -> Evidence | Absent:
        if not isinstance(self.retriever, Library):
            return await self._read(entity, prop)
        await self.retriever.open()
        if isinstance(listed := await self._tables.look_up(entity, prop), Evidence):
            return listed
        read = await self._read(entity, prop)
        if isinstance(read, Absent) and listed.reason != NO_ROW:
            return replace(read, reason=listed.reason)
        return read

    async def _read(self, entity: Entity, prop: Property) -> Evidence | Absent:
        if (years := year_of(entity)) and not stated_years(prop.question):
            prop = prop.but(question=f"{prop.question} ({max(years)})")
        subject = Subject(
            entity.name, entity.label, self.known_names(), words(f"{prop.label} {prop.question}")
        )
        pages = await self.retriever.pages(entity, prop)
        about = [passage for page in pages for passage in passages(page, subject)]
        if not about:
            return Absent("nothing was found about the entity")
        shown = self._most_relevant(about, entity, prop)
        if not shown:
            return Absent("no passage gives this property, in a unit and year that fit")
        texts = [passage.text[:_LONGEST_SHOWN] for passage in shown]
        said = await self.estimator.read(
            entity.label, prop, _PROMPTS / "extract.jinja", "extract", texts=texts
        )
        nearest = replace(shown[0].page, text=texts[0])
        if said.answer is None:
            return Absent("the passages that were read do not give it", nearest)
        for passage in shown:
            for answer, clause in _support(passage, prop, said.answer):
                if await self._confirms(entity, prop, clause, answer):
                    return Evidence(answer, passage.text, passage.page.address, said.call_id)
        return Absent("no passage that was read states the value", nearest)

    def _most_relevant(self, about: list[Passage], entity: Entity, prop: Property) -> list[Passage]:
        label, asked = stems(prop.label), stems(prop.question)

        def shared(passage: Passage) -> int:
            own = stems(passage.text)
            return 2 * len(own & label) + len(own & asked)

        ranked = sorted((passage for passage in about if shared(passage)), key=shared, reverse=True)
        numeric = prop.kind in ("number", "ordinal")
        usable = (p for p in ranked if not numeric or _values(p, prop))
        shortlist = [passage for passage, _ in zip(usable, range(_SHORTLIST), strict=False)]
        # The name and the digits say nothing of the topic, and would swamp its few words.
        clutter = rf"{re.escape(entity.name)}|[\d(][\d.,%]*|est\.\)"
        topics = [re.sub(clutter, " ", passage.text) for passage in shortlist]
        closeness = self.meaning.similarities(f"{prop.label}: {prop.question}", topics)
        return [
            shortlist[index]
            for index in (-closeness).argsort(kind="stable")[:_SHOWN]
            if closeness[index] >= _RELEVANT or label <= stems(shortlist[index].text)
        ]

    async def _confirms(
        self, entity: Entity, prop: Property, clause: str, answer: float | str
    ) -> bool:
        """A small model answers from any number in sight, so the clause is judged by itself."""
        claim = None if prop.kind in ("number", "ordinal") else answer
        asked = render(
            _PROMPTS / "confirm.jinja",
            name=entity.label,
            question=prop.question,
            text=clause,
            claim=claim,
        )
        return (await self.estimator.chance(asked, entity.label) or 0) > _SURE


def _values(passage: Passage, prop: Property) -> list[tuple[Mention, float]]:
    """The numbers in a passage that could be this entity's value, converted."""
    converted = [
        (mention, in_unit_of(prop, mention.value, mention.unit, passage.text))
        for mention in mentions(passage.text, prop)
        if passage.is_ours_at(mention.start) and _is_for_the_year(mention, passage, prop)
    ]
    return [(m, value) for m, value in converted if value is not None and prop.admits(value)]


def _is_for_the_year(mention: Mention, passage: Passage, prop: Property) -> bool:
    years = (mention.years - {f"{mention.written:g}"}) or passage.years
    if is_about_today(prop):
        return is_recent(years)
    return not is_for_another_year(replace(mention, years=years), prop)


def _support(passage: Passage, prop: Property, said: float | str) -> list[tuple[float | str, str]]:
    """Each place where the passage holds what the model said, with the words around it."""
    text = passage.text
    if isinstance(said, str):
        label = re.search(rf"(?i)\b{re.escape(said)}\b", text)
        return [(said, text)] if label and passage.is_ours_at(label.start()) else []
    if prop.kind == "binary":
        return [(said, text)] if all(ours for _, ours in passage.voices) else []
    heading, found = re.match(r"[^:;]{1,80}: ", text), list[tuple[float | str, str]]()
    for mention, value in _values(passage, prop):
        converted = value != mention.value
        # The model may copy the figure as it stands, or convert it roughly.
        roughly = converted and math.isclose(said, value, rel_tol=_ROUNDING)
        if roughly or abs(said) in (abs(mention.written), abs(mention.value)):
            clause = text[slice(*mention.clause)].strip()
            clause = heading[0] + clause if heading and mention.clause[0] else clause
            found.append((value, f"{clause} = {value:,.6g} {prop.unit}" if converted else clause))
    return found
