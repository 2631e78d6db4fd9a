"""Allow for the model's general impression, which a sweep's other columns measure."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from armchair.memory.records import Cell, Entity, Property
from armchair.memory.store import Store
from armchair.tools.stats.impression import first_component

from .samples import Sample

IMPRESSION = Property.define(name="general_impression", kind="number", question="")


def is_remembered(store: Store, prop: Property) -> bool:
    made = store.fields(Cell, "address", "state", property_id=prop.id, origin="model")
    return not prop.is_survey_question and ("", "estimated") in made


def with_impression(
    store: Store, sample: Sample, property_ids: Sequence[str], entities: Sequence[Entity]
) -> Sample:
    """The sample with one more covariate, made from these columns. It is never stored."""
    columns = {
        prop.id: {id: cell.measurement for id, cell in store.cells(prop, entities).items()}
        for prop in store.each(Property, property_ids)
    }
    scores = first_component(pd.DataFrame(columns, sample.entity_ids, dtype=float))
    own = {"property_id": IMPRESSION.id, "origin": "table", "state": "given"}
    cells = {id: Cell(id=id, entity_id=id, value=score, **own) for id, score in scores.items()}
    design = sample.design
    return replace(
        sample,
        design=design.but(covariate_ids=[*design.covariate_ids, IMPRESSION.id]),
        props=sample.props | {IMPRESSION.id: IMPRESSION},
        cells=sample.cells | {IMPRESSION.id: cells},
    )
