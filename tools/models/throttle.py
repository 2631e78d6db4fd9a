"""Finds how many calls an endpoint takes at once, and backs off when it is told to."""

import asyncio
import math
import time
from collections import deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

_START = 8
_A_SHORT_REPLY = 64  # tokens
_SAFE = 0.5  # of the timeout
_BACK_OFF = 0.7
# Against the shortest typical wait. A short queue at the endpoint keeps its slots from idling.
_ROOM, _CROWDED = 1.6, 2.5
_SMOOTHING = 0.05
_FORGETTING = 1.002  # a round trip: the shortest wait drifts up, in case the endpoint has slowed


class Throttle:
    def __init__(self, most: int, *, adapts: bool, timeout: float = math.inf) -> None:
        self._safe_wait = timeout * _SAFE
        self._tried = False
        self.most = most
        self.limit = float(min(_START, most) if adapts else most)
        self._adapts = adapts
        self._active = 0
        self._waiting: deque[asyncio.Future[None]] = deque()
        self._doubling = True
        self._typical = self._shortest = 0.0
        self._backed_off = 0.0

    @asynccontextmanager
    async def turn(self, *, urgent: bool = False) -> AsyncIterator[None]:
        """An urgent call, such as a plan that will bring the next cells, goes before the rest."""
        await self._enter(urgent)
        try:
            yield
        finally:
            self._leave()

    async def _enter(self, urgent: bool) -> None:
        if self._active < int(self.limit) and not self._waiting:
            self._active += 1
            return
        turn = asyncio.get_running_loop().create_future()
        (self._waiting.appendleft if urgent else self._waiting.append)(turn)
        try:
            await turn
        except asyncio.CancelledError:
            if not turn.cancelled():  # its turn came in the same instant
                self._leave()
            raise

    def _leave(self) -> None:
        self._active -= 1
        while self._waiting and self._active < int(self.limit):
            if not (turn := self._waiting.popleft()).done():
                self._active += 1
                turn.set_result(None)

    def first_answered(self, seconds: float) -> None:
        """The endpoint may serve one call at a time, so start with no more than can then wait."""
        if self._adapts and not self._tried:
            self.limit = max(min(self.limit, self._safe_wait / max(seconds, 1e-6)), 1)
        self._tried = True

    def answered(self, seconds: float, tokens: int = 0) -> None:
        """Doubles each round trip until the endpoint first objects, and then creeps."""
        pace = seconds / max(tokens / _A_SHORT_REPLY, 1)  # a long thought is no sign of a queue
        self._typical += (pace - self._typical) * (_SMOOTHING if self._typical else 1)
        drifted = self._shortest * _FORGETTING ** (1 / self.limit)
        self._shortest = min(drifted or pace, self._typical)
        queued = pace >= _ROOM * self._shortest
        if queued and seconds > self._safe_wait:
            self._doubling = False
            self.limit = max(min(self.limit, self._active) - 1, 1)
        elif self._adapts and self._typical > _CROWDED * self._shortest:
            self._doubling = False
            self.limit = max(self.limit - 0.1, min(_START, self.limit))
        elif self._waiting and not (self._adapts and queued):
            self.limit = min(self.limit + (1 if self._doubling else 1 / self.limit), self.most)

    def refused(self, started: float, *, late: bool = False) -> None:
        """Once for each round trip: the calls already in flight will be refused too."""
        if started > self._backed_off:
            self._doubling = False
            self._backed_off = time.time()
            in_use = min(self.limit, self._active) if self._tried else self.limit
            self.limit = max(in_use * (_BACK_OFF**2 if late else _BACK_OFF), 1)
