"""The backend that runs llama.cpp's server inside this process."""

import asyncio
from dataclasses import replace
from typing import Any

from ...progress import Reporter
from ..backend import Backend, Capabilities, Outcome
from ..client import Client
from ..endpoints import Endpoint
from ..faults import Fault
from ..request import Request
from .catalog import BASIC, Checkpoint

_SLOTS = 4
_MOST_RESTARTS = 3


class LlamaCpp(Backend):
    capabilities = Capabilities(
        slots=_SLOTS,
        timeout=900,  # a slow or busy CPU is not a fault
        probabilities=True,
        begun_replies=True,
        keeps_prefix=True,
    )

    def __init__(self, endpoint: Endpoint, timeout: float | None, reporter: Reporter) -> None:
        model = endpoint.local
        self.abilities = model.abilities if isinstance(model, Checkpoint) else BASIC
        self._endpoint = endpoint
        self._timeout = timeout or self.capabilities.timeout
        self._reporter = reporter
        self._starting = asyncio.Lock()
        self._running: tuple[Any, Client] | None = None
        self._restarts = 0
        self._revision = ""

    async def start(self) -> None:
        await self._client()

    async def close(self) -> None:
        if self._running:
            (server, client), self._running = self._running, None
            await client.close()
            server.stop()

    async def answer(self, request: Request) -> Outcome:
        client = await self._client()
        # llama.cpp would read "<|im_end|>" inside a name as the end of the turn.
        turns = {
            t: getattr(request, t).replace("<|", "< |") for t in ("system", "prompt", "prefill")
        }
        try:
            return await client.answer(request.but(**turns)) | {"revision": self._revision}
        except Fault as fault:
            if fault.kind == "unreachable" and self._running and self._running[1] is client:
                self._restarts += 1
                await self.close()
            if self._restarts > _MOST_RESTARTS:
                raise Fault(
                    "final", "Its server keeps stopping. Check that there is enough memory."
                ) from None
            raise

    async def _client(self) -> Client:
        async with self._starting:
            if self._running is None:
                from .server import start_in_background

                assert self._endpoint.local is not None
                server = await start_in_background(self._endpoint.local, _SLOTS, self._reporter)
                self._revision = server.revision
                address = replace(self._endpoint, url=server.url, key=server.key)
                self._running = server, Client(address, self._timeout)
            return self._running[1]
