"""`table`, as a Python function."""

from pathlib import Path
from typing import Any

import pandas as pd

from armchair.agent.evidence.labels import Labelling
from armchair.agent.forecast import announce
from armchair.agent.inputs import Inputs, Names, Tables, as_list
from armchair.agent.settings import Settings
from armchair.agent.tabulation import Tabulation, enrol, forecast_table, tabulate
from armchair.memory.folder import RunFolder
from armchair.memory.records import (
    POPULATION_ID,
    InputError,
    Stopped,
)
from armchair.tools.outputs import refusal
from armchair.tools.progress import Reporter
from armchair.tools.sheets.properties import PropertySource
from armchair.tools.sheets.reading import ESTIMATED_ATTRIBUTE
from armchair.tools.sheets.roster import EntitySource

from .blocking import wait_for
from .export.table_files import TableFiles
from .ownership import Job, own_run
from .previews import DRY_RUN, preview
from .report.codes import Code, code_of
from .results import Run, Table


def table(
    properties: PropertySource,
    *,
    entities: EntitySource | None = None,
    data: Tables = None,
    context: Names = None,
    fill: Names = None,
    blind: Names = None,
    estimated: Names = None,
    text: str | None = None,
    output: str | Path | None = None,
    overwrite: bool = False,
    run: str | Path | None = None,
    dry_run: bool = False,
    reporter: Reporter | None = None,
    **options: Any,
) -> Table:
    """Estimate properties for your entities. With the same `run`, only new cells are paid for."""
    reporter = reporter or Reporter()
    files: dict[str, Any] = {"properties": properties, "entities": entities, "data": as_list(data)}
    columns = {"context": as_list(context), "fill": as_list(fill), "blind": as_list(blind)}
    columns["estimated"] = as_list(estimated)
    inputs = Inputs.read(**files, **columns, text=text)
    roster = inputs.roster
    if roster is None:
        raise InputError("Give the entities, with --entities FILE or --data TABLE.")
    inputs.check_estimable(Settings.build(options))
    roster.refuse_namesakes()
    paths = [
        Path(s).expanduser()
        for s in (properties, entities, *as_list(data))
        if isinstance(s, str | Path)
    ]
    folder, seed = RunFolder.named(run, "table"), Settings.build(options).seed
    made = Tabulation.blank(inputs, roster, seed)
    target = TableFiles(Path(output).expanduser(), overwrite or dry_run) if output else None
    if target:
        target.check(made, paths)
    for note in inputs.notes:
        reporter.note(note)
    named = columns | ({"text": text} if text else {})
    job = Job("table", "", _repeatable(files | {"output": output, "run": folder.path}, named))
    job.records = [roster.population(POPULATION_ID)]
    result, written, codes = Run(folder), list[Path](), list[Code]()

    async def estimate() -> None:
        async with own_run(folder, job, options, reporter) as bench:
            enrol(bench, inputs, roster, made)
            if dry_run:
                shown = await preview(bench, inputs.properties, list(filter(None, made.entities)))
                result.preview = shown.but(forecast=forecast_table(bench, made))
                raise Stopped(DRY_RUN)
            forecast = forecast_table(bench, made)
            if target and not forecast.within_cap and target.cells_to_beat() >= made.size["cells"]:
                raise refusal(f"{output} is complete, and the cap would stop this run before it is")
            announce(bench, forecast)
            await tabulate(bench, inputs, roster, made)
            for prop in (each for each in inputs.properties if text and each.is_asked):
                ids = {entity.id for entity in made.entities if entity}
                codes.append(code_of(bench.store, Labelling.load(bench.store, prop, ids)))
            if target and target.cells_to_beat() > made.size["cells"]:
                reporter.note(f"{output} holds more than this run has, so it was left as it is.")
            elif target:
                target.write(made, folder)
                written.extend(target.both)
            if made.stopped:
                raise made.stopped

    wait_for(estimate())
    frame = pd.DataFrame([] if dry_run else made.rows, columns=made.headers, dtype=object)
    frame = frame.infer_objects().assign(**{c: frame[c].convert_dtypes() for c in made.added})
    frame.attrs[ESTIMATED_ATTRIBUTE] = made.estimated
    return Table(
        frame=frame,
        files=written,
        _ledger=lambda: pd.DataFrame(made.ledger(), columns=made.ledger_headers).astype(
            {"expected": float, "doubt": float}
        ),
        states={column: dict(counts) for column, counts in made.states.items()},
        accuracy=made.accuracy,
        lessons=made.lessons,
        codebook=codes,
        stopped=str(made.stopped) if made.stopped else None,
        run=result,
    )


def _repeatable(files: dict[str, Any], columns: dict[str, Any]) -> dict[str, Any]:
    """The arguments with which `resume` repeats a table, or none if some are not files."""

    def absolute(source: Any) -> Any:
        if isinstance(source, list):
            return [absolute(each) for each in source]
        return None if source is None else str(Path(source).expanduser().absolute())

    sources = [files["properties"], files["entities"], *files["data"]]
    if not all(isinstance(source, str | Path | None) for source in sources):
        return {}
    return {name: absolute(source) for name, source in files.items()} | columns
