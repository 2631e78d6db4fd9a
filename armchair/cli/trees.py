"""`tree` and `predict`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, BadParameter, Option

from . import options as shared
from .options import app, with_settings
from .tables import Overwrite


@app.command(epilog="Example: armchair tree --data animals.csv --target type")
@with_settings("splits", "hours", *shared.CELLS, *shared.PLANNER)
def tree(
    target: Annotated[
        str, Option(metavar="COLUMN", help="A column of --data, or one of --properties.")
    ],
    data: shared.Data = None,
    entities: shared.Entities = None,
    properties: Annotated[
        Path | None, Option(metavar="FILE", help="A definition of the target.")
    ] = None,
    context: shared.Context = None,
    text: shared.Text = None,
    group: shared.GroupedBy = None,
    suggest: Annotated[
        list[str] | None, Option(metavar="TEXT", help="A feature to try beside the model's own.")
    ] = None,
    run: shared.NewRun = None,
    dry_run: shared.DryRun = False,
    as_json: shared.Json = False,
    quiet: shared.Quiet = False,
    **options: Any,
) -> None:
    """Grow a decision tree that invents its features."""
    from .discovery import follow

    inputs = {"entities": entities, "data": data, "properties": properties, "context": context}
    options |= {"suggest": suggest, "run": run, "dry_run": dry_run, "text": text, "group": group}
    follow("tree", target, as_json, quiet, **inputs, **options)


@app.command(epilog="Example: armchair predict runs/animals okapi kestrel")
@with_settings("model", *shared.ENDPOINT, "unknown_names", "read")
def predict(
    run: shared.RunPath,
    names: Annotated[list[str] | None, Argument(metavar="[NAME]...")] = None,
    entities: shared.Entities = None,
    context: shared.Context = None,
    output: Annotated[
        Path | None, Option("-o", "--output", metavar="FILE", help="Write a table too.")
    ] = None,
    overwrite: Overwrite = False,
    as_json: shared.Json = False,
    quiet: shared.Quiet = False,
    **options: Any,
) -> None:
    """Take new names through a run's tree. A limit is for these predictions alone."""
    from armchair import trees

    from .printing import say, say_json, say_table
    from .terminal import Terminal

    if bool(names) == bool(entities):
        raise BadParameter("give either names or --entities FILE")
    with Terminal(quiet) as terminal:
        made = trees.predict(
            run,
            entities or names or [],
            context=context,
            output=output,
            overwrite=overwrite,
            reporter=terminal,
            **options,
        )
    if as_json:
        return say_json(made.to_dict("records"))
    say_table(list(made.columns), made.to_numpy().tolist())
    say("These are predictions from a model's estimates.")
