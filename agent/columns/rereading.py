"""Documents may change between one start of a study and the next."""

from armchair.memory.records import Entity, Property
from armchair.memory.store import Store
from armchair.tools.cells.filler import Fillers
from armchair.tools.progress import Reporter
from armchair.tools.sheets.sheet import some

from ..evidence.revision import revise


async def reread_changed(store: Store, fillers: Fillers, reporter: Reporter) -> None:
    """As after a person's correction, the tests are computed again on the same entities."""
    outdated = {}
    for prop in store.all(Property):
        everyone = store.all(Entity, population_id=prop.population_id)
        outdated[prop.id] = prop, await fillers.of(prop).outdated(prop, everyone)
    if not (names := sorted({e.label for _, entities in outdated.values() for e in entities})):
        return
    reason = f"The documents of {some(names)} changed"
    reporter.note(f"{reason}, so they are read again.")
    try:
        for prop, entities in outdated.values():
            await fillers.fill(prop, entities)
    finally:  # at a limit too, or the next start would not know that tests are out of date
        for prop, entities in outdated.values():
            for cell in store.cells(prop, entities[:1]).values():
                revise(store, cell, reason)
