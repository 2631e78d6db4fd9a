"""Explore, register, confirm."""

import math
from collections.abc import Collection, Sequence

from armchair.memory.records import (
    Association,
    Design,
    Entity,
    Part,
    Property,
    Registration,
    Test,
    stable_id,
)
from armchair.memory.store import Store
from armchair.tools.stats.association import FEWEST_ROWS, among
from armchair.tools.stats.discovery import power, rows_needed

from .kinds import explore_sample, retest
from .samples import Sample, affordable, entities_to_test, group_of, member_ids
from .stages import fresh_wanted

SMALLEST_CONFIRMATION = 60  # fewer would give a wide interval, and a person too few to check


def run_test(
    store: Store,
    design: Design,
    part: Part,
    revision: str = "",
    entities: Sequence[Entity] | None = None,
) -> Test:
    """A revision may not turn to another reading, or to more entities."""
    earlier = store.all(Test, hypothesis_id=design.id, part=part)
    if stopped := bool(earlier and earlier[0].stopped):
        tested = Sample.as_tested(store, design, earlier[0].cell_ids)
        entities = store.all(Entity, id=tested.entity_ids)
    sample = Sample.load(store, design, entities or entities_to_test(store, design, part))
    sample.require_answers()
    registered = store.find(Registration, design.id)
    if registered and registered.direction:
        result = retest(sample, registered)
    elif registered and earlier:
        result = among(retest(sample, earlier[0].result), earlier[0].result.tries)
    else:
        result = explore_sample(sample)
    return Test(
        id=stable_id(design.id, part, len(earlier)),
        hypothesis_id=design.id,
        part=part,
        cell_ids=sample.cell_ids,
        entities=len(sample.entity_ids),
        result=result,
        stopped=stopped,
        revision=revision,
    )


def latest_test(store: Store, hypothesis_id: str, part: Part) -> Test | None:
    return next(iter(store.top(Test, "seq", 1, hypothesis_id=hypothesis_id, part=part)), None)


def unused(store: Store, design: Design, used: Collection[str]) -> list[str]:
    """The confirmation entities that no test of the same columns has used."""
    population_id = store.get(Property, design.outcome_id).population_id
    everyone = member_ids(store, population_id, "confirmation", group_of(store, design))
    return [id for id in everyone if id not in used]


def registration_for(
    store: Store, design: Design, exploration: Test, used: Collection[str], fewest: int
) -> Registration | None:
    """Sized for 90% power. If exploration showed nothing as claimed, it takes all that it may."""
    props, result = store.each(Property, design.column_ids), exploration.result
    # In the order of the hashed ids, which knows nothing of them.
    fresh = sorted(affordable(unused(store, design, used), "confirmation", props))
    usable = result.n / len(entities_to_test(store, design, "exploration"))
    seen = _as_claimed(design, result)
    if any(prop.costs_by_the_row for prop in props) and not group_of(store, design):
        wanted = max(rows_needed(seen, result.n), SMALLEST_CONFIRMATION, fewest) / usable
        fresh = fresh[: math.ceil(min(wanted, len(fresh)))]
    if len(fresh) * usable < FEWEST_ROWS:
        return None
    return Registration(
        id=design.id,
        method=result.method,
        direction=result.direction,
        levels=result.levels,
        types=result.types,
        entity_ids=fresh,
        power=power(seen, result.n, round(len(fresh) * usable)),
    )


def registration_of_a_row(store: Store, design: Design, *, explored: bool = False) -> Registration:
    """One that was fixed before its cells were seen needs no part to be held out.

    One that the `explored` entities suggested is tested on the others alone.
    """
    props, group = store.each(Property, design.column_ids), group_of(store, design)
    parts: list[Part] = ["confirmation"] if explored else ["exploration", "confirmation"]
    return Registration(
        id=design.id,
        method="correlation",
        direction=design.direction * all(prop.kind != "category" for prop in props[:2]),
        levels=(None, None),
        entity_ids=[
            id
            for part in parts
            for id in sorted(
                affordable(member_ids(store, props[0].population_id, part, group), part, props)
            )
        ],
    )


def extension_of(
    store: Store, design: Design, before: Registration, used: Collection[str]
) -> Registration | None:
    """The same test, on its entities and on fresh ones."""
    fresh = sorted(unused(store, design, used))[: fresh_wanted(before)]
    if len(fresh) < FEWEST_ROWS:
        return None
    return before.but(id=design.id, entity_ids=before.entity_ids + fresh, power=None)


def _as_claimed(design: Design, result: Association) -> float:
    """The size of the effect as a correlation, or 0 if it points the other way."""
    effect = result.effect
    if design.kind == "share":  # on the arcsine scale, its error is that of Fisher's z
        effect = math.tanh(2 * (math.asin(effect**0.5) - math.asin(design.threshold**0.5)))
    return max(effect * result.direction, 0)
