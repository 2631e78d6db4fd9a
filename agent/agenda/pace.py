"""How far a run has come."""

from armchair.memory.records import Finding, Hypothesis, Registration, RunInfo
from armchair.memory.store import Store
from armchair.tools.models.budget import Budget

_FAILURES_IN_A_ROW = 12


class Pace:
    def __init__(self, store: Store, budget: Budget) -> None:
        self._store, self._budget = store, budget
        self.inherited: int = store.fields(RunInfo, "inherited")[0][0]
        self._done_at_start = store.count(Hypothesis, state="done")
        self._failures = 0

    def finish(self, finding: Finding) -> None:
        self._failures = self._failures + 1 if finding.grade == "unmeasurable" else 0

    @property
    def stalled(self) -> bool:
        return self._failures >= _FAILURES_IN_A_ROW

    def share_done(self, hypothesis_limit: int | None, in_hand: str) -> float:
        """Of the hypotheses that the nearest limit is likely to allow. A registered one counts."""
        counted = self._store.fields(Hypothesis, "id", state="done")
        done = len({*counted, *self._store.fields(Registration, "id"), (in_hand,)})
        left = [hypothesis_limit + self.inherited - done] if hypothesis_limit else []
        if used := self._budget.share_used():
            left.append(round((done - self._done_at_start) * (1 - used) / used))
        return done / (done + max(min(left, default=0), 0))
