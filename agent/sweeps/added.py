"""An explanation in a person's own words becomes a further row of a sweep."""

from armchair.memory.records import (
    Design,
    Opening,
    PlannedColumn,
    Population,
    Property,
    Unmeasurable,
    Variable,
)

from ..plan_rules import find_column
from ..planners.features import read_feature
from .batches import Batches, Row


async def add_row(batches: Batches, opening: Opening, population: Population) -> str:
    """The opening's variable is the outcome. Like a user's own column, the row is never dropped."""
    store, columns, text = batches.store, batches.columns, opening.text
    outcome = store.get(Property, store.get(Variable, opening.variable_ids[0]).property_id or "")
    if (prop := find_column(columns.variables.in_hand(population), text)) is None:
        planned = read_feature(text, population) or PlannedColumn(phrase=text)
        prop = (await columns.measure(population, planned, asked=True, enrich=False)).prop
    design = Design(id="", exposure_id=prop.id, outcome_id=outcome.id, direction=0)
    design = await columns.design_as_tested(design)
    if len(design.pair) < 2:
        raise Unmeasurable("That is the outcome itself.")
    if earlier := batches.ledger.designed.get(design.pair):
        raise Unmeasurable(f"That has been tried, as {earlier[0]}.")
    with store.transaction():
        store.update(opening, state="taken")
        return batches.register(Row(design, "given"), design, complete=True).id
