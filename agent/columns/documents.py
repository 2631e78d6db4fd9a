"""What changes when columns are read from documents, which are silent on most things."""

from collections import Counter

from armchair.memory.records import Design, Property, Test
from armchair.tools.documents.length import length_column

from ..evidence.samples import members
from ..workbench import Workbench

_JUDGED = 20  # exploration documents
_ONE_SIDED = 0.1  # of the documents that say, the share below which hardly any says no


async def as_read(bench: Workbench, prop: Property) -> Property:
    """The column, or whether documents mention it, if they speak of it mostly when it is so.

    Left out, the silent ones would leave nothing to compare. Counted as "no", they would be wrong.
    """
    if not bench.settings.read or prop.kind != "binary" or prop.mention or not prop.question:
        return prop
    bench.store.add(prop)
    entities = members(bench.store, prop.population_id, "exploration", [prop])
    entities = entities[:_JUDGED]
    cells = (await bench.estimator.fill(prop, entities)).values()
    said = Counter(cell.value for cell in cells if cell.value is not None)
    silent = sum(cell.state == "not_stated" for cell in cells)
    if silent <= said.total() and (silent <= said[0] or said[0] >= _ONE_SIDED * said.total()):
        return prop
    mention = prop.but(name=f"{prop.name}_mentioned", mention=True).within(prop.population_id)
    bench.store.add(mention)
    return mention


async def allowing_for_documents(bench: Workbench, design: Design) -> Design:
    """A longer document mentions more of everything, which would correlate any two traits."""
    store = bench.store
    props = store.each(Property, design.column_ids)
    length = length_column(props[0].population_id)
    reads = bench.settings.read and any(prop.question for prop in props)
    if not reads or length.id in design.covariate_ids or store.count(Test, hypothesis_id=design.id):
        return design
    entities = members(store, length.population_id, "exploration", props)
    await bench.estimator.prepare(props, entities)
    x, y, *others = [(await as_read(bench, p)).id for p in props[: len(design.measured_ids)]]
    store.add(length)
    return store.update(design, exposure_id=x, outcome_id=y, covariate_ids=[*others, length.id])
