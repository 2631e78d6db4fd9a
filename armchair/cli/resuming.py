"""`resume`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

from . import options as shared
from .discovery import follow
from .options import app, with_settings
from .tables import Overwrite


@app.command(epilog="Example: armchair resume runs/mammals --hypotheses 20")
@with_settings(
    "hypotheses",
    "splits",
    "hours",
    *shared.ENDPOINT,
    *shared.CHECKS,
    "model",
    *shared.PLANNER,
    "unknown_names",
    "read",
    "sample_from",
)
def resume(
    run: shared.RunPath,
    output: Annotated[
        Path | None, Option("-o", "--output", metavar="FILE", help="Another output for a table.")
    ] = None,
    overwrite: Overwrite = False,
    as_json: shared.Json = False,
    quiet: shared.Quiet = False,
    **options: Any,
) -> None:
    """Go on with a run that stopped, or raise its limits.

    On a finished run, it takes each undecided test of your own to its next stage.
    """
    follow("resume", run, as_json, quiet, output=output, overwrite=overwrite, **options)
