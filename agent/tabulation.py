"""Estimate columns for the user's rows, and lay them beside the user's own."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from armchair.memory.records import Cell, Entity, LimitReached, Population, Property
from armchair.tools.sheets.roster import Roster
from armchair.tools.sheets.sheet import key
from armchair.tools.sheets.values import read_column
from armchair.tools.stats.accuracy import Accuracy, measure_accuracy

from .forecast import LARGE, Forecast, for_cells
from .inputs import Inputs
from .state import POPULATION_ID
from .wiring import Workbench

LEDGER_COLUMNS = ["row", "entity", "column", "value", "state", "expected", "doubt", "model", "call"]


@dataclass
class Tabulation:
    columns: list[str]
    rows: list[list[Any]]
    estimated: list[str] = field(default_factory=list)  # the columns that were added
    ledger: list[list[Any]] = field(default_factory=list)  # a line for each estimated cell
    states: dict[str, Counter[str]] = field(default_factory=dict)
    accuracy: list[Accuracy] = field(default_factory=list)
    stopped: str | None = None


def enrol(bench: Workbench, inputs: Inputs, roster: Roster) -> list[Entity | None]:
    entities = roster.entities(POPULATION_ID, bench.settings.seed)
    population = Population(id=POPULATION_ID, supplied=True)
    bench.store.add(population, *inputs.properties, *filter(None, entities))
    return entities


def forecast_table(
    bench: Workbench, inputs: Inputs, roster: Roster, entities: list[Entity | None]
) -> Forecast:
    columns = []
    for prop in inputs.properties:
        only_gaps = key(prop.name) in inputs.fill - inputs.blind
        columns.append(
            (prop, list(filter(None, _gaps(roster, prop, entities) if only_gaps else entities)))
        )
    return for_cells(bench, columns)


def _gaps(roster: Roster, prop: Property, entities: list[Entity | None]) -> list[Entity | None]:
    given = read_column(roster.sheet, roster.sheet.index(prop.name), prop)
    return [None if value else entity for entity, value in zip(entities, given, strict=True)]


async def tabulate(bench: Workbench, inputs: Inputs, roster: Roster) -> Tabulation:
    """At the cap it returns what has been paid for, with the rest left empty."""
    sheet, entities = roster.sheet, enrol(bench, inputs, roster)
    forecast = forecast_table(bench, inputs, roster, entities)
    if forecast.calls >= LARGE:
        bench.reporter.note(forecast.sentence)
    table = Tabulation(list(sheet.columns), [list(row) for row in sheet.rows])
    for prop in inputs.properties:
        name, wanted = key(prop.name), entities
        if name in inputs.blind:
            cells = await _column(bench, table, prop, wanted, f"{prop.name}_estimate")
            known = read_column(sheet, sheet.index(name), prop)
            asked = [(cell, truth) for cell, truth in zip(cells, known, strict=True) if cell]
            estimates, truths = (
                [c.answer for c, _ in asked],
                [t.answer if t else None for _, t in asked],
            )
            table.accuracy.append(measure_accuracy(prop, estimates, truths))
        if name in inputs.fill:
            wanted = _gaps(roster, prop, entities)
            await _column(bench, table, prop, wanted, sheet.columns[sheet.index(name)])
        elif name not in inputs.blind:
            await _column(bench, table, prop, wanted, prop.name)
    return table


async def _column(
    bench: Workbench, table: Tabulation, prop: Property, wanted: list[Entity | None], header: str
) -> list[Cell | None]:
    distinct = list({entity.id: entity for entity in wanted if entity}.values())
    try:
        by_entity = await bench.estimator.fill(prop, distinct)
    except LimitReached as limit:
        table.stopped = str(limit)
        by_entity = bench.estimator.known(prop, distinct)
    if header not in table.columns:
        table.columns.append(header)
        table.estimated.append(header)
        for row in table.rows:
            row.append(None)
    column, model = table.columns.index(header), bench.estimator.gateway.endpoint.name
    cells = [by_entity.get(entity.id) if entity else None for entity in wanted]
    states = table.states[header] = Counter()
    for number, (row, entity, cell) in enumerate(zip(table.rows, wanted, cells, strict=True), 1):
        if entity is None:
            continue
        states[cell.state if cell else "not asked"] += 1
        if cell:
            value = _plain(cell.answer)
            row[column] = row[column] if value is None else value
            details = [cell.state, cell.expected, cell.doubt, model, cell.call_id]
            table.ledger.append([number, entity.label, header, value, *details])
    return cells


def _plain(answer: float | str | None) -> int | float | str | None:
    whole = isinstance(answer, float) and answer.is_integer() and abs(answer) < 1e15
    return int(answer) if whole and answer is not None else answer
