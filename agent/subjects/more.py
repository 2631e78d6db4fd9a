"""Draw further entities for a person's own test, which has used those in hand."""

import math
from contextlib import suppress

from armchair.memory.records import (
    Entity,
    Outage,
    Population,
    Property,
    Sampling,
    SourceUnavailable,
    Unmeasurable,
)
from armchair.memory.store import Store
from armchair.tools.frames.drawing import Group
from armchair.tools.frames.model import ModelFrame

from ..workbench import Workbench
from .copies import set_copies_aside
from .joining import with_given_cells


def may_have_more(store: Store, population: Population) -> bool:
    """Unless they are the user's own, simulated, or all that their frame has."""
    sampling = store.find(Sampling, Sampling.id_for(population.id, None))
    if population.supplied or population.simulated or sampling is None:
        return False
    return not sampling.exhausted


async def draw_more(
    bench: Workbench, population: Population, count: int, rare: Property | None
) -> None:
    """All are for confirming. A rare group grows in step with the rest."""
    store = bench.store
    if not may_have_more(store, population):
        return
    groups = [None, rare] if rare else [None]
    sizes = [store.count(Entity, population_id=population.id, group_id=g and g.id) for g in groups]
    for group, size in zip(groups, sizes, strict=True):
        more = math.ceil(count * size / max(sum(sizes), 1))
        with suppress(Unmeasurable):
            await _draw_again(bench, population, size + more, more, group)
    await set_copies_aside(store, bench.folder, population.id, bench.reporter)


async def _draw_again(
    bench: Workbench, population: Population, size: int, most: int, rare: Property | None
) -> None:
    """The same draw with a higher target repeats its names from the journal, and then goes on."""
    store, group_id = bench.store, rare.id if rare else None
    before = store.get(Sampling, Sampling.id_for(population.id, group_id))
    everyone = store.all(Entity)
    others = [e for e in everyone if (e.population_id, e.group_id) != (population.id, group_id)]
    group = Group(rare, before.description, before.slices) if rare else None
    frame = bench.frame or ModelFrame(bench.planner, bench.asker, bench.reporter, group, others)
    try:
        sampling, drawn = await frame.draw(population, size, bench.settings.seed)
    except SourceUnavailable as outage:
        raise Outage(f"{outage} No further entities are drawn yet.") from None
    if sampling.floor != before.floor:  # only one of the two listings timed out
        return bench.reporter.note("No more are drawn, as the list has another floor now.")
    known = {entity.id for entity in everyone}
    fresh = [entity.but(part="confirmation") for entity in drawn if entity.id not in known][:most]
    with store.transaction():
        store.add(*with_given_cells(store, fresh, bench.reporter))
        store.put(sampling)
    bench.reporter.note(f"Drew {len(fresh)} more {sampling.description}.")
