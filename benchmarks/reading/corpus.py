"""A real model reads a corpus whose entities' true values are known."""

import asyncio
import re
import time
from collections import Counter
from dataclasses import replace
from statistics import fmean

from armchair.agent.workbench import Workbench
from armchair.evals.scratch import ScratchStore
from armchair.evals.truth import Truth
from armchair.memory.records import POPULATION_ID, Cell, Entity, Property, Record
from armchair.tools.cells.recipe import Recipe
from armchair.tools.cells.remembered import Remembered
from armchair.tools.documents.pages import Page
from armchair.tools.documents.shelf import ShelfReader
from armchair.tools.documents.spans import is_a_year
from armchair.tools.sources.base import Evidence
from armchair.tools.sources.statements import Statements
from armchair.tools.stats.accuracy import correlation
from armchair.tools.tasks import map_limited
from armchair.tools.text.dates import MONTHS

_AT_ONCE = 8
_STATED = 0.5  # a column that the documents state is answered for at least this share
_NOWHERE = [
    Property.define(name="left_handed", kind="binary", question="Was this person left-handed?"),
    Property.define(name="height", kind="number", question="How tall was this person?", unit="cm"),
]


class ColumnScore(Record):
    column: str
    answered: float
    right: float  # of those answered, exactly
    read_r: float | None  # rank r; a category has none
    memory_r: float | None  # on the same entities
    memory_right: float
    checks: int = 0
    checks_right: int = 0


class CorpusReport(Record):
    entities: int
    columns: list[ColumnScore]
    mean_read_r: float
    mean_memory_r: float
    lacking: int  # look-ups of a value that the page does not hold
    lacking_checked: int


def entities_of(truth: Truth) -> list[Entity]:
    return [
        Entity(id=n, population_id=POPULATION_ID, name=n, part="exploration")
        for n in truth.entities
    ]


async def score(bench: Workbench, truth: Truth, checked: int) -> CorpusReport:
    reader, entities, store = _reader_of(bench), entities_of(truth), ScratchStore()
    props = [prop.within(POPULATION_ID) for prop in truth.properties]
    reading = bench.on(store).fillers
    await reading.prepare(props, entities)
    memory = Remembered(ScratchStore(), bench.asker, bench.privacy, bench.reporter, Recipe(), 0)
    tally = await _checks(bench, reader, truth, props, entities[:checked])
    columns = []
    for prop in props:
        read, recalled = await reading.fill(prop, entities), await memory.fill(prop, entities)
        true = {id: value for id in read if (value := truth.values[prop.name][id]) is not None}
        answered = {id: value for id, value in true.items() if read[id].answer is not None}
        columns.append(
            ColumnScore(
                column=prop.name,
                answered=len(answered) / len(true),
                right=fmean([read[id].answer == v for id, v in answered.items()] or [0]),
                read_r=_rank_r(prop, read, answered),
                memory_r=_rank_r(prop, recalled, answered),
                memory_right=fmean([recalled[id].answer == v for id, v in answered.items()] or [0]),
                checks=tally[prop.name],
                checks_right=tally[f"{prop.name} right"],
            )
        )
    # A column that is read the same for everyone has no r, and counts as 0.
    ranked = {prop.name for prop in props if prop.kind != "category"}
    stated = [each for each in columns if each.answered >= _STATED and each.column in ranked]
    lacking = await _lacking(bench, reader, truth, entities[:checked])
    return CorpusReport(
        entities=len(entities),
        columns=columns,
        mean_read_r=fmean([each.read_r or 0 for each in stated] or [0]),
        mean_memory_r=fmean([each.memory_r or 0 for each in stated] or [0]),
        lacking=len(lacking),
        lacking_checked=sum(lacking),
    )


async def seconds_for_an_entity(bench: Workbench, truth: Truth) -> dict[str, float]:
    """With ten columns, and with each of them alone. No document is read twice."""
    reader, entities = _reader_of(bench), entities_of(truth)
    props, share = truth.properties[:10], len(entities) // 4
    await asyncio.gather(*(reader.read(entities[0], prop) for prop in props))  # loads the model
    jobs = {
        "ten columns": [(entity, props) for entity in entities[1 : share + 1]],
        "one column": [(e, [props[n % len(props)]]) for n, e in enumerate(entities[share + 1 :])],
    }
    seconds = {}
    for name, job in jobs.items():
        started = time.perf_counter()
        await map_limited(
            lambda each: asyncio.gather(*(reader.read(each[0], p) for p in each[1])), job, 12
        )
        seconds[name] = (time.perf_counter() - started) / len(job)
    return seconds | {"ratio": seconds["ten columns"] / seconds["one column"]}


def _reader_of(bench: Workbench) -> ShelfReader:
    assert bench.reader
    return bench.reader


def _rank_r(prop: Property, cells: dict[str, Cell], true: dict[str, float | str]) -> float | None:
    """A yes or no counts as its answer, since against a two-valued truth no ranking reaches 1."""
    pairs = [(a, value) for id, value in true.items() if (a := cells[id].answer) is not None]
    if prop.kind == "category":
        return None
    return correlation([float(a) for a, _ in pairs], [float(v) for _, v in pairs], ranks=True)


async def _checks(
    bench: Workbench,
    reader: ShelfReader,
    truth: Truth,
    props: list[Property],
    entities: list[Entity],
) -> Counter[str]:
    source, tally = Statements(reader), Counter[str]()

    async def check(entity: Entity) -> None:
        found = await asyncio.gather(*(source.look_up(entity, prop) for prop in props))
        for prop, each in zip(props, found, strict=True):
            true = truth.values[prop.name][entity.id]
            if isinstance(each, Evidence) and true is not None:
                tally[prop.name] += 1
                tally[f"{prop.name} right"] += each.answer == true
                if each.answer != true:
                    bench.reporter.note(
                        f"{entity.name}, {prop.label}: {each.answer}, not {true}. {each.quote}"
                    )
        advance(1)

    with bench.reporter.task("Checking", len(entities)) as advance:
        await map_limited(check, entities, _AT_ONCE)
    return tally


class _Without:
    """The same documents, less every date in one year. Other years stay, to tempt the reader."""

    name = "documents that lack the value"

    def __init__(self, reader: ShelfReader, years: dict[str, int]) -> None:
        self._reader = reader
        self._years = years

    async def document(self, entity: Entity) -> Page | None:
        whole = await self._reader.document(entity)
        day = rf"(?:(?:\d\d? )?(?:{'|'.join(MONTHS)})(?: \d\d?)?,? )?"
        date = rf"(?:\b[Ii]n |\bon )?{day}{self._years[entity.id]}"
        return replace(whole.page, text=re.sub(date, "", whole.page.text)) if whole else None


async def _lacking(
    bench: Workbench, reader: ShelfReader, truth: Truth, entities: list[Entity]
) -> list[bool]:
    """Whether each look-up gave a value: one column cut out of each page, and two never in it."""
    dated = [prop for prop in truth.properties if is_a_year(prop)]
    cut = {e.id: dated[n % len(dated)] for n, e in enumerate(entities) if dated}
    years = {id: int(v) for id, p in cut.items() if (v := truth.values[p.name][id]) is not None}
    source = Statements(ShelfReader(_Without(reader, years), reader.reader, bench.meaning))

    async def look_up(entity: Entity) -> list[bool]:
        props = [cut[entity.id], *_NOWHERE]
        found = await asyncio.gather(*(source.look_up(entity, prop) for prop in props))
        for prop, each in zip(props, found, strict=True):
            if isinstance(each, Evidence):
                bench.reporter.note(
                    f"{entity.name}, without {prop.label}: {each.answer}. {each.quote}"
                )
        return [isinstance(each, Evidence) for each in found]

    results = await map_limited(look_up, [e for e in entities if e.id in years], _AT_ONCE)
    return [found for each in results for found in each]
