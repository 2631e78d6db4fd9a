"""A tree that invents its features, beside other ways to predict the same held-out entities."""

import math

import pandas as pd

from armchair.agent.trees.growing import grow, prepare
from armchair.agent.trees.picture import Picture, Tree
from armchair.agent.trees.proposing import (
    LISTS_AT_THE_ROOT,
    list_features,
    propose_features,
    screen,
)
from armchair.agent.trees.rows import tree_records
from armchair.agent.trees.shape import ROOT, Shape
from armchair.agent.workbench import Workbench
from armchair.evals.scratch import ScratchStore
from armchair.evals.truth import Truth
from armchair.memory.records import (
    POPULATION_ID,
    InputError,
    Property,
    Reading,
    Record,
    given_cells,
)
from armchair.tools.sheets.roster import load_roster
from armchair.tools.stats.splits import skill, typical

_LIST_LENGTH = LISTS_AT_THE_ROOT[1]
_FURTHER_TURNS = [range(first, first + 4) for first in (100, 104, 108)]  # lists, asked together


class Contender(Record):
    name: str
    score: float | None
    interval: tuple[float, float] | None = None
    cells: int = 0
    features: list[str] = []


class Comparison(Record):
    truth_table: str
    seed: int
    tree: Tree
    contenders: list[Contender]


async def compare(bench: Workbench, truth: Truth) -> Comparison:
    if truth.target is None:
        raise InputError(f"The table {truth.name} needs a column whose role is target.")
    own = _planted(bench, truth)
    await grow(own)
    tree = Picture(own.store).tree()
    return Comparison(
        truth_table=truth.name,
        seed=bench.settings.seed,
        tree=tree,
        contenders=[
            _contender("invented at each leaf", own, tree.cells),
            await _up_front(_planted(bench, truth), tree.cells),
            await _outright(_planted(bench, truth), truth),
            await _true_columns(_planted(bench, truth), truth),
            Contender(name="commonest class, or mean", score=tree.baseline),
        ],
    )


def _planted(bench: Workbench, truth: Truth) -> Workbench:
    """A new tree, with the same entities in the same roles."""
    target = truth.target or ""
    table = pd.DataFrame({"entity": truth.entities, target: truth.column(target)})
    roster, store = load_roster(None, [table], []), ScratchStore()
    assert roster is not None
    store.add(*tree_records(roster, target, truth.properties, bench.settings.seed)[0])
    return bench.on(store)


def _contender(name: str, bench: Workbench, cells: int) -> Contender:
    tree = Picture(bench.store).tree()
    features = [prop.question or prop.label for prop in bench.store.all(Property)[1:]]
    return Contender(
        name=name, score=tree.score, interval=tree.interval, cells=cells, features=features
    )


async def _up_front(bench: Workbench, cells: int) -> Contender:
    """Whole columns for at least as many cells, from the same proposer at the root."""
    planner, shape = await prepare(bench), Shape(bench.store)
    root, wanted = shape.nodes[ROOT], math.ceil(cells / len(shape.entities))
    props, _ = await screen(planner, await propose_features(planner, shape, root, []))
    for turns in _FURTHER_TURNS:
        if len(props) < wanted:
            known = [prop.question for prop in props]
            more = await list_features(planner, shape, root, known, turns, _LIST_LENGTH)
            props += (await screen(planner, more))[0][: wanted - len(props)]
    bench.store.add(*props)  # a held-out cell is estimated only if the tree reads it
    await grow(bench, invents=False)
    return _contender("proposed up front", bench, len(props) * len(shape.entities))


async def _outright(bench: Workbench, truth: Truth) -> Contender:
    """An unknown gets the commonest class, or the mean."""
    shape = Shape(bench.store)
    root = shape.nodes[ROOT]
    prop = next(prop for prop in truth.properties if prop.name == truth.target)
    held_out = shape.reaching(root, "held out")
    cells = await bench.fillers.fill(prop, held_out)
    plain = typical(shape.targets(shape.reaching(root, "training", "validation")))
    answers = [
        plain
        if answer is None
        else ("yes" if answer else "no")
        if prop.kind == "binary"
        else answer
        for answer in (cells[entity.id].answer for entity in held_out)
    ]
    result = skill(answers, shape.targets(held_out))
    return Contender(
        name="asked outright", score=result.score, interval=result.interval, cells=len(cells)
    )


async def _true_columns(bench: Workbench, truth: Truth) -> Contender:
    entities = Shape(bench.store).entities
    for prop in truth.properties:
        if prop.name != truth.target and prop.kind != "category":
            values = (truth.values[prop.name][entity.name] for entity in entities)
            readings = [
                None if value is None else Reading(state="given", value=value) for value in values
            ]
            given = prop.but(question="").within(POPULATION_ID)
            bench.store.add(given, *given_cells(given, entities, readings))
    await grow(bench, invents=False)
    return _contender("the true columns", bench, 0)
