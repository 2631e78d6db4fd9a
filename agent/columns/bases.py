"""Shape a test to what its columns rest on, as their fillers ask."""

from armchair.memory.records import Design, Entity, Property, Test
from armchair.memory.store import Store
from armchair.tools.cells.filler import Fillers

from .pilot import pilot_entities

_JUDGED = 20  # exploration entities


async def column_as_tested(store: Store, fillers: Fillers, prop: Property) -> Property:
    return await fillers.of(prop).as_tested(prop, _judged(store, prop))


async def design_as_tested(store: Store, fillers: Fillers, design: Design) -> Design:
    """A filler's covariate may be an effect of the columns, so it must hold with and without."""
    props = store.each(Property, design.column_ids)
    needed = {each.id: each for prop in props for each in fillers.of(prop).covariates(prop)}
    if needed.keys() & design.added_ids or store.count(Test, hypothesis_id=design.id):
        return design
    design = design.on_columns(
        {prop.id: (await column_as_tested(store, fillers, prop)).id for prop in props}
    )
    if design.kind == "share" or not needed:
        return design
    store.add(*needed.values())
    return design.but(
        covariate_ids=list(dict.fromkeys([*design.covariate_ids, *needed])),
        added_ids=[*design.added_ids, *needed],
    )


def _judged(store: Store, prop: Property) -> list[Entity]:
    return pilot_entities(store, prop.population_id, prop)[:_JUDGED]
