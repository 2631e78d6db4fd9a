"""`assistant-noise` and `assistant-calls`."""

import asyncio
from typing import Annotated

from typer import Option

from . import app


@app.command(epilog="Example: python -m benchmarks assistant-noise --seeds 2 --whole")
def assistant_noise(
    seeds: Annotated[int, Option(metavar="N", min=1, help="Runs, of 200 tries each.")] = 200,
    whole: Annotated[
        bool, Option("--whole", help="Through real studies, and not their statistics alone.")
    ] = False,
    spend: Annotated[bool, Option(help="Give later tests a falling level.")] = True,
    beside: Annotated[bool, Option(help="Test later ones beside the earlier.")] = True,
) -> None:
    """Count the claims of an assistant that rewords, narrows, blends and restarts on noise."""
    from ..assistant.fishing import InArithmetic, fish, fish_at_the_desk

    claims = sum(
        asyncio.run(fish_at_the_desk(seed))
        if whole
        else fish(InArithmetic(seed, spend, beside), seed)
        for seed in range(seeds)
    )
    print(f"{claims} of {seeds} runs ended with a claim ({claims / seeds:.1%}).")


@app.command(epilog="Example: python -m benchmarks assistant-calls")
def assistant_calls(
    findings: Annotated[int, Option(metavar="N", min=21, max=320)] = 300,
    rows: Annotated[int, Option(metavar="N", min=100, help="Texts.")] = 150,
) -> None:
    """Time each tool of `armchair mcp` through the SDK's client, and count its tokens."""
    from armchair.cli.printing import say_table

    from ..assistant.calls import calls

    results = asyncio.run(calls(findings, rows))
    say_table(
        ["Tool", "Calls", "Longest", "Most tokens"],
        ([tool, str(n), f"{took:.2f} s", f"{size:,}"] for tool, (n, took, size) in results.items()),
    )
