"""`tree`, `teaching` and `survey`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

from armchair.cli import options as shared
from armchair.cli.evaluation import Sample
from armchair.cli.options import with_settings

from . import app


@app.command(epilog="Example: python -m benchmarks tree --truth truth --table zoo")
@with_settings("model", *shared.ENDPOINT, "seed", "splits", *shared.PLANNER)
def tree(
    truth: Annotated[Path, Option(metavar="DIR", help="The folder of truth tables.")],
    table: Annotated[list[str] | None, Option(metavar="NAME", help="Only these tables.")] = None,
    seeds: Annotated[int, Option(metavar="N", min=1, help="Choices of held-out entities.")] = 1,
    sample: Sample = None,
    run: shared.NewRun = None,
    as_json: shared.Json = False,
    quiet: shared.Quiet = False,
    **options: Any,
) -> None:
    """Score a tree that invents its features, beside other ways to predict."""
    from armchair.cli.printing import say, say_json, say_table, say_tree
    from armchair.cli.terminal import Terminal

    from .. import accuracy

    chosen: dict[str, Any] = {"tables": table or (), "seeds": seeds, "sample": sample, "run": run}
    with Terminal(quiet) as terminal:
        results = accuracy.tree(truth, reporter=terminal, **chosen, **options)
    if as_json:
        return say_json(results)
    for each in results:
        say(f"{each.truth_table}, seed {each.seed}")
        say_tree(each.tree)
        rows = ([c.name, c.score, *(c.interval or [None, None]), c.cells] for c in each.contenders)
        say_table(["", each.tree.metric, "95% from", "to", "cells"], rows)
        say("")


@app.command(epilog="Example: python -m benchmarks teaching --truth truth --table countries")
@with_settings("model", "seed")
def teaching(
    truth: Annotated[
        Path | None, Option(metavar="DIR", help="Truth tables. [default: planted worlds]")
    ] = None,
    table: Annotated[list[str] | None, Option(metavar="NAME", help="Only these tables.")] = None,
    columns: Annotated[int, Option(metavar="N", min=1, help="Numeric ones of each table.")] = 8,
    given: Annotated[int, Option(metavar="N", help="True values that teach a column.")] = 25,
    seeds: Annotated[int, Option(metavar="N", min=1, help="Planted worlds of each sort.")] = 200,
    sample: Sample = None,
    run: shared.NewRun = None,
    as_json: shared.Json = False,
    quiet: shared.Quiet = False,
    **options: Any,
) -> None:
    """Measure what true values teach a column, and that intervals still hold."""
    from statistics import fmean

    from armchair.cli.printing import say, say_json, say_rates, say_table
    from armchair.cli.terminal import Terminal

    from .. import accuracy

    chosen: dict[str, Any] = {"columns": columns, "given": given, "seeds": seeds, "sample": sample}
    with Terminal(quiet) as terminal:
        result = accuracy.teaching(
            truth, tables=table or (), run=run, reporter=terminal, **chosen, **options
        )
    if as_json:
        return say_json(result)
    if isinstance(result, dict):
        for title, rates in result.items():
            say_rates(title, rates)
        return
    for each in result:
        if each.unanswered:
            say(f"Too few answers to score in {each.truth_table}: {', '.join(each.unanswered)}.")
        if not each.columns:
            continue
        rows: list[list[Any]] = [
            [c.column, c.entities, c.asked, c.taught, c.reported, c.share_used]
            for c in each.columns
        ]
        means = [fmean(row[place] for row in rows) for place in range(2, 6)]
        say_table(
            [each.truth_table, "entities", "rank r asked", "taught", "reported", "lessons used"],
            [*rows, ["mean", "", *means]],
        )
        if each.corrections:
            say_rates("Corrections of pairs of these columns", each.corrections)


@app.command(epilog="Example: python -m benchmarks survey --sample 60")
@with_settings("model", *shared.ENDPOINT, "seed")
def survey(
    sample: Annotated[int, Option(metavar="N", min=25, max=944, help="People to simulate.")] = 100,
    run: shared.NewRun = None,
    as_json: shared.Json = False,
    quiet: shared.Quiet = False,
    **options: Any,
) -> None:
    """Compare simulated people with the 1996 American National Election Study."""
    from armchair.cli.printing import say, say_json, say_table
    from armchair.cli.terminal import Terminal

    from .. import accuracy

    with Terminal(quiet) as terminal:
        report = accuracy.survey(sample=sample, run=run, reporter=terminal, **options)
    if as_json:
        return say_json(report)
    say_table(
        ["trait", "question", "real r", "simulated", "95% from", "to", "one answer each"],
        (
            [e.trait, e.question, e.real, e.simulated, *e.interval, e.one_answer]
            for e in report.effects
        ),
    )
    say("")
    say_table(
        [f"{report.people} simulated people", "distributions", "one answer each"],
        ([name, *values] for name, values in report.summary.items()),
    )
