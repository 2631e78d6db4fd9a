"""--dry-run: a few real rows, and the forecast for the rest. A later run reuses their cells."""

from collections.abc import Sequence
from pathlib import Path

from armchair.agent.columns.designs import plan_of, plan_of_a_sweep
from armchair.agent.forecast import Forecast, Preview, for_a_study, for_a_tree, pilot
from armchair.agent.graph import nodes_of
from armchair.agent.state import IDLE
from armchair.agent.sweeps.proposals import waiting
from armchair.agent.sweeps.thirds import unfinished
from armchair.agent.trees.growing import prepare
from armchair.agent.trees.proposing import propose_features, screen
from armchair.agent.trees.shape import ROOT, Shape
from armchair.agent.wiring import Study
from armchair.agent.workbench import Workbench
from armchair.memory.records import (
    Design,
    Entity,
    Finding,
    Hypothesis,
    InputError,
    Property,
    Sweep,
    Text,
)
from armchair.tools.text.figures import shorten
from armchair.tools.text.names import tidy

from .plans import write_plan
from .report.cells import cell_text

DRY_RUN = "That was a dry run."
_NAMES = 12
_ROWS = 3
_OF_A_TEXT = 200  # characters
_MOST_CELLS = 60
_MOST_TESTED = 500


async def preview(
    bench: Workbench, props: Sequence[Property], entities: Sequence[Entity]
) -> Preview:
    sample = entities[: max(min(_ROWS, _MOST_CELLS // max(len(props), 1)), 1)]
    columns = [await bench.fillers.of(p).sample(p, sample) for p in props[:_MOST_CELLS]]
    await pilot(bench, props, entities)
    texts = dict(bench.store.fields(Text, "id", "text", id=[entity.id for entity in sample]))
    return Preview(
        entities=len(entities),
        names=[] if texts else [entity.label for entity in entities[:_NAMES]],
        properties=list(props),
        rows=[
            [
                shorten(tidy(texts.get(entity.id, "")), _OF_A_TEXT) or entity.label,
                *(cell_text(c.get(entity.id), p) for c, p in zip(columns, props, strict=False)),
            ]
            for entity in sample
        ],
        forecast=None,
    )


async def preview_study(study: Study, folder: Path) -> Preview:
    """Plans the first hypothesis or rows, which names the entities and pilots their columns."""
    store = study.bench.store
    await study.begin()
    nodes = nodes_of(study)
    while not (rows := unfinished(store)):
        state = await nodes["propose"](IDLE)
        if state["hypothesis_id"]:
            await nodes["design"](state)
            rows = [store.get(Hypothesis, state["hypothesis_id"])]
            break
        if not state.get("sweeping"):
            raise InputError("There is nothing left to do, so nothing to preview.")
        await nodes["sweep"](state)
    hypothesis, designs = rows[0], store.each(Design, [row.id for row in rows])
    design = designs[0]
    props = store.each(Property, list({id: None for each in designs for id in each.column_ids}))
    entities = store.all(Entity, population_id=hypothesis.population_id)
    explorers_first = sorted(entities, key=lambda entity: entity.part != "exploration")
    made = await preview(study.bench, props, explorers_first)
    plan, sweep = None, store.find(Sweep, hypothesis.sweep_id or "")
    if study.subjects.named:
        plan = write_plan(
            plan_of_a_sweep(store, sweep) if sweep else plan_of(store, design), folder
        )
        command = f"armchair {'run' if sweep else 'test'} --plan {plan}"
        study.bench.reporter.note(f"To edit the plan and test it, with the same inputs: {command}")
    return made.but(hypothesis=hypothesis.claim, plan=plan, forecast=forecast_study(study))


async def preview_tree(bench: Workbench) -> Preview:
    """The features that are first proposed, unless the target itself must be estimated."""
    shape = Shape(bench.store)
    props = [shape.target]
    if shape.reaching(root := shape.nodes[ROOT], "training"):
        planner = await prepare(bench)
        props += (await screen(planner, await propose_features(planner, shape, root, [])))[0]
    entities = sorted(shape.entities, key=lambda entity: entity.slice != "training")
    bench.store.add(*props)
    return (await preview(bench, props, entities)).but(forecast=for_a_tree(bench))


def forecast_study(study: Study) -> Forecast | None:
    """None for a run that only time limits."""
    store, settings = study.bench.store, study.bench.settings
    limit = study.limit() if study.agenda.open_ended else 1
    if limit is None:
        return None
    planned = max(
        limit + study.agenda.pace.inherited, store.count(Hypothesis) + len(waiting(store))
    )
    left = max(planned - store.count(Finding), 0)
    entities = min(store.count(Entity) or settings.sample_size, _MOST_TESTED)
    return for_a_study(study.bench, left, entities if left else 0)
