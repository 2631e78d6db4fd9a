"""Fill a sweep's rows a third at a time, and stop those that are hopeless.

Stopping a test that shows nothing can lose a finding, and never make one. So the budget needs no
allowance for these looks.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from functools import cache, partial

from armchair.memory.records import (
    THIRDS,
    Design,
    Entity,
    Glimpse,
    Hypothesis,
    Property,
    Registration,
    Sweep,
    Test,
    Unmeasurable,
)
from armchair.memory.store import Store
from armchair.tools.stats.impression import FEWEST_COLUMNS

from ..evidence.challenges import Challenger
from ..evidence.grading import NEAR_MISS, least_p
from ..evidence.impression import is_remembered, with_impression
from ..evidence.kinds import explore_sample
from ..evidence.samples import Sample
from ..evidence.testing import run_test
from ..faults import recording_faults

_HOPELESS = {1: 0.5, 2: 0.15}  # the p above which a row is stopped, by its thirds


def unfinished(store: Store) -> list[Hypothesis]:
    """The rows that are registered, and not yet tested."""
    waiting = store.all(Hypothesis, state=["queued", "active"])
    if not (ids := [row.id for row in waiting if row.sweep_id and not row.failure]):
        return []
    # Two queries for all, as the store holds the tests of only a few dozen rows in memory.
    tested = store.fields(Test, "hypothesis_id", hypothesis_id=ids)
    left = set(store.fields(Registration, "id", id=ids)).difference(tested)
    return [row for row in waiting if (row.id,) in left]


def next_third(store: Store, rows: Sequence[Hypothesis]) -> int:
    """What is not paid for by the row is tested whole at once."""
    designs = store.each(Design, [row.id for row in rows])
    props = store.all(Property, id=[id for design in designs for id in design.column_ids])
    if not any(prop.costs_by_the_row for prop in props):
        return THIRDS
    seen = dict(store.fields(Glimpse, "id", "third", id=[row.id for row in rows]))
    return min(seen.get(row.id, 0) for row in rows) + 1


def wanted(
    store: Store, rows: Sequence[Hypothesis], third: int
) -> list[tuple[list[Property], list[Entity]]]:
    """The cells that the rows need. Columns that need the same entities come together."""
    columns: dict[tuple[str, ...], dict[str, None]] = defaultdict(dict)
    for row in rows:
        ids = _entity_ids(store.get(Registration, row.id), third)
        columns[tuple(ids)] |= dict.fromkeys(store.get(Design, row.id).column_ids)
    return [
        (store.each(Property, list(props)), store.each(Entity, ids))
        for ids, props in columns.items()
    ]


def look(store: Store, rows: Sequence[Hypothesis], third: int, *, has_sources: bool) -> None:
    """At the last third, each row gets its test. All are stored, or none.

    The model's impression can hide an effect as well as make one. Only sources could then show it.
    """
    remembered_in = cache(partial(_remembered_columns, store))
    with store.transaction():
        for row in rows:
            with recording_faults(store, row.id):
                design = store.get(Design, row.id)
                others = _showing_the_impression(design, remembered_in(row.population_id))
                if third == THIRDS:
                    _test(store, design, others)
                else:
                    _glimpse(store, design, third, others * has_sources)


def _test(store: Store, design: Design, others: list[str]) -> None:
    store.add(test := run_test(store, design, "confirmation"))
    if others:
        allowing = Challenger(store, design.id).impression(others)
        if least_p(test, [allowing]) < NEAR_MISS:
            store.add(allowing)


def _glimpse(store: Store, design: Design, third: int, others: list[str]) -> None:
    registration, test = store.get(Registration, design.id), None
    so_far = store.each(Entity, _entity_ids(registration, third))
    with suppress(Unmeasurable):  # a rare trait needs more entities
        test = run_test(store, design, "confirmation", entities=so_far)
    store.put(Glimpse(id=design.id, third=third, result=test and test.result))
    costs = any(prop.costs_by_the_row for prop in store.each(Property, design.column_ids))
    if not (test and costs and registration.stops_early and test.result.p > _HOPELESS[third]):
        return
    if not others or _p_beside(store, design, others, so_far) > _HOPELESS[third]:
        store.add(test.but(stopped=True))


def _p_beside(store: Store, design: Design, others: list[str], entities: list[Entity]) -> float:
    """Allowing for the impression that these other columns show."""
    with suppress(Unmeasurable):
        plain = Sample.load(store, design, entities)
        return explore_sample(with_impression(store, plain, others, entities)).p
    return 1


def _showing_the_impression(design: Design, remembered: dict[str, Property]) -> list[str]:
    """The other columns from memory, if there are enough and the model remembered a side."""
    own = design.side_ids
    others = [id for id, prop in remembered.items() if id not in own and prop.kind != "category"]
    return others * (len(others) >= FEWEST_COLUMNS and not remembered.keys().isdisjoint(own))


def _remembered_columns(store: Store, population_id: str) -> dict[str, Property]:
    sweeps = [id for (id,) in store.fields(Sweep, "id", population_id=population_id)]
    designs = store.all(
        Design, id=[id for (id,) in store.fields(Hypothesis, "id", sweep_id=sweeps)]
    )
    props = store.all(Property, id=[id for design in designs for id in design.side_ids])
    return {prop.id: prop for prop in props if is_remembered(store, prop)}


def _entity_ids(registration: Registration, third: int) -> list[str]:
    ids = registration.entity_ids
    return ids[: math.ceil(len(ids) * third / THIRDS)]
