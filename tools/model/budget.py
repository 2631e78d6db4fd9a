"""The cap on what a run may spend."""

import asyncio
import math
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from armchair.memory.records import Call, LimitReached, Spend

DEFAULT_COST_LIMIT = 5.0
DEFAULT_CALL_LIMIT = 10_000  # stands in for the cost limit when no price is known


class Budget:
    def __init__(
        self, spent: Spend, cost_limit: float | None, call_limit: int | None, hours: float | None
    ) -> None:
        self._deadline = time.monotonic() + hours * 3600 if hours else math.inf
        self.spent = spent
        self.cost_limit = cost_limit
        self.call_limit = call_limit
        self._reserved: list[float] = []
        self._settled = asyncio.Event()

    @asynccontextmanager
    async def reserve(self, most: float) -> AsyncIterator[None]:
        """Hold the most that a call can cost. Charge its real cost before leaving."""
        while reason := self._refusal(most):
            if not self._reserved:
                raise LimitReached(reason)
            self._settled.clear()
            await self._settled.wait()
        self._reserved.append(most)
        try:
            yield
        finally:
            self._reserved.remove(most)
            self._settled.set()

    def charge(self, call: Call) -> None:
        self.spent = self.spent.plus(call)

    def _refusal(self, most: float) -> str | None:
        if time.monotonic() > self._deadline:
            return "Reached the time limit."
        if (
            self.call_limit is not None
            and self.spent.calls + len(self._reserved) >= self.call_limit
        ):
            return f"Reached the limit of {self.call_limit:,} calls; raise it with --call-limit."
        committed = self.spent.cost + sum(self._reserved)
        if self.cost_limit is not None and committed + most > self.cost_limit:
            return f"Reached the cost limit of ${self.cost_limit:g}; raise it with --cost-limit."
        return None


def describe_spend(spent: Spend, cost_limit: float | None, call_limit: int | None) -> str:
    calls = f"{spent.calls:,}" + (f" of {call_limit:,}" if call_limit is not None else "")
    text = f"{calls} calls, {spent.input_tokens + spent.output_tokens:,} tokens"
    if cost_limit is not None:
        return f"{text}, ${spent.cost:.4f} of ${cost_limit:g}"
    return f"{text}, ${spent.cost:.4f}" if spent.cost else text
