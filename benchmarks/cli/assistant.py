"""`assistant-noise` and `assistant-calls`."""

import asyncio
from typing import Annotated

from typer import Option

from . import app


@app.command(epilog="Example: python -m benchmarks assistant-noise --seeds 10")
def assistant_noise(
    seeds: Annotated[int, Option(metavar="N", min=1, help="Runs, of 200 tries each.")] = 40,
    first: Annotated[int, Option(metavar="N", min=0, help="The first seed.")] = 0,
) -> None:
    """Count the claims of an assistant that rewords, narrows, blends and restarts on noise."""
    from armchair.cli.printing import say_table
    from armchair.cli.terminal import Terminal

    from ..assistant import on_noise

    with Terminal(quiet=False) as terminal:
        results = asyncio.run(on_noise(range(first, first + seeds), terminal))
    rules = {
        "Armchair's grades": "claimed",
        "Bonferroni for 200 tests": "corrected",
        "p < 0.05": "naive",
    }
    counts = {rule: sum(getattr(each, name) for each in results) for rule, name in rules.items()}
    say_table(["By", "Runs with a claim"], ([r, f"{n} of {seeds}"] for r, n in counts.items()))


@app.command(epilog="Example: python -m benchmarks assistant-calls")
def assistant_calls(
    findings: Annotated[int, Option(metavar="N", min=21, max=320)] = 300,
    rows: Annotated[int, Option(metavar="N", min=100, help="Texts.")] = 1000,
) -> None:
    """Time each tool of `armchair mcp` through the SDK's client, and count its tokens."""
    from armchair.cli.printing import say_table

    from ..assistant import calls

    results = asyncio.run(calls(findings, rows))
    say_table(
        ["Tool", "Calls", "Longest", "Most tokens"],
        ([tool, str(n), f"{took:.2f} s", f"{size:,}"] for tool, (n, took, size) in results.items()),
    )
