"""What a sweep from memory hands to the run that repeats it by reading."""

from armchair.agent.subjects.populations import text_column
from armchair.memory.records import (
    Cell,
    Design,
    Entity,
    Finding,
    Hypothesis,
    Population,
    Property,
    Recollection,
    Record,
    RunInfo,
    Sampling,
    Size,
    Sweep,
    Variable,
)
from armchair.memory.store import Store

from .operations import reads


class Recalled(Record):
    populations: list[Population]
    samplings: list[Sampling]
    entities: list[Entity]
    properties: list[Property]
    variables: list[Variable]
    cells: list[Cell]  # the user's own, and none of the model's
    rows: list[Recollection]


@reads
def rests_on_memory(store: Store) -> bool:
    """Whether it has a sweep of named entities that a model was asked about, with no text."""
    info = store.get(RunInfo, "run")
    if info.command != "run" or info.settings.get("read") or "has_names" in info.arguments:
        return False
    if text_column(store):
        return False
    designs = store.all(Design, id=[row.id for row in _rows(store)])
    props = store.all(Property, id=[id for design in designs for id in design.side_ids])
    return any(prop.question for prop in props)


@reads
def recalled(store: Store) -> Recalled:
    """Every row, and not only those that held, so that the new run's budget is an honest one."""
    rows = [_recollection(store, row) for row in _rows(store)]
    ids = {id for row in rows for id in (row.exposure_id, row.outcome_id)}
    ids |= {id for sweep in store.all(Sweep) for id in sweep.covariate_ids}
    props = store.all(Property, id=list(ids))
    asked = {prop.id for prop in props if prop.question}
    return Recalled(
        populations=store.all(Population),
        samplings=store.all(Sampling, group_id=None),
        entities=store.all(Entity, group_id=None),
        properties=props,
        variables=[
            variable.but(state="listed") if variable.property_id in asked else variable
            for variable in store.all(Variable, property_id=list(ids))
        ],
        cells=store.all(Cell, property_id=[p.id for p in props if p.supplied], origin="table"),
        rows=rows,
    )


def _rows(store: Store) -> list[Hypothesis]:
    sweeps = [id for (id,) in store.fields(Sweep, "id")]
    return [row for row in store.all(Hypothesis, sweep_id=sweeps) if row.state != "dropped"]


def _recollection(store: Store, row: Hypothesis) -> Recollection:
    from armchair.agent.evidence.testing import latest_test  # and SciPy, which reading does without

    design, test = store.get(Design, row.id), latest_test(store, row.id, "confirmation")
    finding, size = store.find(Finding, row.id), store.find(Size, row.id)
    return Recollection(
        id=row.id,
        exposure_id=design.exposure_id,
        outcome_id=design.outcome_id,
        direction=design.direction if row.origin == "asked" else 0,
        origin=row.origin,
        grade=finding.grade if finding else None,
        result=test.result if test else None,
        alone=size.alone if size else None,
    )
