"""`tree` and `predict`, as Python functions."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, cast

import pandas as pd

from armchair.agent.forecast import announce, for_a_tree
from armchair.agent.inputs import Names, Tables, as_list, group_rows, require_one_document
from armchair.agent.settings import Options, Settings
from armchair.agent.trees import predicting
from armchair.agent.trees.growing import grow
from armchair.agent.trees.picture import Prediction
from armchair.agent.trees.rows import tree_records
from armchair.memory.folder import RunFolder
from armchair.memory.records import POPULATION_ID, ArmchairError, Command, InputError, Node, Stopped
from armchair.tools.outputs import check_replaceable, replacing
from armchair.tools.progress import Reporter
from armchair.tools.sheets.properties import PropertySource, read_properties
from armchair.tools.sheets.roster import EntitySource, Roster, load_roster
from armchair.tools.sheets.writing import check_output, write_table
from armchair.tools.text.names import tidy

from .access import ask
from .blocking import wait_for
from .consent import stored_settings
from .ownership import Job, own_run
from .previews import DRY_RUN, preview_tree
from .results import Run
from .review import runs
from .review.steering import steer


def tree(
    target: str,
    *,
    data: Tables = None,
    entities: EntitySource | None = None,
    properties: PropertySource | None = None,
    context: Names = None,
    text: str | None = None,
    group: str | None = None,
    suggest: Names = None,
    run: str | Path | None = None,
    dry_run: bool = False,
    reporter: Reporter | None = None,
    **options: Any,
) -> Run:
    """Grow a tree that predicts the target from features that it invents. See `Run.tree`."""
    reporter = reporter or Reporter()
    definitions = [] if properties is None else read_properties(properties)
    roster = _roster(entities, data, context, text)
    settings = Settings.build(options)
    require_one_document(bool(text), settings)
    group_rows(roster, group, [target])
    records, notes = tree_records(roster, target, definitions, settings.seed)
    for note in notes:
        reporter.note(note)
    job = Job.starting_from("tree", f"What predicts {tidy(target)}?", records)
    folder = RunFolder.named(run, f"tree {target}")
    return grow_in(folder, job, options, reporter, as_list(suggest), dry_run)


def grow_in(
    folder: RunFolder,
    job: Job,
    options: Options,
    reporter: Reporter,
    suggestions: Sequence[str] = (),
    dry_run: bool = False,
) -> Run:
    result = Run(folder)

    async def work() -> None:
        async with own_run(folder, job, options, reporter) as bench:
            for text in suggestions:
                if not bench.store.count(Command, action="suggest", text=tidy(text)):
                    steer(bench.store, "suggest", None, text)
            if dry_run:
                result.preview = await preview_tree(bench)
                raise Stopped(DRY_RUN)
            if bench.store.count(Node) == 1:
                announce(bench, for_a_tree(bench))
            job.reason = await grow(bench)

    wait_for(work())
    return result


def predict(
    run: str | Path | Run,
    entities: EntitySource,
    *,
    context: Names = None,
    output: str | Path | None = None,
    overwrite: bool = False,
    reporter: Reporter | None = None,
    **options: Any,
) -> pd.DataFrame:
    """A row for each name, with the tree's prediction and the answers that led to it."""
    folder = RunFolder.existing(run.path if isinstance(run, Run) else run)
    info, column = ask(folder, runs.info), ask(folder, runs.text_column)
    if column and not isinstance(entities, str | Path | pd.DataFrame):
        entities = pd.DataFrame({column: list(entities)})
    roster = (
        _roster(None, cast(Tables, entities), context, column)
        if column
        else _roster(entities, None, context)
    )
    reporter, grown = reporter or Reporter(), ask(folder, runs.tree)
    if grown is None:
        raise InputError(f"{folder.path} holds no tree. `armchair tree` grows one.")
    if not grown.splits:
        raise InputError(f"This tree has no split yet. To grow it: armchair resume {folder.path}")
    for note in roster.notes():
        reporter.note(note)
    if grown.has_context and not roster.context:
        reporter.note("The tree's own entities had a --context, and these have none.")
    spent = ask(folder, runs.status, False).spend
    for name, used in (("call_limit", spent.calls), ("cost_limit", spent.cost)):
        if (limit := getattr(Settings.build(options), name)) is not None:
            options[name] = used + limit  # it is for these predictions, beyond what the tree took
    needed = {name: value for name, value in info.settings.items() if "planner" not in name}
    settings = stored_settings(folder.path, info.but(settings=needed), options, reporter)
    roster.refuse_namesakes()
    listed = roster.entities(POPULATION_ID, settings.seed)
    rows = list(filter(None, listed))
    if not rows:
        raise InputError("Give at least one name.")
    target, size = Path(output).expanduser() if output else None, {"rows": len(rows)}
    if target:
        check_output(target, [Path(entities)] if isinstance(entities, str | Path) else [])
        check_replaceable(target, overwrite, size)
    job = Job(info.command, info.question, info.arguments, aside=True)

    async def work() -> list[Prediction]:
        async with own_run(folder, job, settings.model_dump(), reporter) as bench:
            bench.store.add(*roster.text_records(listed))
            return await predicting.predict(bench.store, bench.fillers, rows)
        raise ArmchairError("The cap stopped the predictions. Repeat them with a higher one.")

    made = iter(wait_for(work()))
    lines = [
        list(dict(next(made)).values()) if entity else [name, None, "", "a total or a group"]
        for entity, name in zip(listed, roster.written_names(), strict=True)
        if name and (entity or not column)
    ]
    if target:
        with replacing(target, overwrite, size) as partial:
            write_table(partial, list(Prediction.model_fields), lines)
    return pd.DataFrame(lines, columns=list(Prediction.model_fields))


def _roster(
    entities: EntitySource | None, data: Tables, context: Names, text: str | None = None
) -> Roster:
    roster = load_roster(entities, as_list(data), as_list(context), text)
    if roster is None:
        raise InputError("Give the entities, with --data TABLE or --entities FILE.")
    roster.require_names(ids_will_do=False)
    return roster
