"""Shares and types among the columns already paid for. Exploration entities only."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np

from armchair.memory.records import Opening, Plan, PlannedColumn, Variable, stable_id
from armchair.memory.store import Store
from armchair.tools.stats.entity_types import find_types, having, traits_of
from armchair.tools.text.figures import listed

from ..evidence.explored import Explored
from ..ledger import Ledger
from ..subjects.populations import home_population

_MOST = 0.68  # a smaller majority would seldom be confirmed, and a rare trait is no news
_NEARLY_ALL = 0.92  # beyond this it is likely to be part of what the class is
_MOSTLY_KNOWN = 0.8
_CLEAR_TYPE = 3.2  # the z of its weakest link: sets of three traits are many
_TOO_ALIKE = 0.75  # two such columns would name one trait twice
_MOST_COLUMNS, _MOST_SHARES = 24, 2
_PROMISE = {"share": 0.42, "types": 0.55}


def open_portraits(store: Store, ledger: Ledger) -> None:
    """They describe the class and explain nothing, so only a question with no outcome gets them."""
    home = home_population(store)
    if home is None or home.simulated or store.count(Variable, asked_about=True):
        return
    explored = ledger.explored(home.id)
    for opening in (*_types(explored), *islice(_shares(explored), _MOST_SHARES)):
        columns = frozenset(explored.column_of[id] for id in opening.variable_ids)
        if not ledger.tests_like(home.id, columns):
            store.add(opening)


def _shares(explored: Explored) -> Iterator[Opening]:
    for variable, column in zip(explored.variables, explored.columns, strict=True):
        known = [float(v) for v in column.values if column.kind == "binary" and v is not None]
        if variable.pole < 0 or not known or len(known) < _MOSTLY_KNOWN * len(column.values):
            continue
        if _MOST <= np.mean(np.array(known) > 0.5) <= _NEARLY_ALL:
            claim = f'Is "{variable.name}" true of most of them?'
            outcome = PlannedColumn.of(variable)
            yield _opening([variable], "share", claim, outcome=outcome, direction="positive")


def _types(explored: Explored) -> Iterator[Opening]:
    """Not of amounts, whose types would be the large and the small."""
    rows: list[int] = []
    for row, column in reversed(list(enumerate(explored.columns))):
        distinct = np.all(np.abs(explored.r[row, rows]) < _TOO_ALIKE)
        if column.kind != "number" and distinct and len(rows) < _MOST_COLUMNS:
            rows.append(row)
    columns = {explored.variables[row].id: explored.columns[row] for row in sorted(rows)}
    traits = [trait for id, column in columns.items() for trait in traits_of(id, column)]
    found = find_types(traits, having(traits, columns)) if traits else []
    ids = {trait.property_id for own, z in found if z > _CLEAR_TYPE for trait in own}
    if variables := [explored.variable(id) for id in columns if id in ids]:
        claim = f"Do types recur in {listed([variable.name for variable in variables])}?"
        yield _opening(variables, "types", claim, traits=list(map(PlannedColumn.of, variables)))


def _opening(variables: list[Variable], test: str, claim: str, **fields: Any) -> Opening:
    ids = [variable.id for variable in variables]
    return Opening(
        id=stable_id("mined", *ids),
        move="mined",
        population_id=variables[0].population_id,
        promise=_PROMISE[test],
        variable_ids=ids,
        plan=Plan(claim=claim[:1000], test=test, **fields),
    )
