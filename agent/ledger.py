"""Which pairs of columns, and which entities, a run has used."""

from collections import defaultdict
from typing import Any

from armchair.memory.records import (
    Challenge,
    Design,
    Hypothesis,
    Property,
    Registration,
    Unmeasurable,
    Variable,
)
from armchair.memory.store import Store

from .evidence.explored import Explored
from .evidence.stages import is_undecided, same_tests


class Ledger:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._proposed = {frozenset(ids) for (ids,) in store.fields(Hypothesis, "variable_ids")}
        self._explored: dict[str, Explored] = {}
        self.designed: dict[frozenset[str], list[str]] = defaultdict(list)  # hypotheses, by pair
        for design in store.all(Design):
            self.designed[design.pair].append(design.id)
        for id, ids in store.fields(Challenge, "hypothesis_id", "property_ids", kind="sharper"):
            self.designed[frozenset(ids)].append(id)

    def explored(self, population_id: str) -> Explored:
        if population_id not in self._explored:
            self._explored[population_id] = Explored(self._store, population_id)
        return self._explored[population_id]

    def enqueue(self, **fields: Any) -> Hypothesis:
        hypothesis = Hypothesis(id=f"h{self._store.count(Hypothesis) + 1}", **fields)
        self._store.add(hypothesis)
        self._proposed.add(frozenset(hypothesis.variable_ids))
        return hypothesis

    def adopt(self, design: Design) -> None:
        self._store.add(design)
        self.designed[design.pair].append(design.id)

    def adopt_new(self, design: Design) -> None:
        """Each pair of columns counts once in the false-discovery budget.

        A person may ask about it again, on unused entities, unless that very test is settled.
        """
        store, earlier = self._store, self.designed.get(design.pair, [])
        if store.get(Hypothesis, design.id).origin == "asked":
            same = same_tests(store, design, earlier)
            earlier = [each.id for each in same if not is_undecided(store, each.id)]
        if earlier:
            columns = {1: "column", 2: "two columns"}.get(len(design.pair), "columns")
            raise Unmeasurable(f"It comes down to the same {columns} as {earlier[0]}.")
        self.adopt(design)

    def is_untried(self, *variables: Variable) -> bool:
        ids = frozenset(variable.id for variable in variables)
        return len(ids) == len(variables) and ids not in self._proposed

    def _tests_of_pair(self, population_id: str, first: str, second: str) -> list[str]:
        """Hypotheses about these two columns, or about columns that hardly differ from them."""
        twins = self.explored(population_id).twins
        pairs = {frozenset((a, b)) for a in twins(first) for b in twins(second) if a != b}
        return [id for pair in pairs for id in self.designed.get(pair, ())]

    def tests_like(self, population_id: str, columns: frozenset[str]) -> list[str]:
        """Those that count as one with a test of these. Types do with two columns in common."""
        if len(columns) == 2:
            return self._tests_of_pair(population_id, *columns)
        if len(columns) == 1:
            alike = [frozenset([twin]) for twin in self.explored(population_id).twins(*columns)]
        else:
            alike = [pair for pair in self.designed if len(pair) > 2 and len(pair & columns) > 1]
        return [id for pair in alike for id in self.designed.get(pair, ())]

    def earlier_than(self, design: Design) -> list[str]:
        population_id = self._store.get(Property, design.outcome_id).population_id
        return [id for id in self.tests_like(population_id, design.pair) if id != design.id]

    def used_entities(self, design: Design) -> set[str]:
        """Exploration alone chooses a reversal, so the claim that it reverses used up none."""
        own = self._store.get(Hypothesis, design.id)
        reversed_claim = own.parent if own.origin == "reversal" else None
        ids = [id for id in self.earlier_than(design) if id != reversed_claim]
        earlier = self._store.all(Registration, id=ids)
        return {id for each in earlier for id in each.entity_ids}
