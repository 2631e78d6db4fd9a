"""What a row must add to the rows before it, if its proposer could have built it from them.

Each result is one sum over the outcome. Someone who has seen many can combine those that leaned
the same way into a column that passes on noise. What is left of the outcome once all those columns
are allowed for is still unseen, so a test on that is fair however the new column was chosen.
"""

import pandas as pd

from armchair.memory.records import (
    Cell,
    Challenge,
    Design,
    Hypothesis,
    Property,
    Test,
    Unmeasurable,
)
from armchair.memory.store import Store
from armchair.tools.stats.precedents import beside, closest, scores_of
from armchair.tools.text.figures import plural, statistic

from .challenges import Challenger
from .explored import TWINS
from .samples import Sample
from .tested import measurements


class Precedents:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._scores: dict[tuple[str, str], pd.DataFrame] = {}  # by hypothesis and column

    def challenge(self, hypothesis: Hypothesis) -> Challenge:
        store, challenger = self._store, Challenger(self._store, hypothesis.id)
        sample = Sample.load(store, challenger.design, challenger.entities)
        ids, result = sample.complete(), store.all(Test, hypothesis_id=hypothesis.id)[-1].result
        frame, earlier = sample.frame(ids), self._before(challenger.design, ids)
        twin, r = closest(frame.x, result.levels[0], earlier)
        if r >= TWINS:
            text = f"It comes down to the same as {twin} (r = {r:.2f}), so it earns no grade."
            return challenger.record("earlier", False, text)
        seen = [scores for id, scores in earlier.items() if int(id[1:]) <= (hypothesis.seen or 0)]
        if not seen:
            return challenger.record("earlier", True, "")
        how = f"beside the {plural(len(seen), 'explanation')} whose results its proposer could see"
        try:
            left = beside(frame, seen, result)
        except Unmeasurable as reason:
            return challenger.record("earlier", False, f"It cannot be tested {how}. {reason}")
        text = f"{how.capitalize()}, {statistic(left, 'association')}."
        return challenger.record("earlier", None, text, result=left)

    def _before(self, design: Design, entity_ids: list[str]) -> dict[str, pd.DataFrame]:
        """By hypothesis, each column that was tested against this outcome, as its test read it."""
        store, found = self._store, dict[str, pd.DataFrame]()
        for other in store.all(Design):
            is_earlier = int(other.id[1:]) < int(design.id[1:])
            if not (is_earlier and other.is_correlation and design.outcome_id in other.pair):
                continue
            (column_id,) = other.pair - {design.outcome_id}
            if (scores := self._as_tested(other.id, column_id)) is not None:
                found[other.id] = scores.reindex(entity_ids)
        return found

    def _as_tested(self, id: str, column_id: str) -> pd.DataFrame | None:
        store, key = self._store, (id, column_id)
        for test in () if key in self._scores else store.top(Test, "seq", 1, hypothesis_id=id):
            read, cells = set(test.cell_ids), store.all(Cell, property_id=column_id)
            values = measurements({cell.entity_id: cell for cell in cells if cell.id in read})
            self._scores[key] = scores_of(values, store.get(Property, column_id).kind)
        return self._scores.get(key)
