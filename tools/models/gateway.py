"""The one way to a model: it answers from the journal, or asks until it has a whole reply."""

import asyncio
import math
import random
import time
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path

from armchair.memory.records import ArmchairError, Call, EndpointError, stable_id

from ..tasks import map_limited
from ..templates import render
from .allowance import Allowance, limit_after, limit_of
from .backend import Backend
from .dispatch import Accounts, Attempt, Dispatcher
from .endpoints import Endpoint
from .faults import Fault
from .request import Request

ATTEMPTS = 10  # at one request, while the endpoint answers others
PATIENCE = 3600.0  # seconds for which an outage is waited out
FIRST_WAIT = 0.5  # seconds, doubled after each failed attempt
_DOUBLINGS = 6
_ATTEMPTS_BEFORE_ANY_ANSWER = 4  # an endpoint that never answered is reported quickly
_REJECTIONS_IN_A_ROW = 20
_SECONDS_BETWEEN_WARNINGS = 120
_SECONDS_OF_SILENCE = 10
_PROBE = Path(__file__).parent / "probe.jinja"
_FAILURES_BEFORE_A_WARNING = 6
_MORE_ROOM = 2  # times that a reply cut off by the token limit is retried


class Gateway:
    def __init__(
        self,
        endpoint: Endpoint,
        backend: Backend,
        accounts: Accounts,
        concurrency: int | None = None,
    ) -> None:
        self.endpoint = endpoint
        self.backend = backend
        self.capabilities = backend.capabilities
        self.abilities = backend.abilities
        self._allowance = Allowance(endpoint)
        self._dispatcher = Dispatcher(endpoint, backend, accounts, concurrency, self._allowance)
        self.concurrency = self._dispatcher.concurrency  # so many asks at once keep it busy
        self._journal = accounts.journal
        self._budget = accounts.budget
        self._reporter = accounts.reporter
        self._in_flight: dict[str, asyncio.Event] = {}
        self._scouting = asyncio.Lock()
        self._accepted: set[str] = set()
        self._answers = 0
        self._last_answer = self._last_warning = -math.inf
        self._rejections = 0
        self._trying = asyncio.Lock()

    def key(self, request: Request) -> str:
        """Covers all that changes an answer. The token limit only decides whether it is whole."""
        asked = request.model_dump(exclude={"max_tokens", "purpose"}, exclude_defaults=True)
        return stable_id(self.endpoint.name, self.endpoint.url, asked)

    async def ask(self, request: Request) -> Call:
        """The journalled reply. A call with an `error` was rejected, and is never reused."""
        key = self.key(request)
        while twin := self._in_flight.get(key):
            await twin.wait()
        if answered := self._journal.answer(key):
            return answered
        self._in_flight[key] = asyncio.Event()
        try:
            return await self._until_whole(request, key)
        finally:
            self._in_flight.pop(key).set()

    async def ask_many(self, requests: Sequence[Request]) -> list[Call]:
        return await map_limited(self.ask, requests, self.concurrency)

    async def _until_whole(self, request: Request, key: str) -> Call:
        call = await self._until_answered(request, key)
        for _ in range(_MORE_ROOM):
            if call.cut_off:
                reasons = self.abilities.reasons
                limit = limit_after(request, call) if reasons else 2 * limit_of(call)
                call = await self._until_answered(request.but(max_tokens=limit), key)
        return call

    async def _until_answered(self, request: Request, key: str) -> Call:
        """What is new goes alone, so that one request finds out what the endpoint lacks."""
        if not self._form(request) <= self._accepted:
            async with self._scouting:
                if not self._form(request) <= self._accepted:
                    return await self._with_retries(request, key)
        return await self._with_retries(request, key)

    async def _with_retries(self, request: Request, key: str) -> Call:
        failures = strikes = 0
        began = math.inf

        while True:
            answers_before = self._answers
            # In an outage the requests take turns to try, or their retries would use up the cap.
            down = (
                failures > 1
                and time.monotonic() - max(began, self._last_answer) > _SECONDS_OF_SILENCE
            )
            async with self._trying if down else nullcontext():
                if down and self._answers == answers_before:
                    await self._budget.rest(FIRST_WAIT * 2**_DOUBLINGS / 4)
                call, fault = await self._attempt(request, key)

            if fault is None or fault.kind == "filtered":
                self._rejections = 0
                return call
            if fault.kind == "final":
                raise self._stop(fault.message)
            if fault.kind == "rejected":
                # A plan that was rejected is not made again, so first rule out a general refusal.
                if request.purpose != "cell" and not await self._answers_others():
                    raise self._stop(f"It rejects every request ({call.error}).")
                return self._rejected(call)
            failures, began = failures + 1, min(began, time.monotonic())
            wait = fault.retry_after or FIRST_WAIT * 2 ** min(
                failures - 1, _DOUBLINGS
            ) * random.uniform(0.5, 1)
            if failures >= _ATTEMPTS_BEFORE_ANY_ANSWER and fault.kind in ("passing", "late"):
                # An outage is nobody's fault, so only failures beside an answer count.
                strikes += self._answers > answers_before or await self._answers_others()
                if strikes > ATTEMPTS - _ATTEMPTS_BEFORE_ANY_ANSWER:
                    return self._rejected(call)
            silence = time.monotonic() + wait - max(began, self._last_answer)
            if not self._waits_out(fault, failures, silence):
                raise self._outage(fault, failures)
            if (
                failures == _FAILURES_BEFORE_A_WARNING
                and time.monotonic() - self._last_warning > _SECONDS_BETWEEN_WARNINGS
            ):
                self._last_warning = time.monotonic()
                self._reporter.note(f"Waiting for {self.endpoint.name} ({fault.message}).")
            await self._budget.rest(wait)

    def _waits_out(self, fault: Fault, failures: int, silence: float) -> bool:
        alive = self._answers or fault.kind == "limited" or failures < _ATTEMPTS_BEFORE_ANY_ANSWER
        return bool(alive) and silence <= PATIENCE

    def _outage(self, fault: Fault, failures: int) -> ArmchairError:
        return self._stop(
            f"It failed {failures} times ({fault.message}). Check that it is up and that the "
            "address is right."
        )

    def _rejected(self, call: Call) -> Call:
        self._rejections += 1
        if self._rejections >= _REJECTIONS_IN_A_ROW:
            raise self._stop(f"It rejects every request ({call.error}). Check -m.")
        return call

    async def _answers_others(self) -> bool:
        """Tells an outage from one request that always fails, which must not block the rest."""
        probe = Request(purpose="probe", prompt=render(_PROBE), start_suffices=True, max_tokens=16)
        _, fault = await self._attempt(probe, self.key(probe))
        return fault is None

    def _form(self, request: Request) -> frozenset[str]:
        """Its kind counts too, since the first of each shows how much room a thought needs."""
        parameters = self.backend.parameters(self._allowance.sized(request))
        return parameters and parameters | {"a cell" if request.is_brief else "a plan"}

    async def _attempt(self, request: Request, key: str) -> Attempt:
        while True:
            form = self._form(request)
            call, fault = await self._dispatcher.attempt(request, key)
            if fault is None:
                self._answers, self._last_answer = self._answers + 1, time.monotonic()
                self._accepted |= set() if call.cut_off else form
                if self.abilities.reasons:
                    self._allowance.learn(request, call)
                return call, None
            if fault.kind == "oversized":
                if not self._allowance.shrink(request, call, fault):
                    return call, Fault("rejected", fault.message)
            elif fault.kind != "parameter":
                return call, fault

    def _stop(self, message: str) -> ArmchairError:
        where = f" at {self.endpoint.url}" if self.endpoint.url else ""
        error = EndpointError(f"Cannot use {self.endpoint.name}{where}. {message}")
        self._budget.halt(error)  # so that the calls that wait their turn are never made
        return error
