"""`run`, `test` and `survey`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from . import options as shared
from .options import app, with_settings


@app.command(epilog='Example: armchair run "What makes some mammals live so long?" --hypotheses 3')
@with_settings("hypotheses", "hours", "complete", "library", *shared.STUDY)
def run(
    question: Annotated[
        str | None, Argument(help="About things that have names, or about your texts.")
    ] = None,
    plan: Annotated[
        Path | None, Option(metavar="FILE", help="Or a whole sweep, such as --dry-run writes.")
    ] = None,
    outcome: Annotated[
        str | None,
        Option(metavar="NAME", help="The column to explain. [default: the question's]"),
    ] = None,
    covariate: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="A column to allow for when they are taken together."),
    ] = None,
    entities: shared.Entities = None,
    data: shared.Data = None,
    properties: shared.Properties = None,
    context: shared.Context = None,
    fill: shared.Fill = None,
    estimated: shared.Estimated = None,
    text: shared.Text = None,
    group: shared.GroupedBy = None,
    run: shared.NewRun = None,
    from_run: shared.From = None,
    dry_run: shared.DryRun = False,
    as_json: shared.Json = False,
    quiet: shared.Quiet = False,
    **options: Any,
) -> None:
    """Answer a question: test many explanations of its outcome, and follow up those that hold."""
    options |= {"plan": plan, "outcome": outcome, "covariates": covariate}
    inputs = {"entities": entities, "data": data, "properties": properties, "context": context}
    follow(
        "run",
        question,
        as_json,
        quiet,
        fill=fill,
        estimated=estimated,
        text=text,
        group=group,
        run=run,
        from_run=from_run,
        dry_run=dry_run,
        **inputs,
        **options,
    )


@app.command(epilog='Example: armchair test "Heavier mammals live longer"')
@with_settings(*shared.STUDY)
def test(
    hypothesis: Annotated[
        str | None, Argument(help="A claim that links two properties, or gives a share.")
    ] = None,
    plan: Annotated[
        Path | None, Option(metavar="FILE", help="Or a whole plan, such as --dry-run writes.")
    ] = None,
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
    share: Annotated[
        float | None,
        Option(metavar="SHARE", help="Test the share with --outcome against this, such as 0.5."),
    ] = None,
    trait: Annotated[
        list[str] | None, Option(metavar="NAME", help="Look for types in three or more columns.")
    ] = None,
    data: shared.Data = None,
    entities: shared.Entities = None,
    properties: shared.Properties = None,
    fill: shared.Fill = None,
    estimated: shared.Estimated = None,
    text: shared.Text = None,
    group: shared.GroupedBy = None,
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
    options |= {"plan": plan, "covariates": covariate, "subgroup": subgroup}
    options |= {"share": share, "traits": trait}
    follow(
        "test",
        hypothesis,
        as_json,
        quiet,
        fill=fill,
        estimated=estimated,
        text=text,
        group=group,
        run=run,
        from_run=from_run,
        dry_run=dry_run,
        **inputs,
        **design,
        **options,
    )


@app.command(epilog='Example: armchair survey "Which personalities enjoy which pastimes?"')
@with_settings("hypotheses", "hours", "model", *shared.ENDPOINT, "seed", *shared.PLANNER)
def survey(
    question: Annotated[str, Argument(help="About kinds of people.")],
    spec: Annotated[
        Path | None,
        Option(metavar="FILE", help="A distribution of traits. [default: the Big Five]"),
    ] = None,
    data: Annotated[
        Path | None, Option(metavar="TABLE", help="Or a table with a row for each person.")
    ] = None,
    trait: Annotated[
        list[str] | None, Option(metavar="COLUMN", help="A column that describes a person.")
    ] = None,
    properties: Annotated[
        Path | None, Option(metavar="FILE", help="Your questions. [default: the model's]")
    ] = None,
    check: Annotated[
        Path | None, Option(metavar="TABLE", help="Real respondents' traits and answers.")
    ] = None,
    check_limit: Annotated[
        int | None, Option(metavar="N", help="Real respondents for each finding. [default: 300]")
    ] = None,
    sample_size: Annotated[
        int | None, Option(metavar="N", help="People to simulate. [default: 100]")
    ] = None,
    run: shared.NewRun = None,
    dry_run: shared.DryRun = False,
    as_json: shared.Json = False,
    quiet: shared.Quiet = False,
    **options: Any,
) -> None:
    """Explore a question about kinds of people, by asking simulated ones."""
    inputs = {"spec": spec, "data": data, "traits": trait, "properties": properties}
    options |= {"check": check, "check_limit": check_limit, "sample_size": sample_size}
    follow("survey", question, as_json, quiet, run=run, dry_run=dry_run, **inputs, **options)


def follow(command: str, subject: Any, as_json: bool, quiet: bool, **arguments: Any) -> None:
    import armchair

    from .printing import news, say_findings, say_preview, say_status
    from .terminal import Terminal

    with Terminal(quiet) as terminal:
        if command != "tree":
            arguments["on_finding"] = lambda finding: terminal.show(news(finding))
        result = getattr(armchair, command)(subject, reporter=terminal, **arguments)
    if result.preview:
        say_preview(result.preview, as_json)
    elif result.command == "table" and not as_json:
        say_status(result.status)
    else:
        say_findings(result, as_json, memo=True)
