"""How well documents are read."""

import gc
from collections import Counter
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from armchair.agent.workbench import Workbench
from armchair.blocking import wait_for
from armchair.evals import patterns
from armchair.evals.truth import read_truth
from armchair.evals.worlds.rates import Rate
from armchair.evaluate.accuracy import with_each_model
from armchair.memory.folder import RunFolder
from armchair.memory.records import ArmchairError, InputError
from armchair.tools.progress import Reporter

from . import corpus as real
from . import links as linking
from . import nulls, planted

_FOR_TUNING = 100  # the first entities in the seeded order, on which the prompts were chosen


def reading(
    corpus: str | Path,
    truth: str | Path,
    *,
    sample: int = 100,
    checked: int = 30,
    timed: bool = False,
    run: str | Path | None = None,
    reporter: Reporter | None = None,
    **options: Any,
) -> dict[str, Any]:
    """Read cells against remembered ones and the truth, or with `timed` what more columns cost."""
    if not (Path(truth) / "table.csv").is_file():
        raise InputError(f"--truth takes a folder with table.csv and columns.csv, not {truth}.")
    table = read_truth(Path(truth)).sample(None, 0)
    unseen = table.entities[_FOR_TUNING:] or table.entities
    part = replace(table, entities=unseen[-sample:] if timed else unseen[:sample])

    async def score(results: list[dict[str, Any]], bench: Workbench) -> None:
        if timed:
            return results.append({"seconds": await real.seconds_for_an_entity(bench, part)})
        cells = await real.score(bench, part, checked)
        pairs = patterns.known_pairs(table, len(table.properties), 0)
        rates = patterns.summarise(await patterns.score_table(bench, part, pairs))
        results.append({"cells": cells, "patterns": rates})

    articles = Path(corpus) / "articles"
    options["read"] = articles if articles.is_dir() else corpus
    folder = RunFolder.named(run, "benchmark reading")
    for report in with_each_model(folder, "benchmark reading", [options], reporter, score):
        return report
    raise ArmchairError("It stopped before the end. The same command and --run continue it.")


def planted_reading(
    *, seeds: int = 20, seed: int = 0, reporter: Reporter | None = None
) -> dict[str, Rate]:
    """On a large corpus with some patterns, checked by a table. No real model is called."""
    tallies = []
    with (reporter or Reporter()).task("Planted corpora", seeds) as advance:
        for each in range(seed, seed + seeds):
            tallies.append(wait_for(planted.one_seed(each)))
            gc.collect()  # or the next run freezes this one's garbage
            advance(1)
    return planted.summarise(tallies)


def null_corpora(
    *, seeds: int = 20, seed: int = 0, reporter: Reporter | None = None
) -> dict[str, Rate]:
    """Whether length, copies or misreading invent a pattern. No real model is called."""
    tallies = []
    with (reporter or Reporter()).task("Corpora with no pattern", seeds) as advance:
        for each in range(seed, seed + seeds):
            tallies.append(
                sum((wait_for(nulls.one_corpus(k, each)) for k in nulls.KINDS), Counter())
            )
            gc.collect()
            advance(1)
    return nulls.summarise(tallies)


def links(corpus: str | Path, *, seed: int = 0) -> dict[str, Counter[str]]:
    """Names linked rightly, wrongly and not at all, on a stand-in for Wikidata."""
    if not (Path(corpus) / "index.csv").is_file():
        raise InputError(f"--links needs {corpus}/index.csv, with entity, title and file.")
    if not find_spec("pyoxigraph"):
        raise InputError("--links needs a SPARQL engine: pip install pyoxigraph")
    return wait_for(linking.score(Path(corpus), seed))
