"""Explanations that a person or their assistant wrote down become rows of a sweep."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from typing import Protocol

from armchair.memory.records import (
    SIGNS,
    Design,
    Hypothesis,
    InputError,
    Opening,
    PlannedColumn,
    PlannedExplanation,
    Population,
    Property,
    Registration,
    Unmeasurable,
)
from armchair.memory.store import Store
from armchair.tools.stats.discovery import share_of_a_late_test
from armchair.tools.tasks import map_limited

from ..columns.measures import Columns
from ..evidence.grading import late_rows
from ..faults import as_unmeasurable
from ..plan_rules import find_column
from ..planners.features import read_feature
from .batches import Batches, Row
from .proposals import check_is_blind


class Settle(Protocol):
    def __call__(self, opening: Opening, response: str, *, worked: bool) -> None: ...


async def add_rows(
    batches: Batches,
    openings: Sequence[Opening],
    outcome: Property,
    settle: Settle,
    *,
    complete: bool,
) -> list[Hypothesis]:
    """All are registered together. One that fails is told why, and the rest go on."""
    store, columns = batches.store, batches.columns
    population = store.get(Population, outcome.population_id)
    in_hand = columns.variables.in_hand(population)
    written = {each.id: each.explanation or PlannedExplanation() for each in openings}
    planned = {id: _column_of(each, population, in_hand) for id, each in written.items()}

    async def design(opening: Opening) -> Design | str:
        await asyncio.sleep(0)  # so that the run can be read, though no model is waited for
        try:
            with as_unmeasurable():
                made = await _design(columns, population, planned[opening.id], outcome)
        except Unmeasurable as reason:
            return str(reason)
        return made.but(direction=SIGNS[written[opening.id].direction])

    await columns.prepare_pilots(population, list(planned.values()))
    designs = await map_limited(design, openings, columns.at_once)
    pairs = {each.pair for each in designs if isinstance(each, Design)}
    share = _share(store, sum(not batches.ledger.designed.get(pair) for pair in pairs))
    rows = []
    with store.transaction():
        for opening, made in zip(openings, designs, strict=True):
            if isinstance(made, str):
                settle(opening, made, worked=False)
            elif earlier := batches.ledger.designed.get(made.pair):
                settle(opening, f"That has been tried, as {earlier[0]}.", worked=False)
            else:
                row = Row(made, "assistant" if opening.move == "assistant" else "given")
                row = replace(row, explored=written[opening.id].explored)
                if opening.seen is not None:
                    row = replace(row, explored=True, seen=opening.seen, error_share=share)
                # A person who adds one row wants its interval.
                whole = complete or (row.origin == "given" and row.seen is not None)
                rows.append(batches.register(row, made, complete=whole))
                settle(opening, rows[-1].id, worked=True)
    return rows


def _column_of(
    written: PlannedExplanation, population: Population, in_hand: Sequence[Property]
) -> PlannedColumn:
    if written.name:
        return written
    if find_column(in_hand, written.phrase):
        return PlannedColumn(name=written.phrase)
    return read_feature(written.phrase, population) or PlannedColumn(phrase=written.phrase)


async def _design(
    columns: Columns, population: Population, planned: PlannedColumn, outcome: Property
) -> Design:
    try:
        check_is_blind(planned, outcome, population)
    except InputError as reason:
        raise Unmeasurable(str(reason)) from None
    prop = (await columns.measure(population, planned, asked=True, enrich=False)).prop
    design = Design(id="", exposure_id=prop.id, outcome_id=outcome.id, direction=0)
    design = await columns.design_as_tested(design)
    if len(design.pair) < 2:
        raise Unmeasurable("That is the outcome itself.")
    return design


def _share(store: Store, added: int) -> float:
    return share_of_a_late_test(late_rows(store), added, store.count(Registration) + added)
