"""How far a run has come, and what each kind of step has yielded."""

import math
from collections import Counter, defaultdict

from armchair.memory.records import Finding, Hypothesis, RunInfo
from armchair.memory.store import Store
from armchair.tools.models.budget import Budget

_MISSES_BEFORE_A_REST = 3
_FAILURES_IN_A_ROW = 12
_LAST_CHANCES = 4
_CURIOSITY = 0.3


class Pace:
    def __init__(self, store: Store, budget: Budget) -> None:
        self._budget = budget
        self.inherited: int = store.fields(RunInfo, "inherited")[0][0]
        self.done = self._done_at_start = store.count(Hypothesis, state="done")
        self.last_purchase = self.last_population = self.done
        self._failures = self._retries = 0

        self._misses: Counter[str] = Counter()
        self._rests_until: dict[str, float] = {}
        self._tries: Counter[str] = Counter()
        self._yield: dict[str, float] = defaultdict(float)
        for origin, score in store.fields(Finding, "origin", "score"):
            self._tries[origin] += 1
            self._yield[origin] += score

    def finish(self, finding: Finding) -> None:
        self.done += 1
        self._retries = 0
        self._failures = self._failures + 1 if finding.grade == "unmeasurable" else 0
        self._tries[finding.origin] += 1
        self._yield[finding.origin] += finding.score

    @property
    def begun(self) -> bool:
        return self.done > self.inherited

    @property
    def stalled(self) -> bool:
        return self._failures >= _FAILURES_IN_A_ROW

    def merit(self, move: str) -> float:
        """About 1. An upper confidence bound, so that a move that was unlucky is tried again."""
        tries = self._tries[move]
        mean = (self._yield[move] + 1) / (tries + 2)
        return 0.5 + mean + _CURIOSITY * math.sqrt(math.log(self.done + 1) / (tries + 1))

    def attempt(self, step: str) -> int:
        """A seed that differs for each try at a step."""
        return self.done * 50 + self._misses[step] % 50

    def record(self, step: str, *, worked: bool) -> None:
        """A step that keeps coming to nothing rests for longer and longer."""
        self._misses[step] = 0 if worked else self._misses[step] + 1
        if self._misses[step] >= _MISSES_BEFORE_A_REST:
            self._rests_until[step] = self.done + 2 ** (self._misses[step] - 1)

    def retry_resting(self) -> bool:
        """With nothing else to do, resting steps get a few more tries before the run gives up."""
        self._retries += 1
        resting, self._rests_until = bool(self._rests_until), {}
        return resting and self._retries <= _LAST_CHANCES

    def is_resting(self, step: str) -> bool:
        return self.done < self._rests_until.get(step, 0)

    def share_done(self, hypothesis_limit: int | None) -> float:
        """Of the hypotheses that the nearest limit is likely to allow."""
        done = self.done + 1  # with the one in hand
        left = [hypothesis_limit + self.inherited - done] if hypothesis_limit else []
        if used := self._budget.share_used():
            left.append(round((done - self._done_at_start) * (1 - used) / used))

        return done / (done + max(min(left, default=0), 0))
