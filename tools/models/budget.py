"""The cap on what a run may spend."""

import asyncio
import math
import time
from collections import Counter, defaultdict
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress

from armchair.memory.records import ArmchairError, Call, LimitReached, Spend, Stopped

DEFAULT_COST_LIMIT = 5.0
DEFAULT_CALL_LIMIT = 10_000  # stands in for the cost limit when no price is known


class Budget:
    def __init__(
        self,
        spent: Spend,
        cost_limit: float | None,
        call_limit: int | None,
        hours: float | None,
        note_in_flight: Callable[[int, float], None],
    ) -> None:
        self.spent = self._at_start = spent
        self._started = time.monotonic()  # moved on by the length of each pause
        self._paused_at: float | None = None
        self._in_flight, self._reserved = 0, 0.0
        self._note_in_flight = note_in_flight
        self._halting = asyncio.Event()
        self._settled = asyncio.Event()
        self._unpaused = asyncio.Event()
        self._unpaused.set()
        self._halted: Exception | None = None
        # Since this start, by whether they were for cells. A failed attempt adds only its cost.
        self.answers: Counter[bool] = Counter()
        self.costs: defaultdict[bool, float] = defaultdict(float)
        self.after_charge: Callable[[], None] = lambda: None
        self.set_limits(cost_limit, call_limit, hours)

    def set_limits(
        self, cost_limit: float | None, call_limit: int | None, hours: float | None
    ) -> None:
        self.cost_limit, self.call_limit = cost_limit, call_limit
        self._seconds = hours * 3600 if hours else math.inf

    def pause(self, paused: bool) -> None:
        self._started = time.monotonic() - self._elapsed()
        self._paused_at = time.monotonic() if paused else None
        (self._unpaused.clear if paused and not self._halted else self._unpaused.set)()

    def halt(self, reason: Exception) -> None:
        """Nothing new starts. Calls in flight finish, since they are paid for."""
        self._halted = self._halted or reason
        self._halting.set()
        self._unpaused.set()

    async def proceed(self) -> None:
        await self._unpaused.wait()
        if self._halted:
            raise self._halted
        if self._elapsed() > self._seconds:
            raise LimitReached("Reached the time limit.")

    def share_used(self) -> float:
        """Since this start, of whichever limit is nearest."""
        shares = [self._elapsed() / self._seconds]
        for limit, now, before in (
            (self.cost_limit, self.spent.cost, self._at_start.cost),
            (self.call_limit, self.spent.calls, self._at_start.calls),
        ):
            if limit is not None and limit > before:
                shares.append((now - before) / (limit - before))
        return max(shares)

    async def rest(self, seconds: float) -> None:
        """A wait that a stop or the time limit cuts short."""
        left = self._seconds - self._elapsed()
        with suppress(TimeoutError):
            await asyncio.wait_for(self._halting.wait(), min(seconds, left))

    @asynccontextmanager
    async def reserve(self, *costs: float) -> AsyncIterator[int]:
        """Hold the most that each call can cost, for as many as fit, and yield how many that is.

        Charge their real cost before leaving.
        """
        await self.proceed()
        while reason := self._refusal(1, costs[0]):
            if not self._in_flight:
                raise LimitReached(reason)
            self._settled.clear()
            await self._settled.wait()
            await self.proceed()
        calls, most = len(costs), sum(costs)
        while self._refusal(calls, most):
            calls, most = calls - 1, sum(costs[: calls - 1])
        self._hold(calls, most)
        try:
            yield calls
        except ArmchairError:  # raised before anything was sent
            self._hold(-calls, -most)
            raise
        except BaseException as error:  # it may have been billed, so the hold stays
            self.halt(error if isinstance(error, Exception) else Stopped("Interrupted."))
            raise
        else:
            self._hold(-calls, -most)
        finally:
            self._settled.set()

    def _elapsed(self) -> float:
        return (self._paused_at or time.monotonic()) - self._started

    def _hold(self, calls: int, most: float) -> None:
        self._in_flight += calls
        self._reserved = self._reserved + most if self._in_flight else 0.0
        self._note_in_flight(self._in_flight, self._reserved)

    def charge(self, call: Call) -> None:
        self.spent = self.spent.plus(call)
        self.answers[call.purpose == "cell"] += call.final
        self.costs[call.purpose == "cell"] += call.cost
        self.after_charge()

    def _refusal(self, calls: int, most: float) -> str | None:
        calls += self.spent.calls + self._in_flight
        if self.call_limit is not None and calls > self.call_limit:
            return f"Reached the limit of {self.call_limit:,} calls; raise it with --call-limit."
        committed = self.spent.cost + self._reserved
        if self.cost_limit is not None and committed + most > self.cost_limit:
            return f"Reached the cost limit of ${self.cost_limit:g}; raise it with --cost-limit."
        return None


def describe_spend(spent: Spend, cost_limit: float | None, call_limit: int | None) -> str:
    calls = f"{spent.calls:,}" + (f" of {call_limit:,}" if call_limit is not None else "")
    text = f"{calls} calls, {spent.input_tokens + spent.output_tokens:,} tokens"
    if cost_limit is not None:
        return f"{text}, ${spent.cost:.4f} of ${cost_limit:g}"
    return f"{text}, ${spent.cost:.4f}" if spent.cost else text
