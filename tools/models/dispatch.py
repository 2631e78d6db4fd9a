"""One attempt at a request: gathered into a batch, held against the cap, sent and journalled."""

import asyncio
import secrets
import time
from dataclasses import dataclass, field
from typing import Protocol

from armchair.memory.records import Call

from ..progress import Reporter
from .allowance import Allowance
from .backend import Backend, Outcome
from .budget import Budget, describe_spend
from .connections import connections_allowed
from .endpoints import Endpoint
from .faults import Fault
from .request import Request
from .throttle import Throttle

_MOST_AT_ONCE = 256
_SHORT = ("cell", "check")  # other requests take longer, which is no sign of a queue
_QUIET_TURNS = 4  # of the event loop with no newcomer, after which a batch leaves as it is

Attempt = tuple[Call, Fault | None]


class Journal(Protocol):
    def answer(self, key: str) -> Call | None: ...

    async def commit(self, *calls: Call) -> None: ...


@dataclass(frozen=True)
class Accounts:
    """What all the gateways of a run share."""

    journal: Journal
    budget: Budget
    reporter: Reporter


@dataclass
class _Batch:
    asked: list[tuple[Request, str]] = field(default_factory=list)
    attempts: list[Attempt] = field(default_factory=list)  # fewer, where the cap is near
    error: Exception | None = None
    done: asyncio.Event = field(default_factory=asyncio.Event)


class Dispatcher:
    def __init__(
        self,
        endpoint: Endpoint,
        backend: Backend,
        accounts: Accounts,
        concurrency: int | None,
        allowance: Allowance,
    ) -> None:
        """`concurrency` is the user's limit on requests in flight, however they are batched."""
        can = backend.capabilities
        self._size = min(can.batch_size, concurrency or can.batch_size)
        slots = concurrency // self._size if concurrency else can.slots
        if can.slots and can.batch_size > 1:
            slots = min(slots or can.slots, can.slots)
        most = slots or _MOST_AT_ONCE
        if can.remote:
            most = min(most, connections_allowed())
        self._throttle = Throttle(most, adapts=slots is None, timeout=can.timeout)
        self._allowance = allowance
        self.concurrency = self._throttle.most * self._size
        self._endpoint = endpoint
        self._backend = backend
        self._accounts = accounts
        self._filling: _Batch | None = None

    async def attempt(self, request: Request, key: str) -> Attempt:
        """Whoever finds no batch with room begins one, and sends it when its turn comes."""
        while True:
            batch = self._filling
            if batch is None or len(batch.asked) == self._size:
                batch = self._filling = _Batch()
            place = len(batch.asked)
            batch.asked.append((request, key))
            await (batch.done.wait() if place else self._lead(batch))
            if batch.error:
                raise batch.error
            if place < len(batch.attempts):
                return batch.attempts[place]

    async def _lead(self, batch: _Batch) -> None:
        budget, first = self._accounts.budget, batch.asked[0][0]
        urgent = first.purpose != "cell" and not self._backend.capabilities.keeps_prefix
        try:
            async with self._throttle.turn(urgent=urgent):
                await self._gather(batch)
                # Only now, since more may have been learnt while they waited.
                asked = [(self._allowance.sized(request), key) for request, key in batch.asked]
                costs = [self._cost(request.most_usage()) for request, _ in asked]
                async with budget.reserve(*costs) as afforded:
                    batch.attempts = await self._send(asked[:afforded])
        except Exception as error:
            batch.error = error
        finally:
            self._seal(batch)
            batch.done.set()
        spend = describe_spend(budget.spent, budget.cost_limit, budget.call_limit)
        self._accounts.reporter.status(spend)

    async def _gather(self, batch: _Batch) -> None:
        quiet = 0
        while quiet < _QUIET_TURNS and (count := len(batch.asked)) < self._size:
            await asyncio.sleep(0)
            quiet = quiet + 1 if len(batch.asked) == count else 0
        self._seal(batch)

    def _seal(self, batch: _Batch) -> None:
        if self._filling is batch:
            self._filling = None

    async def _send(self, asked: list[tuple[Request, str]]) -> list[Attempt]:
        await self._backend.start()
        started = time.time()
        try:
            results = await self._backend.answer_many([request for request, _ in asked])
        except Fault as fault:
            results = [fault] * len(asked)
        seconds = time.time() - started
        faults = [result if isinstance(result, Fault) else None for result in results]
        calls = [
            self._record(request, key, result, started, seconds)
            for (request, key), result in zip(asked, results, strict=True)
        ]
        kinds = {fault.kind for fault in faults if fault}
        if kinds & {"limited", "busy", "late"}:
            self._throttle.refused(started, late="late" in kinds)
        elif not kinds and all(call.final for call in calls):
            self._throttle.first_answered(seconds)
            if calls[0].purpose in _SHORT:
                self._throttle.answered(seconds, calls[0].output_tokens)
        await self._accounts.journal.commit(*calls)
        for call in calls:
            self._accounts.budget.charge(call)
        return list(zip(calls, faults, strict=True))

    def _record(
        self, request: Request, key: str, result: Outcome | Fault, started: float, seconds: float
    ) -> Call:
        billed = True
        if not isinstance(result, Fault):
            outcome = result
        elif result.kind == "filtered":
            outcome = {"reply": result.message, "refused": True}
        else:
            billed = result.maybe_billed
            outcome = {"error": result.message, **(request.most_usage() if billed else {})}
        return Call(
            id=secrets.token_hex(10),
            key=key,
            model=self._endpoint.name,
            purpose=request.purpose,
            request=request.model_dump(exclude={"purpose"}, exclude_defaults=True),
            final=not (outcome.get("error") or outcome.get("cut_off")),
            cost=self._cost(outcome) if billed else 0,
            started=started,
            seconds=seconds,
            **outcome,
        )

    def _cost(self, usage: Outcome) -> float:
        read, written = self._endpoint.price or (0, 0)
        tokens = usage.get("input_tokens", 0) * read + usage.get("output_tokens", 0) * written
        return self._endpoint.call_price + tokens / 1e6
