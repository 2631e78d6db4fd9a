"""How far a model's cells can be trusted, for each kind of column."""

import random
import tomllib
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import combinations, zip_longest
from pathlib import Path
from statistics import fmean
from typing import get_args

import numpy as np

from armchair.agent.workbench import Workbench
from armchair.memory.records import Kind, Property, Record
from armchair.tools.stats.accuracy import Accuracy, is_right, measure_accuracy
from armchair.tools.stats.errors import calibration_error, error_correlation, shared_error

from .methods import Method
from .simulation import Simulation, busy_seconds, simulate
from .truth import Truth

CELLS = 276  # with two invented names for each of twelve columns, 300 calls
_COLUMNS = 12
_MOST_TABLES = 4
NAMES = Path(__file__).with_name("names.toml")


class Line(Record):
    kind: str  # a kind of column, or "all"
    cells: int
    answered: float
    accuracy: float
    baseline: float
    r: float | None
    rank_r: float | None
    calibration_error: float | None
    shared_error: float | None
    invented_answered: float | None
    cost: float
    cells_per_second: float | None


class SharedPair(Record):
    truth_table: str
    columns: tuple[str, str]
    kinds: tuple[str, str]
    r: float
    freedom: int


class Scorecard(Record):
    model: str
    method: str
    calls: int
    lines: list[Line]
    columns: dict[str, Accuracy]  # by "table.column"
    shared: list[SharedPair]  # the strongest first


def choose_cells(
    tables: list[Truth], columns: Sequence[str], sample: int | None, seed: int
) -> list[Truth]:
    """A seeded choice that covers every kind of column, in about `CELLS` cells."""
    rng = random.Random(seed)
    if columns:
        named = [t.only([c for c in columns if c in t.values]) for t in tables]
        tables = [table for table in named if table.properties]
    else:
        tables = rng.sample(tables, min(len(tables), _MOST_TABLES))
        tables = [_some_columns(table, _COLUMNS // len(tables), rng) for table in tables]
    size = sample or max(CELLS // sum(len(table.properties) for table in tables), 10)
    return [table.sample(size, seed) for table in tables]


async def score_model(
    bench: Workbench, tables: list[Truth], method: Method, invented: int
) -> Scorecard:
    real = [await simulate(bench, table, method) for table in tables]
    names = _invented_names(invented, bench.settings.seed)
    fake = [await simulate(bench, replace(t, entities=names), method) for t in tables if names]
    shared = sorted(
        (pair for made in real for pair in _shared_pairs(made)), key=lambda p: -abs(p.r)
    )
    lines = [_line(kind, real, fake, shared) for kind in (*get_args(Kind), "all")]
    return Scorecard(
        model=bench.asker.gateway.endpoint.name,
        method=method.name,
        calls=len({c.id for made in real + fake for calls in made.calls.values() for c in calls}),
        lines=[line for line in lines if line],
        columns={f"{m.truth.name}.{p.name}": _accuracy(m, p) for m, p in _of_kind("all", real)},
        shared=shared,
    )


def _some_columns(table: Truth, count: int, rng: random.Random) -> Truth:
    shuffled = rng.sample(table.properties, len(table.properties))
    by_kind = [[prop for prop in shuffled if prop.kind == kind] for kind in get_args(Kind)]
    in_turn = [prop for turn in zip_longest(*by_kind) for prop in turn if prop]
    return replace(table, properties=in_turn[:count])


def _invented_names(count: int, seed: int) -> list[str]:
    styles = tomllib.loads(NAMES.read_text(encoding="utf-8"))["held_out"].values()
    return random.Random(seed).sample([n for style in styles for n in style["made_up"]], count)


def _of_kind(kind: str, simulations: list[Simulation]) -> list[tuple[Simulation, Property]]:
    return [(m, p) for m in simulations for p in m.truth.properties if kind in (p.kind, "all")]


def _accuracy(made: Simulation, prop: Property) -> Accuracy:
    return measure_accuracy(prop, made.column(prop.name), made.truth.column(prop.name))


def _line(
    kind: str, real: list[Simulation], fake: list[Simulation], shared: list[SharedPair]
) -> Line | None:
    columns = _of_kind(kind, real)
    scores = [score for made, prop in columns if (score := _accuracy(made, prop)).n]
    if not scores:
        return None
    weights = [score.n for score in scores]
    numeric = [score for score in scores if score.kind in ("number", "ordinal")]
    judged = [
        (1 - cell.doubt / (2 if prop.kind == "binary" else 1), is_right(prop, cell.answer, truth))
        for made, prop in columns
        for cell, truth in zip(made.cells[prop.name], made.truth.column(prop.name), strict=True)
        if cell.doubt is not None and truth is not None
    ]
    calls = list({c.id: c for made, prop in columns for c in made.calls[prop.name]}.values())
    seconds = busy_seconds(calls)
    return Line(
        kind=kind,
        cells=sum(weights),
        answered=fmean([score.answered for score in scores], weights),
        accuracy=fmean([score.accuracy for score in scores], weights),
        baseline=fmean([score.baseline for score in scores], weights),
        # A column with no answers, or one answer throughout, counts as r = 0.
        r=_mean(score.r or 0 for score in numeric),
        rank_r=_mean(score.rank_r or 0 for score in numeric),
        calibration_error=calibration_error([sure for sure, _ in judged], [ok for _, ok in judged]),
        shared_error=shared_error([(p.r, p.freedom) for p in shared if kind in (*p.kinds, "all")]),
        invented_answered=_mean(
            answer is not None
            for made, prop in _of_kind(kind, fake)
            for answer in made.column(prop.name)
        ),
        cost=sum(call.cost for call in calls),
        cells_per_second=sum(len(m.truth.entities) for m, _ in columns) / seconds
        if seconds
        else None,
    )


def _shared_pairs(made: Simulation) -> list[SharedPair]:
    pairs = []
    for a, b in combinations((p for p in made.truth.properties if p.kind != "category"), 2):
        estimates = [[cell.measurement for cell in made.cells[prop.name]] for prop in (a, b)]
        truths = [made.truth.column(prop.name) for prop in (a, b)]
        if found := error_correlation(*(np.array(v, dtype=float).T for v in (estimates, truths))):
            names, kinds = (a.name, b.name), (a.kind, b.kind)
            pairs.append(
                SharedPair(
                    truth_table=made.truth.name,
                    columns=names,
                    kinds=kinds,
                    r=found[0],
                    freedom=found[1],
                )
            )
    return pairs


def _mean(values: Iterable[float]) -> float | None:
    listed = list(values)
    return fmean(listed) if listed else None
