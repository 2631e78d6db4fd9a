"""A test takes its entities to be independent, so names that lead to one text count once."""

from armchair.memory.records import Entity, Sampling, stable_id
from armchair.memory.store import Store
from armchair.tools.documents.folder import Folder
from armchair.tools.progress import Reporter
from armchair.tools.sheets.sheet import some

PARTS = ["exploration", "confirmation"]


async def set_copies_aside(
    store: Store, folder: Folder | None, population_id: str, reporter: Reporter
) -> None:
    """They keep their rows, in a part that no test or tree uses."""
    if folder is None:
        return
    entities = store.all(Entity, population_id=population_id, part=PARTS)
    copies = await folder.copies_among([entity for entity in entities if entity.slice != "new"])
    if not copies:
        return
    pairs = [f"{copy.label} (as {first.label})" for copy, first in copies.items()]
    said = f"Left out {len(pairs):,} whose document is another's, or a copy of it: {some(pairs)}"
    with store.transaction():
        store.add(
            Sampling(
                id=stable_id(population_id, pairs),
                population_id=population_id,
                group_id=None,
                description=said,
            )
        )
        for entity in copies:
            store.update(entity, part="copy", slice="copy")
    reporter.note(f"{said}.")
