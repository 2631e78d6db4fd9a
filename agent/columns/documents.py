"""What changes when columns are read from documents, which are silent on most things."""

from statistics import mode

from armchair.memory.records import Design, Property, Test
from armchair.tools.documents.length import length_column
from armchair.tools.stats.silence import is_one_sided

from ..workbench import Workbench
from .pilot import pilot_entities

_JUDGED = 20  # exploration documents


async def as_read(bench: Workbench, prop: Property) -> Property:
    """The column, or whether documents mention it, if they speak of it mostly when it is so.

    Left out, the silent ones would leave nothing to compare. Counted as "no", they would be wrong.
    """
    if not bench.settings.read or prop.kind != "binary" or prop.mention or not prop.question:
        return prop
    bench.store.add(prop)
    entities = pilot_entities(bench.store, prop.population_id, prop)[:_JUDGED]
    cells = (await bench.estimator.fill(prop, entities)).values()
    said = [cell.value for cell in cells if cell.value is not None]
    silent = sum(cell.state == "not_stated" for cell in cells)
    if silent <= len(said) and not (is_one_sided(said, silent) and mode(said) == 1):
        return prop
    mention = prop.but(name=f"{prop.name}_mentioned", mention=True).within(prop.population_id)
    bench.store.add(mention)
    return mention


async def allowing_for_documents(bench: Workbench, design: Design) -> Design:
    """A longer document mentions more of everything, which would correlate any two traits.

    In a short one the traits cause the length, and allowing for it would. So both must hold.
    """
    store = bench.store
    props = store.each(Property, design.column_ids)
    length = length_column(props[0].population_id)
    reads = bench.settings.read and any(prop.question for prop in props)
    if not reads or length.id in design.added_ids or store.count(Test, hypothesis_id=design.id):
        return design
    entities = pilot_entities(store, length.population_id, props[0])[:_JUDGED]
    await bench.estimator.prepare(props, entities)
    design = design.on_columns({prop.id: (await as_read(bench, prop)).id for prop in props})
    if design.kind != "share":
        store.add(length)
        design = design.but(
            covariate_ids=list(dict.fromkeys([*design.covariate_ids, length.id])),
            added_ids=[*design.added_ids, length.id],
        )
    return design
