"""Choose the next step: the most interest expected for the new cells that it costs."""

import random
from collections import Counter
from collections.abc import Iterator, Set
from dataclasses import dataclass, field
from functools import partial
from typing import get_args

from armchair.memory.records import (
    FEWEST_TRAITS,
    Design,
    Move,
    Opening,
    Population,
    Registration,
    Variable,
    stable_id,
)
from armchair.memory.store import Store

from ..evidence.explored import Explored
from ..ledger import Ledger
from ..subjects.base import Subjects
from ..subjects.populations import home_population
from .mining import Miner
from .pace import Pace

EVERY_MOVE: frozenset[Move] = frozenset(move for each in get_args(Move) for move in get_args(each))
_PROMISE = {"proposed": 0.55, "recombined": 0.25}
_BUYS_A_COLUMN = ("proposed", "rival", "confounder", "mechanism", "exceptions", "sharper")
_STEPS_PER_COLUMN_HELD = 1 / 3
_STEPS_PER_POPULATION = 25
_STEPS_PER_PORTRAIT = 12  # for shares, and again for types
_OFF_THE_QUESTION = 0.3


@dataclass(frozen=True)
class Strategy:
    """The parts of the agent that `armchair eval worlds` can take out, to see what each earns."""

    moves: frozenset[Move] = EVERY_MOVE
    recognises: bool = True  # rewordings
    weighs: bool = True  # or else it picks its next step at random


@dataclass(frozen=True)
class Policy:
    store: Store
    ledger: Ledger
    subjects: Subjects
    pace: Pace
    strategy: Strategy
    _miners: dict[str, Miner] = field(default_factory=dict)

    def choose(self, queued: list[Opening], taken: Set[str]) -> Opening | None:
        options = [o for o in (*queued, *self._standing(taken)) if o.move in self.strategy.moves]
        if not self.strategy.weighs and options:
            return random.Random(self.pace.done).choice(options)
        return max(options, key=self._value, default=None)

    def mined(self, population_id: str, taken: Set[str]) -> Opening | None:
        miner = self._miners.setdefault(population_id, Miner(self.ledger.explored(population_id)))
        return miner.best(partial(self._freshness, taken))

    def _portraits(self, population_id: str, taken: Set[str]) -> Iterator[Opening]:
        """Sparingly: they describe the class, and explain nothing."""
        ledger, explored = self.ledger, self.ledger.explored(population_id)
        sizes = Counter(min(len(pair), FEWEST_TRAITS) for pair in ledger.designed)
        for opening in self._miners[population_id].portraits:
            alike = sizes[min(len(opening.variable_ids), FEWEST_TRAITS)]
            if self.pace.done < (alike + 0.5) * _STEPS_PER_PORTRAIT:
                continue
            variables = [explored.variable(id) for id in opening.variable_ids]
            columns = frozenset(explored.column_of[id] for id in opening.variable_ids)
            free = opening.id not in taken and ledger.is_untried(*variables)
            if free and not ledger.tests_like(population_id, columns):
                yield opening.but(promise=opening.promise * _on_the_question(explored, variables))

    def _standing(self, taken: Set[str]) -> Iterator[Opening]:
        """Steps that need no parent. The first is always the model's answer to the question."""
        pace, home = self.pace, home_population(self.store)
        for population in self.store.all(Population) if pace.begun else filter(None, [home]):
            explored = self.ledger.explored(population.id)
            paid = len(explored.variables)
            moves: list[Move] = (
                ["proposed", "recombined"] if paid > 2 and pace.begun else ["proposed"]
            )
            for move in moves:
                id = stable_id(move, population.id)
                if id not in taken and not pace.is_resting(id):
                    promise = _PROMISE[move] * (1 if population == home else 0.9)
                    promise *= _on_the_question(explored, []) if move == "recombined" else 1
                    yield Opening(id=id, move=move, population_id=population.id, promise=promise)
            may_mine = pace.begun or pace.is_resting(stable_id("proposed", population.id))
            if paid > 2 and may_mine and "mined" in self.strategy.moves:
                yield from filter(None, [self.mined(population.id, taken)])
                yield from self._portraits(population.id, taken)

    def _freshness(self, taken: Set[str], opening: Opening) -> float | None:
        """A curve or subgroup may follow a plain null, whose confirmation entities are unseen."""
        if opening.id in taken:  # another worker is asking whether it goes without saying
            return None
        store, ledger, shaped = self.store, self.ledger, opening.curved or opening.subgroup
        explored = ledger.explored(opening.population_id)
        cause, outcome = (explored.variable(id) for id in opening.variable_ids)
        first, second = explored.column_of[cause.id], explored.column_of[outcome.id]
        if not (self.subjects.can_explain(first) and self.subjects.can_be_explained(second)):
            return 0
        earlier = ledger.earlier_tests(opening.population_id, first, second)
        if not earlier:
            if ledger.is_untried(cause, outcome):
                fresh = ledger.freshness(opening.population_id, first, second)
                return fresh * _on_the_question(explored, [cause, outcome])
            return None if shaped else 0  # it is proposed, and not yet designed
        if not shaped:
            return 0
        if not taken.isdisjoint(earlier):
            return None
        again = any(design.curved or design.subgroup for design in store.all(Design, id=earlier))
        return 0 if again or store.count(Registration, id=earlier) else 1

    def _value(self, opening: Opening) -> float:
        """New cells are dear while the paid ones have more to give, and cheaper with every step
        since the last were bought. So a run grows cheaper, and never stops exploring.
        """
        pace, cost = self.pace, 0.0
        if opening.move in _BUYS_A_COLUMN:
            held = self.store.count(Variable, state="paid")
            cost = held * _STEPS_PER_COLUMN_HELD / max(pace.done - pace.last_purchase + 1, 1)
        elif opening.move == "elsewhere":
            cost = 2 * _STEPS_PER_POPULATION / (pace.done - pace.last_population + 1)
        return opening.promise * pace.merit(opening.move) / (1 + cost)


def _on_the_question(explored: Explored, variables: list[Variable]) -> float:
    """A question that names nothing to be explained leaves every column as good as another."""
    asked = [variable for variable in explored.variables if variable.asked_about]
    return _OFF_THE_QUESTION if asked and not any(each in asked for each in variables) else 1
