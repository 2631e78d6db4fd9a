"""Estimate columns for the user's rows, and lay them beside the user's own."""

import json
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

from armchair.memory.records import (
    POPULATION_ID,
    Cell,
    Entity,
    InputError,
    Lesson,
    LimitReached,
    Population,
    Property,
)
from armchair.tools.cells.direction import reversal_note
from armchair.tools.cells.filler import Known
from armchair.tools.outputs import Size
from armchair.tools.sheets.estimates import BLIND_ENDING
from armchair.tools.sheets.roster import Roster
from armchair.tools.sheets.sheet import Sheet, key, text_of
from armchair.tools.sheets.values import is_missing, read_column
from armchair.tools.stats.accuracy import Accuracy, Answer, measure_accuracy
from armchair.tools.tasks import map_limited

from .evidence.labels import checks_in
from .forecast import Forecast, for_cells
from .inputs import Inputs
from .workbench import Workbench

_ROWS_AT_ONCE = 10_000
_LEDGER = ["row", "entity", "column", "value", "state", "expected", "doubt", "model", "call"]
_OF_A_READ_CELL = ["passage", "address", "credit"]


@dataclass(frozen=True)
class Column:
    prop: Property
    header: str
    wanted: list[Entity | None]  # for each row
    blind: bool = False  # the user knows it, and it is estimated as a test
    known: Known = ()  # the user's values, which teach the gaps


@dataclass(repr=False)  # asyncio would spell out a million cells as it finishes
class Tabulation:
    headers: list[str]
    rows: list[list[Any]]
    entities: list[Entity | None]  # for each row
    columns: list[Column] = field(default_factory=list)  # those to estimate
    added: list[str] = field(default_factory=list)  # the headers that are not the user's
    ledgers: dict[str, list[bytes]] = field(default_factory=dict)  # compressed JSON
    any_read: bool = False
    states: dict[str, Counter[str]] = field(default_factory=dict)
    accuracy: list[Accuracy] = field(default_factory=list)
    lessons: dict[str, Lesson] = field(default_factory=dict)
    stopped: LimitReached | None = None

    @classmethod
    def blank(cls, inputs: Inputs, roster: Roster, seed: int) -> "Tabulation":
        sheet, entities = roster.sheet, roster.entities(POPULATION_ID, seed)
        table = cls(list(sheet.columns), [list(row) for row in sheet.rows], entities)
        labelled = {key(p.name) for p in inputs.properties if p.id in inputs.labels} - inputs.blind
        table._carry_over(sheet, labelled)
        for prop in inputs.properties:
            name = key(prop.name)
            if name in inputs.blind:
                table._open(Column(prop, prop.name + BLIND_ENDING, entities, blind=True))
            if name in inputs.fill:
                given = read_column(sheet, sheet.index(name), prop)
                gaps = [
                    None if value else each for each, value in zip(entities, given, strict=True)
                ]
                known = [
                    (each, value.answer)
                    for each, value in zip(entities, given, strict=True)
                    if each and value and value.answer is not None and value.state == "given"
                ]
                table._open(Column(prop, sheet.columns[sheet.index(name)], gaps, known=known))
            elif name in labelled:
                table._open(Column(prop, sheet.columns[place := sheet.index(name)], entities))
                for row, entity in zip(table.rows, entities, strict=True):
                    row[place] = None if entity else row[place]  # its labels return as cells
            elif name not in inputs.blind:
                table._open(Column(prop, prop.name, entities))
        return table

    @property
    def size(self) -> Size:
        """Until a column is entered, it counts as complete."""
        owed = sum(states["not asked"] + states["failed"] for states in self.states.values())
        rows, columns = len(self.rows), len(self.headers)
        return {"rows": rows, "columns": columns, "cells": rows * columns - owed}

    @property
    def estimated(self) -> list[str]:
        """The headers of the columns that hold any estimate."""
        return [header for header in self.ledgers if self.states.get(header, True)]

    @property
    def ledger_headers(self) -> list[str]:
        return _LEDGER + _OF_A_READ_CELL * self.any_read

    def ledger(self) -> Iterator[list[Any]]:
        """A line for each estimated cell."""
        width = len(self.ledger_headers)
        for packed in chain(*self.ledgers.values()):
            yield from (line[:width] for line in json.loads(zlib.decompress(packed)))

    def enter(
        self, header: str, part: dict[int, Entity], cells: dict[str, Cell], model: str
    ) -> dict[int, Answer]:
        """Takes entities by row, and returns their answers by row."""
        place, lines, answers = self.headers.index(header), [], dict[int, Answer]()
        for row, entity in part.items():
            cell = cells.get(entity.id)
            self.states[header][cell.state if cell else "not asked"] += 1
            if cell:
                value = answers[row] = _plain(cell.answer)
                if value is not None:
                    self.rows[row][place] = value
                self.any_read |= cell.was_read
                by = model if cell.origin == "model" else None
                details = [cell.state, cell.expected, cell.doubt, by, cell.call_id]
                source = [cell.quote, cell.address, cell.credit]
                lines.append([row + 1, entity.label, header, value, *details, *source])
        self._record(header, lines)
        return answers

    def _carry_over(self, sheet: Sheet, read_again: set[str]) -> None:
        """Estimates that came in with the user's table are still known as such when it goes out."""
        for name, rows in sheet.estimates.items():
            if name in read_again:
                continue
            column, details = sheet.index(name), ["estimated", *[None] * 5]
            header, values = sheet.columns[column], sheet.values(column)
            lines = [
                [row + 1, entity.label, header, text_of(values[row]), *details, address, None]
                for row, address in sorted(rows.items())
                if (entity := self.entities[row]) and not is_missing(values[row])
            ]
            self._record(header, lines)
            self.any_read |= any(rows.values())

    def _record(self, header: str, lines: list[list[Any]]) -> None:
        self.ledgers.setdefault(header, []).append(
            zlib.compress(json.dumps(lines).encode(), level=1)
        )

    def _open(self, column: Column) -> None:
        self.columns.append(column)
        self.states[column.header] = Counter()
        self.ledgers.setdefault(column.header, [])
        if column.header not in self.headers:
            self.headers.append(column.header)
            self.added.append(column.header)
            for row in self.rows:
                row.append(None)


def enrol(bench: Workbench, inputs: Inputs, roster: Roster, table: Tabulation) -> None:
    store, population = bench.store, roster.population(POPULATION_ID)
    store.add(population)
    if bool(store.get(Population, POPULATION_ID).text_column) != bool(roster.texts):
        raise InputError("This run's table was made with another --text. Give a new --run.")
    store.add(
        *inputs.properties, *filter(None, table.entities), *roster.text_records(table.entities)
    )
    earlier = store.all(Cell, origin="table", state=["checked", "unknown"]) if roster.texts else []
    store.add(*inputs.label_records(table.entities, bench.settings.seed, earlier))


def forecast_table(bench: Workbench, table: Tabulation) -> Forecast:
    first = {column.prop.id: column for column in reversed(table.columns)}  # blind covers its gaps
    return for_cells(bench, [(c.prop, list(filter(None, c.wanted))) for c in first.values()])


async def tabulate(bench: Workbench, inputs: Inputs, roster: Roster, table: Tabulation) -> None:
    """At the cap the table holds what has been paid for, with the rest left empty."""

    async def estimate(column: Column) -> Accuracy | None:
        answers = await _estimate(bench, table, column)
        some = list({e.id: e for e in column.wanted[:_ROWS_AT_ONCE] if e}.values())
        with suppress(LimitReached):
            if await bench.fillers.of(column.prop).is_reversed(column.prop, some):
                bench.reporter.note(reversal_note(column.prop))
        if not column.blind:
            return None
        known = read_column(roster.sheet, roster.sheet.index(column.prop.name), column.prop)
        truths = [r.answer if (r := known[row]) and r.state == "given" else None for row in answers]
        return measure_accuracy(column.prop, list(answers.values()), truths)

    with suppress(LimitReached):  # each column then keeps what was paid for, and says why
        whole = [column.prop for column in table.columns if column.wanted is table.entities]
        await bench.fillers.prepare(whole, list({e.id: e for e in table.entities if e}.values()))
    # The next column keeps an endpoint busy while the last calls of one come in.
    keeps_prefix = bench.asker.gateway.capabilities.keeps_prefix
    width = 1 if keeps_prefix or inputs.blind & inputs.fill else 2
    table.accuracy = list(filter(None, await map_limited(estimate, table.columns, width)))


async def _estimate(bench: Workbench, table: Tabulation, column: Column) -> dict[int, Answer]:
    """A part at a time, so that memory does not grow with the table."""
    answers: dict[int, Answer] = {}
    for start in range(0, len(column.wanted), _ROWS_AT_ONCE):
        part = {
            n: e for n, e in enumerate(column.wanted[start : start + _ROWS_AT_ONCE], start) if e
        }
        distinct = list({entity.id: entity for entity in part.values()}.values())
        cells = await _cells(bench, table, column, distinct)
        if not column.blind:  # a person's label stands
            own = {"property_id": [column.prop.id], "origin": ["table", "person"]}
            cells |= checks_in(bench.store.all(Cell, **own))
        answers |= table.enter(column.header, part, cells, bench.asker.gateway.endpoint.name)
    return answers


async def _cells(
    bench: Workbench, table: Tabulation, column: Column, entities: list[Entity]
) -> dict[str, Cell]:
    filler, prop = bench.fillers.of(column.prop), column.prop
    try:
        if column.blind:
            return bench.store.as_asked(prop, await filler.fill(prop, entities))
        cells, lesson = await filler.fill_from(column.known, prop, entities)
        if lesson:
            table.lessons[column.header] = lesson
        return cells
    except LimitReached as limit:
        table.stopped = limit
        return filler.known(prop, entities)


def _plain(answer: float | str | None) -> int | float | str | None:
    whole = isinstance(answer, float) and answer.is_integer() and abs(answer) < 1e15
    return int(answer) if whole and answer is not None else answer
