"""Trees, teaching and surveys, against known truth."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from armchair.agent.settings import Options, Settings
from armchair.agent.workbench import Workbench
from armchair.evals.worlds.rates import Rate
from armchair.evaluate.accuracy import named_tables, with_each_model
from armchair.memory.folder import RunFolder
from armchair.memory.records import ArmchairError, InputError
from armchair.tools.progress import Reporter
from armchair.tools.stats.teaching import FEWEST_TEACHERS

from . import surveys, trees
from . import teaching as lessons

_MOST_GIVEN = 100


def tree(
    truth: str | Path,
    *,
    tables: Sequence[str] = (),
    seeds: int = 1,
    sample: int | None = None,
    run: str | Path | None = None,
    reporter: Reporter | None = None,
    **options: Any,
) -> list[trees.Comparison]:
    """For each table with a target, and each seed's choice of held-out entities."""
    chosen = [table for table in named_tables(truth, tables) if tables or table.target]
    first = Settings.build(options).seed

    async def compare(results: list[trees.Comparison], bench: Workbench) -> None:
        for table in chosen:
            bench.reporter.note(f"Table: {table.name}")
            results.append(await trees.compare(bench, table.sample(sample, 0)))

    each: list[Options] = [{**options, "seed": seed} for seed in range(first, first + seeds)]
    return with_each_model(
        RunFolder.named(run, "benchmark tree"), "benchmark tree", each, reporter, compare
    )


def teaching(
    truth: str | Path | None = None,
    *,
    tables: Sequence[str] = (),
    columns: int = 8,
    given: int = 25,
    seeds: int = 200,
    sample: int | None = None,
    run: str | Path | None = None,
    reporter: Reporter | None = None,
    **options: Any,
) -> list[lessons.TableReport] | dict[str, dict[str, Rate]]:
    """On truth tables, or else on `seeds` planted worlds of each sort, with no model."""
    seed = Settings.build(options).seed
    if not FEWEST_TEACHERS <= given <= _MOST_GIVEN:
        raise InputError(f"--given must be from {FEWEST_TEACHERS} to {_MOST_GIVEN}.")
    if truth is None:
        return lessons.planted(seeds, seed, given)
    chosen = [lessons.numeric_columns(each, columns, seed) for each in named_tables(truth, tables)]

    async def score(results: list[lessons.TableReport], bench: Workbench) -> None:
        for table in chosen:
            results.append(await lessons.score_table(bench, table.sample(sample, seed), given))

    folder = RunFolder.named(run, "benchmark teaching")
    return with_each_model(folder, "benchmark teaching", [options], reporter, score)


def survey(
    *,
    sample: int = 100,
    run: str | Path | None = None,
    reporter: Reporter | None = None,
    **options: Any,
) -> surveys.SurveyReport:
    """Simulated twins of a real survey's respondents, against all of its real answers."""

    async def compare(results: list[surveys.SurveyReport], bench: Workbench) -> None:
        results.append(await surveys.compare(bench))

    folder, options["sample_size"] = RunFolder.named(run, "benchmark survey"), sample
    for report in with_each_model(folder, "benchmark survey", [options], reporter, compare):
        return report
    raise ArmchairError("The cap stopped the survey before every question was asked.")
