"""`speed`."""

from typing import Annotated

from typer import Option

from armchair.cli import options as shared

from . import app


@app.command(
    epilog="Example: python -m benchmarks speed --part table --peer docetl=/envs/docetl/python"
)
def speed(
    part: Annotated[
        list[str] | None,
        Option(
            metavar="NAME",
            help="table, run, cluster, pages, scale, embedded, first-finding, explanation, "
            "commands, stored or export. [default: table and run]",
        ),
    ] = None,
    cells: Annotated[
        int, Option(metavar="N", min=100, help="For table; the other parts scale with it.")
    ] = 10_000,
    peer: Annotated[
        list[str] | None,
        Option(
            metavar="NAME=PYTHON",
            help="gabriel, docetl or release, and a Python that has it; or llama-server=PROGRAM.",
        ),
    ] = None,
    as_json: shared.Json = False,
    quiet: shared.Quiet = False,
) -> None:
    """Time Armchair on a loopback endpoint of 64 slots and 200 ms, or on the embedded model."""
    from armchair.cli.printing import say_json, say_table
    from armchair.cli.terminal import Terminal

    from ..speed import parts

    peers = dict(each.partition("=")[::2] for each in peer or ())
    with Terminal(quiet) as terminal:
        results = parts.speed(part or (), cells=cells, peers=peers, reporter=terminal)
    if as_json:
        return say_json(results)
    say_table(["", "", ""], ([each.name, each.value, each.note] for each in results))
