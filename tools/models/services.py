"""The gateway to a source's service, such as a search engine. Its outages do not stop the run."""

import time

from armchair.memory.records import Call, SourceUnavailable, stable_id

from .dispatch import Attempt
from .faults import Fault
from .gateway import Gateway
from .request import Request

_ATTEMPTS = 5
_ATTEMPTS_WHEN_LIMITED = 10  # their waits outlast a limit that is counted by the minute
_LONGEST_WAIT = 300.0  # seconds
_SECONDS_CLOSED = 60.0  # after an outage, so that each waiting query need not find it out again


class Rejected(SourceUnavailable):
    """The service is up, and will not take this query."""


class ServiceGateway(Gateway):
    """Its backend takes the query as a request's `prompt`, and answers `{"reply": text}`."""

    _closed = ""  # why no query is sent
    _reopens = 0.0

    async def fetch(self, query: str, purpose: str = "search") -> str:
        """The journalled reply. Raises SourceUnavailable."""
        call = await self.ask(Request(purpose=purpose, prompt=query, max_tokens=0))
        if call.error:
            raise Rejected(call.error)
        return call.reply

    def key(self, request: Request) -> str:
        return stable_id(self.endpoint.name, request.prompt)

    async def _attempt(self, request: Request, key: str) -> Attempt:
        if time.monotonic() < self._reopens:
            raise SourceUnavailable(self._closed)
        return await super()._attempt(request, key)

    async def _answers_others(self) -> bool:
        return True

    def _waits_out(self, fault: Fault, failures: int, silence: float) -> bool:
        attempts = _ATTEMPTS_WHEN_LIMITED if fault.kind == "limited" else _ATTEMPTS
        return failures < attempts and silence <= _LONGEST_WAIT

    def _stop(self, message: str) -> SourceUnavailable:
        self._closed, self._reopens = message, time.monotonic() + _SECONDS_CLOSED
        return SourceUnavailable(message)

    def _outage(self, fault: Fault, failures: int) -> SourceUnavailable:
        return self._stop(fault.message)

    def _rejected(self, call: Call) -> Call:
        return call
