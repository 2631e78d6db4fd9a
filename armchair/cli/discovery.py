"""`run`, `test` and `resume`."""

from typing import Annotated, Any

from typer import Argument, Option

from . import options as shared
from .options import app, with_settings

_FINDINGS_AT_THE_END = 10


@app.command(epilog='Example: armchair run "What makes some mammals live so long?" --hypotheses 3')
@with_settings("hypotheses", "hours", *shared.STUDY)
def run(
    question: Annotated[str, Argument(help="About a class of things that have names.")],
    entities: shared.Entities = None,
    data: shared.Data = None,
    properties: shared.Properties = None,
    context: shared.Context = None,
    fill: shared.Fill = None,
    run: shared.NewRun = None,
    from_run: shared.From = None,
    dry_run: shared.DryRun = False,
    as_json: shared.Json = False,
    quiet: shared.Quiet = False,
    **options: Any,
) -> None:
    """Propose, test and follow up hypotheses about a question."""
    inputs = {"entities": entities, "data": data, "properties": properties, "context": context}
    _follow(
        "run",
        question,
        as_json,
        quiet,
        fill=fill,
        run=run,
        from_run=from_run,
        dry_run=dry_run,
        **inputs,
        **options,
    )


@app.command(epilog='Example: armchair test "Heavier mammals live longer"')
@with_settings(*shared.STUDY)
def test(
    hypothesis: Annotated[str, Argument(help="A claim that links two properties.")],
    exposure: Annotated[
        str | None, Option(metavar="NAME", help="The column that explains.")
    ] = None,
    outcome: Annotated[str | None, Option(metavar="NAME", help="The column explained.")] = None,
    direction: Annotated[
        str | None,
        Option(metavar="SIGN", help="positive or negative. [default: as exploration finds]"),
    ] = None,
    covariate: Annotated[
        list[str] | None, Option(metavar="NAME", help="A column to allow for.")
    ] = None,
    subgroup: Annotated[
        str | None, Option(metavar="CONDITION", help="Only these: region=West, or age>40.")
    ] = None,
    data: shared.Data = None,
    entities: shared.Entities = None,
    properties: shared.Properties = None,
    fill: shared.Fill = None,
    context: shared.Context = None,
    run: shared.NewRun = None,
    from_run: shared.From = None,
    dry_run: shared.DryRun = False,
    as_json: shared.Json = False,
    quiet: shared.Quiet = False,
    **options: Any,
) -> None:
    """Take one hypothesis to one graded finding."""
    inputs = {"entities": entities, "data": data, "properties": properties, "context": context}
    design = {"exposure": exposure, "outcome": outcome, "direction": direction}
    options |= {"covariates": covariate, "subgroup": subgroup}
    _follow(
        "test",
        hypothesis,
        as_json,
        quiet,
        fill=fill,
        run=run,
        from_run=from_run,
        dry_run=dry_run,
        **inputs,
        **design,
        **options,
    )


@app.command(epilog="Example: armchair resume runs/mammals --hypotheses 20")
@with_settings("hypotheses", "hours", *shared.ENDPOINT, *shared.CHECKS, "model", *shared.PLANNER)
def resume(
    run: shared.RunPath, as_json: shared.Json = False, quiet: shared.Quiet = False, **options: Any
) -> None:
    """Go on with a run that stopped, or raise its limits."""
    _follow("resume", run, as_json, quiet, **options)


def _follow(command: str, subject: Any, as_json: bool, quiet: bool, **arguments: Any) -> None:
    import armchair

    from .printing import finding_text, say_findings, say_preview, say_status
    from .terminal import Terminal

    with Terminal(quiet) as terminal:
        result = getattr(armchair, command)(
            subject,
            reporter=terminal,
            on_finding=lambda finding: terminal.show(finding_text(finding)),
            **arguments,
        )
    if result.preview:
        say_preview(result.preview, as_json)
    elif result.status.command == "table" and not as_json:
        say_status(result.status)
    else:
        say_findings(result, as_json, most=_FINDINGS_AT_THE_END)
