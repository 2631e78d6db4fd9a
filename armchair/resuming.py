"""`resume`, as a Python function."""

from pathlib import Path
from typing import Any

from armchair.memory.folder import RunFolder
from armchair.memory.records import (
    STUDIES,
    InputError,
)
from armchair.tools.outputs import refusal
from armchair.tools.progress import Reporter

from .access import ask
from .consent import stored_settings
from .ownership import Job
from .results import Run
from .review import runs
from .studies import OnFinding, discover_in
from .tables import table
from .trees import grow_in


def resume(
    run: str | Path,
    *,
    output: str | Path | None = None,
    overwrite: bool = False,
    reporter: Reporter | None = None,
    on_finding: OnFinding = None,
    **options: Any,
) -> Run:
    """Go on with a run that stopped. Options, such as a higher limit, replace the stored ones.

    In a finished run, a test of your own that is undecided is extended with fresh entities.
    """
    folder = RunFolder.existing(run)
    info = ask(folder, runs.info)
    if info.state == "paused" and folder.is_owned():
        Run(run).steer("continue")
        return Run(run)
    reporter = reporter or Reporter()
    if info.command == "table" and not info.arguments:
        raise _cannot_resume(info.command, run)
    # A run that was cut short is only finished, and one given a source is only checked.
    extends = info.state == "finished" and not options.get("check")
    options = stored_settings(folder.path, info, options, reporter).model_dump()
    job = Job(info.command, info.question, info.arguments, extends=extends)
    if info.command in ("survey", "tree") and options["check"]:
        raise InputError(f"--check cannot be added to a {info.command} that has begun.")
    if output and info.command != "table":
        raise InputError("-o is for a `table` run. For this one, use `armchair export`.")
    if info.command in STUDIES:
        return discover_in(folder, job, options, reporter, on_finding)
    if info.command == "tree":
        return grow_in(folder, job, options, reporter)
    if info.command == "table":
        arguments = {**info.arguments, "run": run, "output": output or info.arguments["output"]}
        began = Path(info.arguments.get("run", run))
        is_a_copy = began.exists() and not began.samefile(folder.path)
        if is_a_copy and arguments["output"] and not (output or overwrite):
            raise refusal(f"This is a copy of {began}, whose output is {arguments['output']}")
        return table(**arguments, overwrite=overwrite, reporter=reporter, **options).run
    raise _cannot_resume(info.command, run)


def _cannot_resume(command: str, run: str | Path) -> InputError:
    return InputError(f"To continue this run, repeat its `{command}` command with --run {run}.")
