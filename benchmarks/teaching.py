"""What teaching gains on real tables, and whether tests and corrections stay honest with it."""

import random
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from statistics import fmean
from typing import Any

import numpy as np
from scipy import stats

from armchair.agent.workbench import Workbench
from armchair.evals.truth import Truth
from armchair.evals.worlds.rates import Rate, ratio
from armchair.memory.records import (
    POPULATION_ID,
    CheckPlan,
    Entity,
    InputError,
    Kind,
    Property,
    Record,
    Unmeasurable,
    stable_id,
)
from armchair.tools.stats.association import Column, Frame, associate
from armchair.tools.stats.debias import check_weights, debias
from armchair.tools.stats.refits import allow_for_refits
from armchair.tools.stats.teaching import FOLDS, Course, folds_of, score, sharpened

Rates = dict[str, Rate]

_DRAWS = 10  # of the given values, and of the checks
_PAIRS = 10
_CHECKED = 30
_FEWEST_OTHERS = 15
_PLANTED_ENTITIES, _PLANTED_TRAITS, _PLANTED_WIDTH = 150, 24, 96


class TaughtColumn(Record):
    """Mean rank r on the entities whose value was not given."""

    truth_table: str
    column: str
    entities: int  # with a true value and an answer
    asked: float
    taught: float  # as asked, where cross-validation showed no gain
    reported: float  # what cross-validation told the user
    share_used: float


class TableReport(Record):
    truth_table: str
    columns: list[TaughtColumn]
    unanswered: list[str]  # columns with too few answers to be taught and scored
    corrections: Rates


@dataclass(frozen=True)
class _Column:
    prop: Property
    true: np.ndarray
    asked: np.ndarray
    states: np.ndarray
    folds: np.ndarray

    def take(self, rows: np.ndarray) -> "_Column":
        parts = (each[rows] for each in (self.true, self.asked, self.states, self.folds))
        return _Column(self.prop, *parts)

    @property
    def usable(self) -> np.ndarray:
        return np.asarray(~np.isnan(self.true + self.asked))

    def course(self, rows: np.ndarray) -> tuple[Course, np.ndarray]:
        """With every row's products."""
        products, own = self.states @ self.states[rows].T, self.take(rows)
        course = Course(self.prop, products[rows], own.asked.tolist(), own.true.tolist(), own.folds)
        return course, products


def numeric_columns(truth: Truth, most: int, seed: int) -> Truth:
    names = [prop.name for prop in truth.properties if prop.kind in ("number", "ordinal")]
    return truth.only(random.Random(f"{seed} {truth.name}").sample(names, len(names))[:most])


async def score_table(bench: Workbench, truth: Truth, given: int) -> TableReport:
    if not bench.asker.gateway.capabilities.hidden_states:
        raise InputError("Only the embedded model has the hidden states that teaching needs.")
    entities = [
        Entity(id=stable_id(name), population_id=POPULATION_ID, name=name, part="exploration")
        for name in truth.entities
    ]
    columns, unanswered, rng = [], [], np.random.default_rng(bench.settings.seed)
    for prop in truth.properties:
        cells = await bench.fillers.fill(prop, entities)
        states = await bench.fillers.of(prop).hidden_states(prop, entities)
        assert states is not None
        column = _Column(
            prop,
            np.array(truth.column(prop.name), dtype=float),
            np.array([cells[entity.id].measurement for entity in entities], dtype=float),
            states.astype(float),
            folds_of([entity.id for entity in entities]),
        )
        if column.usable.sum() >= given + _FEWEST_OTHERS:
            columns.append(column)
        else:
            unanswered.append(prop.name)
    pairs, tallies = list(combinations(columns, 2)), []
    for x, y in random.Random(0).sample(pairs, min(len(pairs), _PAIRS)):
        both = np.array([[*truth.values[c.prop.name].values()] for c in (x, y)], dtype=float)
        real = stats.spearmanr(*both, nan_policy="omit").statistic
        if (rows := x.usable & y.usable).sum() >= _CHECKED + _FEWEST_OTHERS:
            tallies += [_corrected(x.take(rows), y.take(rows), real, rng) for _ in range(_DRAWS)]
    return TableReport(
        truth_table=truth.name,
        columns=[_taught(truth.name, each.take(each.usable), given, rng) for each in columns],
        unanswered=unanswered,
        corrections=_rates(tallies),
    )


def _taught(table: str, column: _Column, given: int, rng: np.random.Generator) -> TaughtColumn:
    scores = defaultdict(list)
    for _ in range(_DRAWS):
        teachers, rest = np.split(rng.permutation(len(column.true)), [given])
        course, products = column.course(teachers)
        asked, true, gain = column.asked[rest].tolist(), column.true[rest].tolist(), course.gain
        taught = course.predict(products[rest], asked) if gain.helps else asked
        scores["asked"].append(score(column.prop, asked, true))
        scores["taught"].append(score(column.prop, taught, true))
        scores["reported"].append(gain.taught if gain.helps else gain.asked)
        scores["share_used"].append(gain.helps)
    means = {name: fmean(each) for name, each in scores.items()}
    return TaughtColumn(
        truth_table=table, column=column.prop.name, entities=len(column.true), **means
    )


def planted(seeds: int, seed: int, given: int) -> dict[str, Rates]:
    rng = np.random.default_rng(seed)

    def tests(r: float, both: bool, noise: float = 3) -> Rates:
        return _rates([_tested(*_world(rng, r, 0, noise), given, both) for _ in range(seeds)])

    def corrections(r: float, kind: Kind = "number") -> Rates:
        real = 6 / np.pi * np.arcsin(r / 2)  # the rank correlation of two normals
        return _rates([_corrected(*_world(rng, r, 0.8, 1, kind), real, rng) for _ in range(seeds)])

    return {
        "A test with no effect, one column taught": tests(0, both=False),
        "A test with no effect, both columns taught": tests(0, both=True),
        "A test of r = 0.4, one column taught": tests(0.4, both=False),
        "The same, with good answers": tests(0.4, both=False, noise=1),
        "A correction with no effect and a shared error": corrections(0),
        "The same, of a yes/no column": corrections(0, "binary"),
        "A correction of r = 0.4 with a shared error": corrections(0.4),
    }


def _world(
    rng: np.random.Generator, r: float, shared_error: float, noise: float, kind: Kind = "number"
) -> tuple[_Column, _Column]:
    """Both columns have one representation, which holds most of each. Answers hold less."""
    n, sizes = _PLANTED_ENTITIES, np.arange(1, _PLANTED_TRAITS + 1) ** -0.7
    traits = rng.normal(size=(n, _PLANTED_TRAITS))
    states = (traits * sizes) @ rng.normal(size=(_PLANTED_TRAITS, _PLANTED_WIDTH))
    states += 0.3 * rng.normal(size=states.shape)
    x, other = (0.9 * traits[:, :2] + 0.19**0.5 * rng.normal(size=(n, 2))).T
    folds = rng.integers(FOLDS, size=n)

    def column(name: str, true: np.ndarray) -> _Column:
        asked = true + shared_error * traits[:, 2] + noise * rng.normal(size=n)
        prop = Property.define(name=name, kind="number", question="")
        return _Column(prop, true, asked, states, folds)

    first = column("x", x)
    if kind == "binary":
        yes, chance = (x > 0).astype(float), stats.norm.cdf(first.asked)
        first = replace(first, prop=first.prop.but(kind=kind), true=yes, asked=chance)
    return first, column("y", r * x + (1 - r**2) ** 0.5 * other)


def _frame(pair: Sequence[_Column], values: Sequence[Any]) -> Frame:
    x, y = (Column(c.prop.name, c.prop.kind, list(v)) for c, v in zip(pair, values, strict=True))
    return Frame(x, y)


def _tested(x: _Column, y: _Column, given: int, both: bool) -> Counter[str]:
    """The first rows are given. If y is not taught, all of it is."""
    asked: list[Any] = [x.asked.tolist(), (y.asked if both else y.true).tolist()]
    taught, refits = [*asked], [[None] * len(x.true)] * 2
    for place, column in enumerate((x, y)[: 1 + both]):
        course, products = column.course(np.arange(given))
        true, rest = column.true[:given].tolist(), (products[given:], asked[place][given:])
        asked[place] = taught[place] = true + rest[1]
        if course.gain.helps_a_test(len(x.true)):
            taught[place] = true + course.predict(*rest)
            refits[place] = [None] * given + course.refits(*rest)  # type: ignore[operator]
    frame = _frame((x, y), taught)
    plain = associate(frame, 1)
    results = {
        "as asked": associate(_frame((x, y), asked), 1),
        "taught, as if rows were independent": plain,
        "taught": allow_for_refits(plain, frame, refits, x.folds),
    }
    return Counter({f"p < 0.05, {name}": int(each.p < 0.05) for name, each in results.items()})


def _corrected(x: _Column, y: _Column, real: float, rng: np.random.Generator) -> Counter[str]:
    estimates = _frame((x, y), (x.asked, y.asked))
    tally: Any = Counter()
    try:
        weights = check_weights(estimates, (None, None))
        draws = rng.random(len(weights)) / weights
        order = draws.argsort()
        plan = CheckPlan(
            id="", frame=[""] * len(order), weights=weights[order], draws=draws[order], looks=[]
        )
        rows = order[:_CHECKED].tolist()
        better = [
            sharpened(
                c.prop,
                c.states @ c.states.T,
                c.asked.tolist(),
                {row: c.true[row] for row in rows},
                c.folds,
            )
            or c.asked
            for c in (x, y)
        ]
        checked = _frame((x, y), (x.true[rows], y.true[rows]))
        for name, frame in (("as asked", None), ("sharpened", _frame((x, y), better))):
            result = debias(estimates, checked, rows, plan.chances(_CHECKED), 1, sharpened=frame)
            low, high = result.interval
            tally[f"95% intervals that hold the truth, {name}"] = int(low <= real <= high)
            tally[f"their width, {name}"] = high - low
    except Unmeasurable:
        return Counter()
    return Counter(tally)


def _rates(tallies: Sequence[Counter[str]]) -> Rates:
    counted = [Counter({**tally, "trials": 1}) for tally in tallies if tally]
    names = sorted(set(counted[0]) - {"trials"}) if counted else []
    return {name: rate for name in names if (rate := ratio(counted, name, "trials"))}
