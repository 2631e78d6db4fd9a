"""`eval paper` and `eval model`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option, Typer

from . import options as shared
from .options import app, with_settings
from .tables import Overwrite

evaluation = Typer(
    help="Measure a model against known truth.", no_args_is_help=True, rich_markup_mode=None
)
app.add_typer(evaluation, name="eval")

Methods = Annotated[
    list[str] | None,
    Option("--method", metavar="NAME", help="A way to estimate cells; repeat it to compare."),
]
Sample = Annotated[
    int | None, Option(metavar="N", help="A seeded sample of each table's entities.")
]

_LEGEND = """\
accuracy: an unknown counts as wrong; a number is right within a tenth of its value or range.
baseline: always the commonest answer, or the median. r: with the truth, over answered cells.
miscalibration: the gap between its confidence and how often it is right (0 is best).
shared error: the typical correlation between two columns that is only in the model (0 is best).
invented: the share of questions about made-up names that it answered (0 is best)."""


@evaluation.command(epilog="Example: armchair eval paper --truth truth --domain zoo --sample 30")
@with_settings("model", *shared.ENDPOINT, "seed", *shared.PLANNER)
def paper(
    truth: Annotated[Path, Option(metavar="DIR", help="The folder of truth tables.")],
    domain: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="zoo, countries, athletes, nobel_laureates or lists."),
    ] = None,
    methods: Methods = None,
    sample: Sample = None,
    property_count: Annotated[
        int | None, Option(metavar="N", min=1, help="Properties to ask for in athletes.")
    ] = None,
    overwrite: Overwrite = False,
    run: shared.NewRun = None,
    as_json: shared.Json = False,
    quiet: shared.Quiet = False,
    **options: Any,
) -> None:
    """Repeat the paper's experiments, and print its figures beside ours."""
    from armchair import evaluate

    from .printing import say, say_json, say_table
    from .terminal import Terminal

    chosen: dict[str, Any] = {
        "domains": domain or (),
        "methods": methods or (),
        "property_count": property_count,
        "overwrite": overwrite,
    }
    with Terminal(quiet) as terminal:
        experiments = evaluate.paper(
            truth, sample=sample, run=run, reporter=terminal, **chosen, **options
        )
    if as_json:
        return say_json(experiments)
    for each in experiments:
        say(f"{each.domain}: {each.entities} entities, method {each.method}")
        say_table(
            ["", "ours", "95% interval", "the paper", ""],
            (
                [
                    f.name,
                    "" if f.value is None else f"{f.value:.3f}",
                    "{:.3f} to {:.3f}".format(*f.interval) if f.interval else "",
                    f.paper,
                    f.note,
                ]
                for f in each.figures
            ),
        )
        say(f"Plot: {each.plot}\n" if each.plot else "")


@evaluation.command(epilog="Example: armchair eval model -m local/135m -m local")
@with_settings(*shared.ENDPOINT, "seed")
def model(
    models: Annotated[
        list[str] | None,
        Option("-m", "--model", metavar="MODEL", help="Repeat it to compare. [default: local]"),
    ] = None,
    truth: Annotated[
        Path | None, Option(metavar="DIR", help="Truth tables. [default: US states and elements]")
    ] = None,
    table: Annotated[list[str] | None, Option(metavar="NAME", help="Only these tables.")] = None,
    column: Annotated[list[str] | None, Option(metavar="NAME", help="Only these columns.")] = None,
    invented: Annotated[int, Option(metavar="N", min=0, max=100, help="Made-up names.")] = 2,
    methods: Methods = None,
    sample: Sample = None,
    run: shared.NewRun = None,
    as_json: shared.Json = False,
    quiet: shared.Quiet = False,
    **options: Any,
) -> None:
    """Score a model's cells in about 300 calls."""
    from armchair import evaluate

    from .printing import say, say_json, say_table
    from .terminal import Terminal

    cells: dict[str, Any] = {
        "truth": truth,
        "tables": table or (),
        "columns": column or (),
        "sample": sample,
    }
    with Terminal(quiet) as terminal:
        cards = evaluate.model(
            models or (),
            methods=methods or (),
            invented=invented,
            run=run,
            reporter=terminal,
            **cells,
            **options,
        )
    if as_json:
        return say_json(cards)
    for card in cards:
        say(f"{card.model}, method {card.method}: {card.calls} calls")
        rows = {
            "cells": "cells",
            "answered": "answered",
            "accuracy": "accuracy",
            "baseline": "baseline",
            "r": "r",
            "rank r": "rank_r",
            "miscalibration": "calibration_error",
            "shared error": "shared_error",
            "invented": "invented_answered",
            "cells a second": "cells_per_second",
        }
        say_table(
            ["", *(line.kind for line in card.lines)],
            [
                *(
                    [label, *(getattr(line, name) for line in card.lines)]
                    for label, name in rows.items()
                ),
                ["cost", *(f"${line.cost:.4f}" for line in card.lines)],
            ],
        )
        for pair in card.shared[:1]:
            names = " and ".join(pair.columns)
            say(f"Most shared: {names} in {pair.truth_table}, r = {pair.r:.2f}.")
        say("")
    say(_LEGEND)
