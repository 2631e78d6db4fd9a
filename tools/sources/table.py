"""Tables as a source: of the figures that they hold for an entity, the one that was asked for."""

from collections import defaultdict
from functools import partial
from typing import Protocol

from armchair.memory.records import Entity, InputError, Property

from ..progress import Reporter
from ..sheets.reading import TableSource, read_sheets
from ..synonyms import Synonyms
from ..tasks import Once
from ..text.quantities import (
    is_about_today,
    is_recent,
    stated_years,
)
from ..text.words import key_words
from .base import Absent, Evidence
from .grids import Column, Figure, Grid, grids_of, year_of

NO_COLUMN = "no column gives this property"
NO_ROW = "no row has this name"


class Tables(Protocol):
    name: str
    grids: list[Grid]


class TruthTable:
    """The tables of one file."""

    def __init__(self, table: TableSource, name: str) -> None:
        self.name = name
        sheets = read_sheets(table)
        self.grids = [Grid(sheets[0])] if len(sheets) == 1 else grids_of(sheets)
        if not any(grid.series for grid in self.grids):
            raise InputError(f"{name} has no columns of true values beside its names.")
        if len(sheets) == 1:
            sheets[0].source = name


class TableLookup:
    def __init__(self, table: Tables, synonyms: Synonyms, reporter: Reporter) -> None:
        self.name = table.name
        self._table = table
        self._synonyms = synonyms
        self._reporter = reporter
        self._told: set[str] = set()
        self._columns = Once[list[Column]]()

    async def may_hold(self, entity: Entity, prop: Property) -> bool:
        return isinstance(await self.look_up(entity, prop), Evidence)

    async def look_up(self, entity: Entity, prop: Property) -> Evidence | Absent:
        figures, reason = list[Figure](), NO_ROW
        for number, grid in enumerate(self._table.grids):
            if not (rows := grid.rows_of(entity)):
                continue
            matching = partial(self._columns_for, grid, prop)
            reason = NO_COLUMN
            for column in await self._columns.get((number, prop.id), matching):
                figures += filter(None, map(column.figure, rows))
        return _choose(figures, entity, prop) if figures else Absent(reason)

    async def _columns_for(self, grid: Grid, prop: Property) -> list[Column]:
        fits = {series: fit for series in grid.series if (fit := series.fit(prop))}
        if not fits and not prop.supplied:
            candidates = defaultdict(list)
            for series in grid.series:
                if series.is_for_the_sex_of(prop):
                    candidates[series.labels[-1]].append(series)
            found = await self._synonyms.find(prop.label, labels := list(candidates))
            fits = {} if found is None else dict.fromkeys(candidates[labels[found]], 1)
        for series in fits:
            label = series.labels[-1]
            note = f"In {self.name}, took {label!r} for {prop.label}."
            if key_words(label) != key_words(prop.label) and note not in self._told:
                self._told.add(note)
                self._reporter.note(note)
        return [Column(grid, series, prop, fit) for series, fit in fits.items()]


def _choose(figures: list[Figure], entity: Entity, prop: Property) -> Evidence | Absent:
    """The figure for the year asked about; or for a question about today, the latest."""
    asked = stated_years(prop.question) or stated_years(prop.label) or year_of(entity)
    held = sorted(set().union(*(each.years for each in figures)), key=int)
    present = not asked and is_about_today(prop)

    def fits(years: frozenset[str]) -> bool:
        if asked and years and years == stated_years(prop.label):  # 1970, for "1969 to 1971"
            return min(asked) <= min(years) and max(years) <= max(asked)
        return years == asked if asked and years else not present or is_recent(years)

    if not (figures := [each for each in figures if fits(each.years)]):
        span = held[0] if len(held) == 1 else f"{held[0]} to {held[-1]}"
        wanted = " and ".join(sorted(asked)) or "today"
        return Absent(f"the table gives it for {span}, and the question is about {wanted}")
    closest = max(each.fit for each in figures)
    figures = [each for each in figures if each.fit == closest]
    given = [each for each in figures if not isinstance(each.answer, Absent)] or figures[:1]
    if present:
        latest = max(max(each.years, default="") for each in given)
        given = [each for each in given if max(each.years, default="") == latest]
    if len({each.answer for each in given}) > 1:
        several = len({each.years for each in given}) > 1
        return Absent(
            "the table has several years, and the question names none"
            if several
            else "several rows or columns could be it, and they differ"
        )
    best = given[0]
    return (
        best.answer
        if isinstance(best.answer, Absent)
        else Evidence(best.answer, best.quote, best.address)
    )
