"""`texts`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option, Typer

from armchair.cli import options as shared
from armchair.cli.options import with_settings

from . import app

app.add_typer(texts := Typer(help="Measure studies of texts.", no_args_is_help=True), name="texts")

Table = Annotated[Path, Argument(help="A CSV file, with its texts in the column `text`.")]
Outcome = Annotated[str, Option(metavar="COLUMN")]
Folder = Annotated[
    Path, Option("--run", metavar="DIR", help="What it holds is not paid for again.")
]


@texts.command()
@with_settings("model", *shared.ENDPOINT, "seed", "read_limit")
def study(
    table: Table,
    outcome: Outcome,
    run: Folder,
    question: str = "What in the texts explains it?",
    group: shared.GroupedBy = None,
    peer: Annotated[
        list[str] | None, Option(metavar="NAME=PYTHON", help="bertopic or hypothesaes.")
    ] = None,
    **options: Any,
) -> None:
    """The fit of 20 mined explanations on the confirmation texts, and that of peers."""
    import asyncio

    import armchair
    from armchair.cli.printing import say, say_table
    from armchair.cli.terminal import Terminal

    from ..speed.endpoint import endpoint
    from ..texts.fit import fit_of, of_peers, studied
    from ..texts.stand_in import WordSpotter

    with Terminal(False) as terminal:
        options |= {"text": "text", "outcome": outcome, "group": group}
        made = armchair.run(question, data=table, run=run, reporter=terminal, **options)
    rows, codes = studied(made)
    fits, counter = {"armchair": fit_of(rows, codes.to_numpy())}, WordSpotter()

    async def with_peers() -> None:
        async with endpoint(counter) as url:
            pythons = dict(each.split("=", 1) for each in peer or [])
            fits.update(await asyncio.to_thread(of_peers, rows, pythons, url))

    asyncio.run(with_peers())
    spend = made.status.spend
    say(str(made.digest), "")
    headers = ["", "explanations", "measure", "fit", "significant together"]
    say_table(headers, ([name, *vars(fit).values()] for name, fit in fits.items()))
    say(f"Armchair: {spend.calls:,} calls, {spend.input_tokens + spend.output_tokens:,} tokens.")
    if counter.calls:
        say(f"HypotheSAEs: {counter.calls:,} calls, {counter.tokens:,} tokens.")


@texts.command()
def nulls(
    table: Table,
    outcome: Outcome,
    group: shared.GroupedBy = None,
    rows: int = 300,
    seeds: int = 100,
) -> None:
    """The studies that make a claim when the outcome is shuffled. A stand-in names and reads."""
    import pandas as pd

    from ..texts.nulls import claims

    data = pd.read_csv(table, keep_default_na=False)
    data = (data.sort_values(group, kind="stable") if group else data)[:rows]
    found = [claims(data, "text", outcome, group, seed) for seed in range(seeds)]
    false, tested = sum(bool(made) for made, _ in found), sum(count for _, count in found)
    print(f"{false} of {seeds} studies made a claim. They tested {tested:,} explanations.")


@texts.command()
@with_settings("model", *shared.ENDPOINT, "read", "read_limit")
def codes(
    table: Annotated[Path, Argument(help="With labels, and a column `text` or else `file`.")],
    codebook: Annotated[Path, Option(metavar="FILE")],
    run: Folder,
    rows: int = 2000,
    against: Annotated[int, Option(help="Texts of which the model also reads every cell.")] = 0,
    **options: Any,
) -> None:
    """A codebook's cells against the table's labels, and the time that the probe saves."""
    import pandas as pd

    from armchair.cli.terminal import Terminal
    from armchair.tools.documents.formats import read_document

    from ..texts.codes import code

    labels = pd.read_csv(table)[:rows]
    if folder := options["read"]:
        labels["entity"] = [read_document(Path(folder, file)).title for file in labels.file]
    known_by = ["entity" if folder else "text"]
    options |= {} if folder else {"text": "text"}
    with Terminal(False) as terminal:
        made = code(labels[known_by], codebook, run / "default", reporter=terminal, **options)
        print(made.scores(labels).round(3), dict(made.cells.state.value_counts()), sep="\n")
        print(f"{made.seconds:.0f} CPU-s for {len(labels):,} texts.", flush=True)
        if against:
            some, options["read_limit"] = labels[:against], len(labels)
            whole = code(some[known_by], codebook, run / "whole", reporter=terminal, **options)
            both = {"default": made.scores(some), "every cell": whole.scores(some)}
            print(pd.concat(both, axis=1).round(3).to_string())
            ratio = whole.seconds / against * len(labels) / made.seconds
            print(f"{whole.seconds:.0f} CPU-s for {against} texts, so {ratio:.1f} times as slow.")


@texts.command()
def scale(table: Table, outcome: Outcome, rows: list[int]) -> None:
    """Time and memory of whole commands with a stand-in, on new texts made of the table's."""
    from armchair.cli.printing import say_table

    from ..texts.scale import at_scale

    measured = at_scale(table, outcome, rows)
    say_table(["command", "texts", "CPU-s", "peak MB"], measured)
