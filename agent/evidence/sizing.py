"""How large each explanation of a sweep is, in its outcome's own units. This earns no grade."""

from dataclasses import replace

import pandas as pd

from armchair.memory.records import (
    Cell,
    Contrast,
    Design,
    Entity,
    Grounding,
    Hypothesis,
    Population,
    Property,
    Registration,
    Size,
    Sweep,
    Test,
)
from armchair.memory.store import Store
from armchair.tools.stats.regression import Term, alone, restates, tamed, together

from .tested import Tested, clusters_in, measurements
from .testing import latest_test

_FIRST = 0.05  # the p below which a row has its place in the joint fit before era and region


def size_up(store: Store, sweep_id: str) -> None:
    """From the cells that its tests read. A survey's people are too few to be counted so."""
    sweep = store.get(Sweep, sweep_id)
    ids = [id for (id,) in store.fields(Hypothesis, "id", sweep_id=sweep_id)]
    tests = [test for id in ids if (test := latest_test(store, id, "confirmation"))]
    if not tests or store.get(Population, sweep.population_id).simulated:
        return
    outcome, known, terms = store.get(Property, sweep.outcome_id), dict[str, Cell](), {}
    for test in tests:
        design = store.get(Design, test.hypothesis_id)
        tested = Tested.as_tested(store, design, test.cell_ids)
        exposure = tested.props[design.exposure_id]
        terms[design.id] = _term(exposure, tested.cells[exposure.id], test.result.levels[0])
        known |= tested.cells[outcome.id]
    whole, pulled_in = tamed(_term(outcome, known))
    whole = replace(whole, clusters=clusters_in(store, sweep.population_id))
    full = [
        t for t in tests if not (t.stopped or store.count(Registration, extends=t.hypothesis_id))
    ]
    sizes = []
    for level in dict.fromkeys(test.result.levels[1] for test in tests):
        own = replace(whole, level=level)
        joint = _together(store, sweep, own, full, terms)
        controls = [id for id in joint if id not in terms]
        sizes += [
            Size(
                id=(id := test.hypothesis_id),
                alone=_as_checked(store, test) or alone(own, terms[id]),
                joint=joint.get(id) if len(joint) > 1 else None,
                control_ids=controls,
                pulled_in=pulled_in,
            )
            for test in tests
            if test.result.levels[1] == level
        ]
    store.put(*sizes)


def correct_size(store: Store, id: str) -> None:
    """Once a row is checked. Its joint size stays, as each row has its own sample of checks."""
    test, size = latest_test(store, id, "confirmation"), store.find(Size, id)
    if test and size and (corrected := _as_checked(store, test)):
        store.put(size.but(alone=corrected))


def _as_checked(store: Store, test: Test) -> Contrast | None:
    """From the true values of the entities that were checked, if there are any."""
    for grounding in store.top(Grounding, "seq", 1, hypothesis_id=test.hypothesis_id):
        design = store.get(Design, test.hypothesis_id)
        true = Tested.as_tested(store, design, grounding.cell_ids)
        exposure, outcome = (
            _term(true.props[id], true.cells[id], level)
            for id, level in zip(design.side_ids, test.result.levels, strict=True)
        )
        outcome = replace(tamed(outcome)[0], clusters=true.clusters)
        if grounding.checked and (size := alone(outcome, exposure, grounding.chances)):
            return size.but(checked=True)
    return None


def _together(
    store: Store, sweep: Sweep, outcome: Term, tests: list[Test], terms: dict[str, Term]
) -> dict[str, Contrast]:
    """On the common sample, since a group that was sought out has no value in the other rows.

    Nor has a row that was mined any value in the entities that it was mined from.
    """
    registered = store.all(Registration, id=[test.hypothesis_id for test in tests])
    fewest = min((each.entity_ids for each in registered), key=len, default=[])
    entities = store.all(Entity, id=list(outcome.values.index.intersection(fewest)), group_id=None)
    outcome = replace(outcome, values=outcome.values[[entity.id for entity in entities]])
    designs = store.all(Design, id=[test.hypothesis_id for test in tests])
    added = [id for design in designs for id in design.added_ids]
    rows = {design.exposure_id for design in designs}
    own, usual = (
        {p.id: _term(p, store.cells(p, entities)) for p in store.each(Property, ids)}
        for ids in (sweep.covariate_ids, [*dict.fromkeys(added + sweep.usual_ids)])
    )
    usual = {id: term for id, term in usual.items() if not (id in rows or restates(outcome, term))}
    tests = sorted(tests, key=lambda test: test.result.p)
    asked = {id for (id,) in store.fields(Hypothesis, "id", sweep_id=sweep.id, origin="asked")}
    first = [t.hypothesis_id for t in tests if t.hypothesis_id in asked or t.result.p < _FIRST]
    rest = {test.hypothesis_id: terms[test.hypothesis_id] for test in tests}
    return together(outcome, own, {id: terms[id] for id in first} | usual | rest)


def _term(prop: Property, cells: dict[str, Cell], level: str | None = None) -> Term:
    dtype = object if prop.kind == "category" else float
    return Term(pd.Series(measurements(cells), dtype=dtype), prop.kind, level)
