"""The user's own entities, columns and properties, checked together before any call."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from armchair.memory.records import (
    POPULATION_ID,
    Entity,
    InputError,
    Population,
    Property,
    Reading,
    Record,
    Sampling,
    given_cells,
)
from armchair.tools.sheets.estimates import BLIND_ENDING
from armchair.tools.sheets.properties import PropertySource, read_properties
from armchair.tools.sheets.reading import TableSource
from armchair.tools.sheets.repeats import is_time
from armchair.tools.sheets.roster import EntitySource, Roster, load_roster
from armchair.tools.sheets.sheet import Sheet, key, some, text_of
from armchair.tools.sheets.values import infer_property, read_column
from armchair.tools.text.quantities import years_in

from .named_design import subgroup_column, subgroup_of
from .settings import Settings

Tables: TypeAlias = TableSource | Sequence[TableSource] | None
Column = tuple[Property, list[Reading | None]]
Names = str | Sequence[str] | None


def as_list(given: Tables | Names) -> list[Any]:
    if given is None:
        return []
    return [given] if isinstance(given, str | Path | pd.DataFrame) else list(given)


def distinct_entities(
    roster: Roster, seed: int, merit: Callable[[int], Any]
) -> tuple[list[Entity | None], str]:
    """An entity for one row of each, and a sentence if some have several."""
    repeats = roster.repeats()
    rows = set(repeats.choose(seed, merit))
    return roster.entities(POPULATION_ID, seed, rows), repeats.description(roster.sheet)


@dataclass
class Inputs:
    roster: Roster | None
    properties: list[Property]  # those to estimate
    fill: set[str]  # keys of the user's columns whose gaps are estimated
    blind: set[str]  # keys of those estimated again in full, as a test of accuracy
    notes: list[str] = field(default_factory=list)
    listed: bool = False  # the entities were named with --entities

    @classmethod
    def read(
        cls,
        *,
        entities: EntitySource | None = None,
        data: Tables = None,
        properties: PropertySource | None = None,
        context: Names = None,
        fill: Names = None,
        blind: Names = None,
        estimated: Names = None,
    ) -> "Inputs":
        roster = load_roster(entities, as_list(data), as_list(context))
        for name in as_list(estimated):
            if roster is None:
                raise InputError("--estimated names a column of your table, so it needs --data.")
            roster.sheet.declare_estimated(name)
        props = [] if properties is None else read_properties(properties)
        inputs = cls(
            roster,
            [prop.within(POPULATION_ID) for prop in props],
            set(map(key, as_list(fill))),
            set(map(key, as_list(blind))),
            roster.notes() if roster else [],
            entities is not None,
        )
        inputs._check_names()
        return inputs

    def check_estimable(self, settings: Settings) -> None:
        if self.properties:
            self._require_names(settings)

    def can_be_asked(self, settings: Settings) -> bool:
        """Whether the rows have names, or else documents, that a model could answer for."""
        with suppress(InputError):
            self._require_names(settings)
            return True
        return False

    def _require_names(self, settings: Settings) -> None:
        if roster := self.roster:
            roster.require_names(ids_will_do=settings.has_documents or bool(roster.context))

    def records(
        self, seed: int, used: Sequence[str] = (), subgroup: str | None = None
    ) -> list[Record]:
        """What a run starts from. A cell that cannot be read is an error only if `used`."""
        records: list[Record] = [Population(id=POPULATION_ID, supplied=self.roster is not None)]
        records += self.properties
        if self.roster is None:
            return records
        columns = self._columns(self.roster, used)
        merit = self._merit(self.roster, columns, used, subgroup)
        entities, repeated = distinct_entities(self.roster, seed, merit)
        records += filter(None, entities)
        if repeated:
            self.notes.append(f"{self.roster.sheet.source}: {repeated}.")
            records.append(
                Sampling(
                    id=Sampling.id_for(POPULATION_ID, None),
                    population_id=POPULATION_ID,
                    group_id=None,
                    description=f"In your table, {repeated}",
                )
            )
        for prop, readings in columns:
            cells = given_cells(prop, entities, readings)
            sources = self.roster.sheet.estimates.get(key(prop.name), {})
            read = {
                e.id: address
                for row, address in sources.items()
                if address and (e := entities[row])
            }
            records += [
                prop,
                *(c.but(address=read[c.entity_id]) if c.entity_id in read else c for c in cells),
            ]
        return records

    def _columns(self, roster: Roster, used: Sequence[str]) -> list[Column]:
        sheet, columns = roster.sheet, []
        defined = {key(prop.name): prop for prop in self.properties}
        for column, name in enumerate(sheet.columns):
            if column == roster.name_column or key(name) in map(key, roster.context):
                continue
            prop = defined.get(key(name)) or infer_property(sheet, column)
            if prop is None:
                continue
            odd = None if key(name) in (*defined, *map(key, used)) else list[int]()
            try:
                columns.append((prop.within(POPULATION_ID), read_column(sheet, column, prop, odd)))
            except InputError as error:
                if odd is None:
                    raise
                self.notes.append(f"Left out a column. {error}")
                continue
            if odd:
                cells = [
                    f"{text_of(sheet.rows[r][column])[:20]!r} (line {sheet.lines[r]})" for r in odd
                ]
                self.notes.append(
                    f"In {name}, these are no numbers, so count as missing: {some(cells)}."
                )
        return columns

    def _merit(
        self, roster: Roster, columns: list[Column], used: Sequence[str], subgroup: str | None
    ) -> Callable[[int], Any]:
        """An entity's best row is in the subgroup, complete, and of the year asked about."""
        sheet, wanted = roster.sheet, set(map(key, used))
        needed = [cells for prop, cells in columns if not wanted or key(prop.name) in wanted]
        asked = [prop for prop in self.properties if not wanted or key(prop.name) in wanted]
        years = years_in(" ".join(prop.question for prop in asked))
        times = [column for column in range(len(sheet.columns)) if years and is_time(sheet, column)]
        groups = [
            (subgroup_of(subgroup, prop), cells)
            for prop, cells in columns
            if subgroup and key(prop.name) == key(subgroup_column(subgroup))
        ]

        def merit(row: int) -> tuple[bool, int, bool]:
            known = [
                (group, cell.answer if (cell := cells[row]) else None) for group, cells in groups
            ]
            return (
                all(answer is not None and group.holds(answer) for group, answer in known),
                sum(cells[row] is not None for cells in needed),
                any(text_of(sheet.rows[row][column])[:4] in years for column in times),
            )

        return merit

    def _check_names(self) -> None:
        defined = {key(prop.name): prop for prop in self.properties}
        roster = self.roster
        for name in self.fill | self.blind:
            if roster is None or name not in defined:
                raise InputError(
                    f"To estimate your column {name!r}, give its table with --data and define it "
                    "in --properties."
                )
            roster.sheet.index(name)
        if roster is None:
            return
        sheet = roster.sheet
        for name, prop in defined.items():
            column = sheet.find(name)
            if column is None:
                continue
            if column == roster.name_column or name in map(key, roster.context):
                raise InputError(
                    f"{prop.name!r} identifies your entities, so it cannot be estimated."
                )
            several = roster.joined and name not in self.blind
            if several and None in read_column(sheet, column, prop):
                self.fill.add(name)
            if name not in self.fill | self.blind:
                raise InputError(
                    f"{sheet.source} already has a column {sheet.columns[column]!r}. Rename the "
                    f"property, estimate only its empty cells with --fill {prop.name}, or test the "
                    f"model on it with `armchair table --blind {prop.name}`."
                )
            copy = name + BLIND_ENDING
            if name in self.blind and (sheet.find(copy) is not None or copy in defined):
                raise InputError(f"--blind would write {copy!r}, and that name is taken.")
            readings = read_column(sheet, column, prop)
            if name in self.fill and prop.kind == "number":
                _write_plainly(sheet, column, readings)


def _write_plainly(sheet: Sheet, column: int, readings: list[Reading | None]) -> None:
    """Estimates of 78 and 1200 must not stand beside 74.3% or 1.100."""
    for row, reading in zip(sheet.rows, readings, strict=True):
        if reading and isinstance(row[column], str):
            with suppress(ValueError):
                if float(row[column]) == reading.value and not re.search(r"\.\d{3}$", row[column]):
                    continue
            row[column] = int(v) if (v := reading.value or 0.0).is_integer() else v
