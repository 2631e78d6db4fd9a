"""`reading`."""

from pathlib import Path
from typing import Annotated, Any

from typer import BadParameter, Option

from armchair.cli import options as shared
from armchair.cli.options import with_settings

from . import app


@app.command(epilog="Example: python -m benchmarks reading --corpus articles --truth laureates")
@with_settings("model", *shared.ENDPOINT, "seed")
def reading(
    corpus: Annotated[
        Path | None,
        Option(metavar="DIR", help="A document for each entity. [default: a planted corpus]"),
    ] = None,
    truth: Annotated[Path | None, Option(metavar="DIR", help="Their truth table.")] = None,
    sample: Annotated[int, Option(metavar="N", min=8, help="Entities to read.")] = 100,
    checked: Annotated[int, Option(metavar="N", min=0, help="Of those, entities to check.")] = 30,
    timed: Annotated[bool, Option("--time", help="Time ten columns against one.")] = False,
    links: Annotated[bool, Option("--links", help="Link the corpus's names to items.")] = False,
    nulls: Annotated[bool, Option("--nulls", help="Plant corpora with no pattern.")] = False,
    seeds: Annotated[int, Option(metavar="N", min=1, help="Planted corpora.")] = 20,
    run: shared.NewRun = None,
    as_json: shared.Json = False,
    quiet: shared.Quiet = False,
    **options: Any,
) -> None:
    """Measure cells that are read from documents, and the checks made of them."""
    from armchair.cli.printing import say, say_json, say_rates, say_table
    from armchair.cli.terminal import Terminal

    from ..reading import measures

    if bool(corpus) != bool(truth or links) or (timed and not truth):
        raise BadParameter("give it with --truth DIR or --links", param_hint="--corpus")
    seed, result = options["seed"] or 0, dict[str, Any]()
    with Terminal(quiet) as terminal:
        if corpus and links:
            result["links"] = measures.links(corpus, seed=seed)
        elif corpus and truth:
            chosen: dict[str, Any] = {"sample": sample, "checked": checked, "timed": timed}
            result = measures.reading(
                corpus, truth, run=run, reporter=terminal, **chosen, **options
            )
        else:
            planted = measures.null_corpora if nulls else measures.planted_reading
            result["patterns"] = planted(seeds=seeds, seed=seed, reporter=terminal)
    if as_json:
        return say_json(result)
    if cells := result.get("cells"):
        headers = [name.replace("_", " ") for name in type(cells.columns[0]).model_fields]
        say_table(headers, (list(vars(column).values()) for column in cells.columns))
        say(
            f"Mean rank r for {cells.entities} entities, over the columns that documents state: "
            f"{cells.mean_read_r:.2f} read, {cells.mean_memory_r:.2f} from memory.",
            f"Checks of a value that the page lacks: {cells.lacking_checked} of {cells.lacking}.",
        )
    if "patterns" in result:
        say_rates("Patterns", result["patterns"])
    if "seconds" in result:
        say_table(["", "seconds for an entity"], result["seconds"].items())
    if "links" in result:
        kinds = ["right", "wrong", "unlinked", "requests"]
        say_table(
            ["", *kinds], ([name, *(n[k] for k in kinds)] for name, n in result["links"].items())
        )
