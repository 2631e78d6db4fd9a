"""Take new names through a tree, and pay only for the questions on each one's way."""

from collections.abc import Sequence

from armchair.memory.records import Entity, Property

from ..workbench import Workbench
from .picture import Picture, Prediction
from .shape import ROOT, Shape


async def predict(bench: Workbench, entities: Sequence[Entity]) -> list[Prediction]:
    store = bench.store
    distinct = list({entity.id: entity for entity in entities}.values())
    store.add(*(entity.but(slice="new") for entity in distinct))
    await send_down(bench, distinct)
    picture = Picture(store)
    return [picture.predict(entity) for entity in entities]


async def send_down(bench: Workbench, entities: Sequence[Entity]) -> None:
    shape = Shape(bench.store)
    for node in (shape.nodes[ROOT], *shape.below(shape.nodes[ROOT])):
        if node.property_id:
            shape = Shape(bench.store)
            here = [entity for entity in entities if shape.end(entity).id == node.id]
            await bench.fillers.fill(bench.store.get(Property, node.property_id), here)
