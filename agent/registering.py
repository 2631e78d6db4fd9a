"""Decide whether a hypothesis is confirmed, and on which entities."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass

from armchair.memory.records import (
    Design,
    Finding,
    Hypothesis,
    Population,
    Property,
    Registration,
    Score,
    Test,
    Unmeasurable,
)
from armchair.memory.store import Store
from armchair.tools.sources.base import Source
from armchair.tools.stats.association import FEWEST_ROWS

from .evidence.grading import PROMISING, publish
from .evidence.samples import group_of
from .evidence.stages import EXTENDS, can_go_on, fresh_wanted, stage_before, staged
from .evidence.testing import SMALLEST_CONFIRMATION, extension_of, registration_for, unused
from .ledger import Ledger
from .settings import Settings
from .subjects.more import may_have_more

_ENTITIES_PER_CHECK = 3  # with fewer, the estimates add little to the checked rows

DrawMore = Callable[[Population, int, Property | None], Awaitable[None]]


@dataclass(frozen=True)
class Registrar:
    store: Store
    sources: Sequence[Source]
    settings: Settings
    draw_more: DrawMore
    ledger: Ledger

    async def register(self, design: Design, exploration: Test) -> None:
        """Stores the exploration, and a registration if it is promising or a person's own."""
        store, registration = self.store, None
        if store.get(Hypothesis, design.id).origin == "asked":
            registration = await self._in_stages(design, exploration)
        elif exploration.result.p < PROMISING:
            registration = self._first(design, exploration)
        with store.transaction():
            store.add(*filter(None, [exploration, registration]))
            if registration and (before := registration.extends):
                score = store.find(Score, before) or Score(id=before)
                store.put(score.but(restates=True, resembles=design.id))
                publish(store, before, design.id)

    def _first(self, design: Design, exploration: Test) -> Registration | None:
        fewest = _ENTITIES_PER_CHECK * self.settings.checks if self.sources else 0
        return registration_for(
            self.store, design, exploration, self.ledger.used_entities(design), fewest
        )

    async def _in_stages(self, design: Design, exploration: Test) -> Registration | None:
        store, hypothesis = self.store, self.store.get(Hypothesis, design.id)
        population = store.get(Population, hypothesis.population_id)
        before = stage_before(store, design, self.ledger.earlier_than(design))
        if used := self.ledger.used_entities(design):
            wanted = fresh_wanted(before) if before else SMALLEST_CONFIRMATION
            if (lacking := wanted - len(unused(store, design, used))) > 0:
                await self.draw_more(population, lacking, group_of(store, design))
        # Again, as another worker may have registered meanwhile.
        before = stage_before(store, design, self.ledger.earlier_than(design))
        used = self.ledger.used_entities(design)
        if before:
            store.update(hypothesis, parent=before.id, relation=EXTENDS)
            registration = extension_of(store, design, before, used)
            if registration is None:
                publish(store, before.id)
                raise Unmeasurable(
                    f"No more {population.name} could be found to extend {before.id}."
                )
        elif (registration := self._first(design, exploration)) is None:
            return None
        left = len(unused(store, design, used | set(registration.entity_ids)))
        ran_short = before and len(registration.entity_ids) < len(before.entity_ids) * 3 // 2
        more = left >= FEWEST_ROWS or (may_have_more(store, population) and not ran_short)
        return staged(registration, before, last=population.simulated or not more)


def extend_undecided(store: Store, ledger: Ledger) -> None:
    """Queue the next stage of each of a person's own tests that has one."""
    for (id,) in store.fields(Finding, "id", undecided=True):
        if can_go_on(store, store.get(Registration, id)):
            own = store.get(Hypothesis, id).but(parent=id, relation=EXTENDS, state="queued")
            with store.transaction():
                again = ledger.enqueue(**{name: value for name, value in own if name != "id"})
                ledger.adopt(store.get(Design, id).but(id=again.id))
