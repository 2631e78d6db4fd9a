"""Take new names through a tree, and pay only for the questions on each one's way."""

from collections.abc import Sequence

from armchair.memory.records import Entity, Property
from armchair.memory.store import Store
from armchair.tools.cells.filler import Fillers

from .picture import Picture, Prediction
from .shape import ROOT, Shape


async def predict(store: Store, fillers: Fillers, entities: Sequence[Entity]) -> list[Prediction]:
    distinct = list({entity.id: entity for entity in entities}.values())
    store.add(*(entity.but(slice="new") for entity in distinct))
    await send_down(store, fillers, distinct)
    picture = Picture(store)
    return [picture.predict(entity) for entity in entities]


async def send_down(store: Store, fillers: Fillers, entities: Sequence[Entity]) -> None:
    shape = Shape(store)
    for node in (shape.nodes[ROOT], *shape.below(shape.nodes[ROOT])):
        if node.property_id:
            shape = Shape(store)
            here = [entity for entity in entities if shape.end(entity).id == node.id]
            await fillers.fill(store.get(Property, node.property_id), here)
