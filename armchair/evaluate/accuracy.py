"""A real model against tables of true values."""

from collections import Counter
from collections.abc import Awaitable, Callable, Sequence
from itertools import product
from pathlib import Path
from typing import Any, TypeVar

from armchair.agent.settings import Options, Settings
from armchair.agent.workbench import Models, Workbench
from armchair.evals import patterns as known
from armchair.evals.methods import method_named
from armchair.evals.paper import Experiment, Replication, plot_path, read_domains
from armchair.evals.scorecard import Scorecard, choose_cells, score_model
from armchair.evals.shipped import shipped_tables
from armchair.evals.truth import Truth, read_truth, table_folders
from armchair.evals.worlds.rates import Rate
from armchair.memory.folder import RunFolder
from armchair.memory.records import InputError
from armchair.tools.outputs import check_replaceable
from armchair.tools.progress import Reporter

from ..blocking import wait_for
from ..ownership import Job, own_run

T = TypeVar("T")

_SMALLEST_SAMPLE = 5
_ENTITIES_FOR_PATTERNS = 150


def paper(
    truth: str | Path,
    *,
    domains: Sequence[str] = (),
    methods: Sequence[str] = (),
    sample: int | None = None,
    property_count: int | None = None,
    overwrite: bool = False,
    run: str | Path | None = None,
    reporter: Reporter | None = None,
    **options: Any,
) -> list[Experiment]:
    """Repeat the paper's experiments. At a limit, returns those that were finished."""
    _check_sample(sample)
    tables = read_domains(Path(truth), list(domains))
    chosen = [method_named(name) for name in methods or ["default"]]
    folder = RunFolder.named(run, "eval paper")
    plots = folder.path / "plots"
    for domain, method in product(tables, chosen):
        check_replaceable(plot_path(plots, domain, method), overwrite)

    async def replicate(results: list[Experiment], bench: Workbench) -> None:
        for method in chosen:
            replication = Replication(bench, method, sample, property_count, plots, overwrite)
            for domain, table in tables.items():
                bench.reporter.note(f"Experiment: {domain}, by the method {method.name}")
                results.append(await replication.run(domain, table))

    return with_each_model(folder, "eval paper", [options], reporter, replicate)


def model(
    models: Sequence[str] = (),
    *,
    truth: str | Path | None = None,
    tables: Sequence[str] = (),
    columns: Sequence[str] = (),
    methods: Sequence[str] = (),
    sample: int | None = None,
    invented: int = 2,
    run: str | Path | None = None,
    reporter: Reporter | None = None,
    **options: Any,
) -> list[Scorecard]:
    """A scorecard for each model and method, all on the same cells."""
    _check_sample(sample)
    if truth is None:
        available = {table.name: table for table in shipped_tables()}
    else:
        available = {name: read_truth(path) for name, path in table_folders(Path(truth)).items()}
    wanted = [available[name] for name in tables or available if name in available]
    absent = [name for name in tables if name not in available]
    absent += [name for name in columns if not any(name in table.values for table in wanted)]
    if absent:
        raise InputError(
            f"There is no table or column {absent[0]!r}. The tables: {', '.join(available)}."
        )
    cells = choose_cells(wanted, columns, sample, Settings.build(options).seed)
    chosen = [method_named(name) for name in methods or ["default"]]

    async def score(results: list[Scorecard], bench: Workbench) -> None:
        for method in chosen:
            bench.reporter.note(f"Method: {method.name}")
            results.append(await score_model(bench, cells, method, invented))

    each = [_for_model(name, options, several=len(models) > 1) for name in models] or [options]
    return with_each_model(RunFolder.named(run, "eval model"), "eval model", each, reporter, score)


def patterns(
    truth: str | Path,
    *,
    tables: Sequence[str] = (),
    columns: int = 8,
    sample: int | None = None,
    run: str | Path | None = None,
    reporter: Reporter | None = None,
    **options: Any,
) -> dict[str, dict[str, Rate]]:
    """For each table and for all: the strong pairs found, and the unrelated pairs claimed."""
    chosen, seed = named_tables(truth, tables), Settings.build(options).seed

    async def score(results: list[tuple[str, Counter[str]]], bench: Workbench) -> None:
        for table in chosen:
            if pairs := known.known_pairs(table, columns, seed):
                part = table.sample(sample or _ENTITIES_FOR_PATTERNS, seed)
                results.append((table.name, await known.score_table(bench, part, pairs)))

    tallies = dict(
        with_each_model(
            RunFolder.named(run, "eval worlds"), "eval worlds", [options], reporter, score
        )
    )
    tallies["all tables"] = sum(tallies.values(), Counter())
    return {name: known.summarise(tally) for name, tally in tallies.items()}


def named_tables(truth: str | Path, names: Sequence[str]) -> list[Truth]:
    folders = table_folders(Path(truth))
    if absent := [name for name in names if name not in folders]:
        raise InputError(f"There is no table {absent[0]!r}. The tables: {', '.join(folders)}.")
    return [read_truth(folders[name]) for name in names or folders]


def _for_model(name: str, options: Options, *, several: bool) -> Options:
    """An embedded model can be compared with one at --base-url."""
    own = options.copy()
    own["model"] = name
    if several and name.partition("/")[0] == "local":
        own["base_url"] = own["price"] = None
    return own


def with_each_model(
    folder: RunFolder,
    command: str,
    each: list[Options],
    reporter: Reporter | None,
    work: Callable[[list[T], Workbench], Awaitable[None]],
) -> list[T]:
    for options in each:
        Models.choose(Settings.build(options))  # the last model's mistake costs the first nothing
    results: list[T] = []

    async def one_by_one() -> None:
        for options in each:
            async with own_run(
                folder, Job(command, "", {}), options, reporter or Reporter()
            ) as bench:
                await work(results, bench)

    wait_for(one_by_one())
    return results


def _check_sample(sample: int | None) -> None:
    if sample is not None and sample < _SMALLEST_SAMPLE:
        raise InputError(f"--sample must be at least {_SMALLEST_SAMPLE}.")
