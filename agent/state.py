"""What a node is given: a few ids that are checkpointed, and the live parts that are not."""

import asyncio
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TypedDict

from armchair.memory.records import Hypothesis, Part, Population

from .findings import Finding
from .wiring import Workbench

POPULATION_ID = "p1"


class State(TypedDict):
    hypothesis_id: str | None
    part: Part | None  # the entities to estimate and test next; None once testing is over


@dataclass
class Context:
    bench: Workbench
    question: str
    open_ended: bool
    on_finding: Callable[[Finding], None]
    held: set[str] = field(default_factory=set)  # hypotheses that a worker has taken
    locks: dict[str, asyncio.Lock] = field(default_factory=lambda: defaultdict(asyncio.Lock))
    out_of_ideas: bool = False

    @property
    def population(self) -> Population:
        return self.bench.store.get(Population, POPULATION_ID)

    def hypothesis(self, state: State) -> Hypothesis:
        return self.bench.store.get(Hypothesis, state["hypothesis_id"] or "")

    def has_room(self) -> bool:
        limit = self.bench.settings.hypothesis_limit
        return self.open_ended and (limit is None or len(self.bench.store.all(Hypothesis)) < limit)

    def enqueue(
        self, claim: str, phrases: list[str], parent: str | None = None, relation: str = ""
    ) -> Hypothesis:
        hypothesis = Hypothesis(
            id=f"h{len(self.bench.store.all(Hypothesis)) + 1}",
            claim=claim,
            population_id=POPULATION_ID,
            phrases=phrases,
            parent=parent,
            relation=relation,
        )
        self.bench.store.add(hypothesis)
        return hypothesis
