"""One table of true values: whose rows are whose, and the figure in each cell."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass

from armchair.memory.records import Entity, InputError, Property

from ..sheets.estimates import mark_estimates
from ..sheets.repeats import ASPECT, TIME, is_time
from ..sheets.roster import roster_of
from ..sheets.sheet import Sheet, key, text_of
from ..sheets.summaries import are_countries
from ..sheets.values import read_column
from ..text.asked import scale_asked, unit_asked
from ..text.matching import NameIndex
from ..text.names import qualifiers_differ
from ..text.quantities import (
    in_unit_of,
    mentions,
    scale_in,
    stated_years,
    unit_of,
    years_in,
)
from ..text.words import key_words, words
from .base import Absent
from .series import Series, series_of, split_unit

_EVERYONE = re.compile(r"|_?t|total|all|both(?: sexes)?|all (?:ages|persons)")
_UNIT_COLUMN = re.compile(r"units?(?:_of_measure|_measure)?")
_WITH_UNIT = r"[\d.,]+ ?[^\W\d][\w /]*"


class Grid:
    """One table: which rows are whose, and what its columns hold."""

    def __init__(self, sheet: Sheet) -> None:
        roster = roster_of(sheet)
        roster.require_names(ids_will_do=True)
        self.sheet, self.names = sheet, roster.names
        # Only the cells that looked wrong were corrected, so those are no fair check either.
        mark_estimates(sheet, self.names, corrected_too=True)
        self.series = list(series_of(sheet, roster.name_column))
        self._index = NameIndex(self.names)
        columns = [(c, key(h)) for c, h in enumerate(sheet.columns) if c != roster.name_column]
        self.unit_column = next((c for c, h in columns if _UNIT_COLUMN.fullmatch(h)), None)
        # In a list of films or of people, a year or a sex is a fact, and qualifies no other.
        named = list(filter(None, self.names))
        measured = are_countries(named) or len(set(named)) * 3 < len(named) * 2
        self.aspects = [c for c, header in columns if measured and ASPECT.fullmatch(header)]
        times = [c for c, h in columns if TIME.search(h) and is_time(sheet, c)]
        self.times = [c for c in times if measured or len(set(sheet.values(c)) - {None}) == 1]

    def cell(self, row: int, column: int) -> str:
        return text_of(self.sheet.rows[row][column])

    def rows_of(self, entity: Entity) -> list[int]:
        rows = self._index.find_all(entity.name)
        for header, value in _details(entity):
            if (column := self.sheet.find(header)) is not None:
                rows = [
                    row for row in rows if self.cell(row, column).casefold() == value.casefold()
                ]
            elif not years_in(value):
                named = f"({value})"
                rows = [row for row in rows if not qualifiers_differ(named, self.names[row])]
        return rows


def grids_of(sheets: Iterable[Sheet]) -> list[Grid]:
    """Of those that have a column of names."""
    grids = []
    for sheet in sheets:
        with suppress(InputError):
            grids.append(Grid(sheet))
    return grids


@dataclass(frozen=True)
class Figure:
    years: frozenset[str]
    fit: int
    answer: float | str | Absent
    quote: str
    address: str


class Column:
    """One series, read as one property."""

    def __init__(self, grid: Grid, series: Series, prop: Property, fit: int) -> None:
        self._grid, self._series, self._prop, self._fit = grid, series, prop, fit
        self._problem, odd = "", list[int]()
        # Under the property's own name, as in litters_per_year, it is in the property's unit.
        by_name = key(series.header) == key(prop.name) and split_unit(series.header)[1]
        self._unit = "" if by_name else series.unit
        # With a unit of its own, it is read as it stands and then converted.
        stated = self._unit or grid.unit_column is not None
        plain = prop.but(unit="", max=None) if stated else prop
        try:
            self._readings = read_column(grid.sheet, series.column, plain, odd)
        except InputError as error:
            self._problem = str(error).removesuffix(".")
        self._odd = set(odd)

    def figure(self, row: int) -> Figure | None:
        """None for a row about another indicator, or a part of the population."""
        grid, series = self._grid, self._series
        if series.indicator and grid.cell(row, series.indicator[0]) != series.indicator[1]:
            return None
        others = [c for c in (*grid.aspects, *grid.times) if c != series.column]
        aspects = [grid.cell(row, c).casefold() for c in grid.aspects if c in others]
        asked = key_words(f"{self._prop.label} {self._prop.question}")
        parts = [aspect for aspect in aspects if not _EVERYONE.fullmatch(aspect)]
        if not all(key_words(part) <= asked for part in parts):
            return None
        dated = [grid.cell(row, c) for c in grid.times if c in others]
        years = years_in(" ".join(dated)) or {t for t in dated if re.fullmatch(r"-?\d{3,5}", t)}
        said = "".join(f", {text}" for text in (*parts, *dated) if text)
        return Figure(
            frozenset(stated_years(series.header) or years or series.years),
            self._fit + len(parts),
            self._answer(row),
            f"{series.header}{said}: {grid.cell(row, series.column)}",
            grid.sheet.where(row),
        )

    def _answer(self, row: int) -> float | str | Absent:
        grid, prop = self._grid, self._prop
        if self._problem:
            return Absent(self._problem)
        if grid.sheet.is_estimate(row, self._series.column):
            return Absent("its cell is itself a model's estimate")
        text, reading = grid.cell(row, self._series.column), self._readings[row]
        unit = grid.cell(row, grid.unit_column) if grid.unit_column is not None else ""
        unit = unit or self._unit
        value = None if reading is None else reading.answer
        if row in self._odd and prop.kind == "number" and text[:1].isdigit():  # "74.3 years"
            if len(found := mentions(text, prop)) != 1 or not re.fullmatch(_WITH_UNIT, text):
                return Absent("its cell is not one number")
            value, unit = found[0].written, re.sub(r"^[\d.,]+ ?", "", text)
        elif (sign := re.search("[$€£]", text)) and unit_asked(prop).kind not in ("", sign[0]):
            return Absent(f"the table gives it in {sign[0]}")
        elif "%" in text and unit:
            unit = "%"
        if value is None or isinstance(value, str):
            return Absent("its cell holds no value") if value is None else value
        if unit and prop.kind == "number" and (value := _converted(value, unit, prop)) is None:
            return Absent(f"the table gives it in {unit}")
        # Such as -999, which is somebody's code for a missing value.
        return value if prop.admits(value) else Absent("its value is out of bounds")


def _converted(value: float, unit: str, prop: Property) -> float | None:
    stated = unit_of(unit)
    if stated.kind == "%" and prop.max == 1 and not unit_asked(prop).kind:
        return value / 100
    if not (prop.unit or unit_asked(prop).kind or scale_asked(prop) != 1):
        # Its name or question may have a unit that we do not know. A span of years needs no saying.
        said = words(f"{prop.label} {prop.question}".replace("%", " percent "))
        percent = stated.kind == "%" and {"percent", "percentage", "pct", "share"} & set(said)
        if percent or set(words(unit) or ["%"]) <= {*said, "years"}:
            return value
    return in_unit_of(prop, value * scale_in(unit), stated, "")


def year_of(entity: Entity) -> set[str]:
    """The year that its --context gives, for a row of a long table."""
    return years_in(" ".join(value for h, value in _details(entity) if TIME.search(key(h))))


def _details(entity: Entity) -> list[tuple[str, str]]:
    """Its --context, as columns and their values."""
    details = (each.partition(": ") for each in entity.context.split("; "))
    return [(header, value) for header, _, value in details if value]
