"""`table`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

from . import options as shared
from .options import app, with_settings

_OF_A_TEXT = {
    "given": "counted",
    "estimated": "read by the model",
    "inferred": "inferred from the model's answers by a probe",
    "checked": "labelled by you",
}

Overwrite = Annotated[
    bool, Option("--overwrite", help="Replace an output that you made or changed, or a fuller one.")
]


@app.command(epilog="Example: armchair table --data cities.xlsx --properties ask.csv -o out.csv")
@with_settings(*shared.CELLS, "random_labels")
def table(
    properties: Annotated[Path, Option(metavar="FILE", help="The properties to estimate.")],
    output: Annotated[
        Path, Option("-o", "--output", metavar="FILE", help=".csv, .tsv, .xlsx, .json or .parquet")
    ],
    blind: Annotated[
        list[str] | None,
        Option(metavar="COLUMN", help="Estimate a column that you know, and report the accuracy."),
    ] = None,
    entities: shared.Entities = None,
    data: shared.Data = None,
    run: shared.NewRun = None,
    context: shared.Context = None,
    fill: shared.Fill = None,
    estimated: shared.Estimated = None,
    text: shared.Text = None,
    overwrite: Overwrite = False,
    dry_run: shared.DryRun = False,
    as_json: shared.Json = False,
    quiet: shared.Quiet = False,
    **options: Any,
) -> None:
    """Estimate properties for your own entities."""
    from armchair import tables
    from armchair.report.notes import lesson_sentence
    from armchair.report.status import how_to_label

    from .printing import say, say_codes, say_json, say_preview, say_table
    from .terminal import Terminal

    with Terminal(quiet) as terminal:
        made = tables.table(
            properties,
            entities=entities,
            data=data,
            context=context,
            fill=fill,
            estimated=estimated,
            text=text,
            blind=blind,
            output=output,
            overwrite=overwrite,
            run=run,
            dry_run=dry_run,
            reporter=terminal,
            **options,
        )
    if made.run.preview:
        return say_preview(made.run.preview, as_json)
    written, ledger = made.files or (None, None)
    if as_json:
        paths = {"output": written, "cells": ledger, "run": made.run.path}
        results = {
            "states": made.states,
            "accuracy": made.accuracy,
            "lessons": made.lessons,
            "codes": made.codebook,
            "stopped": made.stopped,
        }
        say_json({**paths, "rows": len(made.frame), **results, "spend": made.run.status.spend})
        return
    if not written:
        return say(f"{output} holds more, so it was left as it is. {made.stopped or ''}".strip())
    held = "were made from the texts" if text else "hold a model's estimates"
    say(f"Wrote {len(made.frame):,} rows to {output}. These columns {held}:")
    for column, states in made.states.items():
        words = (
            (n, _OF_A_TEXT.get(state, state) if text else state) for state, n in states.items()
        )
        say(f"  {column}: {', '.join(f'{n:,} {word}' for n, word in words) or 'no gaps'}")
    for lesson in made.lessons.values():
        say(lesson_sentence(lesson))
    say(f"Each cell's state and doubt is in {ledger}. The run is in {made.run.path}.")
    if made.stopped:
        say(f"The table is not complete. {made.stopped}")
    if any(code.labels for code in made.codebook):
        say("")
        say_codes(made.run, made.codebook)
    elif made.accuracy:
        say("", "Blind estimates against your values (an unknown counts as wrong):")
        say_table(
            ["column", "n", "answered", "accuracy", "baseline", "r", "median error"],
            (
                [a.column, a.n, a.answered, a.accuracy, a.baseline, a.r, a.median_error]
                for a in made.accuracy
            ),
        )
    elif made.codebook:
        say(" ".join(how_to_label(made.run.path)))
    elif data and not text:
        say("To see how far to trust them, estimate a column that you know with --blind COLUMN.")
