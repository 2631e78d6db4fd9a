"""`eval worlds`."""

from pathlib import Path
from typing import Annotated, Any

from typer import BadParameter, Option

from . import options as shared
from .evaluation import Sample, evaluation
from .options import with_settings


@evaluation.command(epilog="Example: armchair eval worlds --seeds 200")
@with_settings("model", *shared.ENDPOINT, "seed", "check_limit", "unknown_names")
def worlds(
    spec: Annotated[
        str | None,
        Option(
            metavar="FILE", help="A world's spec, or a built-in one's name. [default: reference]"
        ),
    ] = None,
    seeds: Annotated[int | None, Option(metavar="N", min=1, help="[default: 20]")] = None,
    growth: Annotated[bool, Option("--growth", help="Time the steps of one long run.")] = False,
    truth: Annotated[
        Path | None,
        Option(metavar="DIR", help="Instead, score a real model on these tables' known patterns."),
    ] = None,
    table: Annotated[
        list[str] | None, Option(metavar="NAME", help="Only these truth tables.")
    ] = None,
    columns: Annotated[int, Option(metavar="N", min=2, help="Of each truth table.")] = 8,
    sample: Sample = None,
    run: shared.NewRun = None,
    as_json: shared.Json = False,
    quiet: shared.Quiet = False,
    **options: Any,
) -> None:
    """Measure how often each grade is wrong, where the truth is known."""
    from armchair import evaluate

    from .printing import say, say_json, say_rates, say_table
    from .terminal import Terminal

    if not truth and (options["model"] or options["base_url"]):
        raise BadParameter(
            "a real model is scored on truth tables: add --truth DIR", param_hint="-m"
        )
    world: dict[str, Any] = {"seed": options["seed"] or 0, **({"spec": spec} if spec else {})}
    repeated: dict[str, Any] = world | ({"seeds": seeds} if seeds else {})
    with Terminal(quiet) as terminal:
        result: Any
        if truth:
            chosen: dict[str, Any] = {
                "tables": table or (),
                "columns": columns,
                "sample": sample,
                "run": run,
            }
            result = evaluate.patterns(truth, reporter=terminal, **chosen, **options)
        elif growth:
            result = evaluate.growth(reporter=terminal, **world)
        else:
            result = evaluate.worlds(run=run, reporter=terminal, **repeated)
    if as_json:
        say_json(result)
    elif truth:
        for title, rates in result.items():
            say_rates(title, rates)
    elif growth:
        rows = ([g.hypothesis, g.seconds_per_step, g.longest_prompt, g.megabytes] for g in result)
        say_table(["hypothesis", "seconds a step", "longest prompt", "MB"], rows)
    else:
        say_rates(f"{result.spec.name}, {result.seeds} seeds", result.rates)
        say(
            "False discoveries: the mean, over seeds, of the share of such findings that are false."
        )
