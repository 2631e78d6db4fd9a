"""Sends each batch to a Dask worker, which runs the embedded model or calls the endpoint.

Batches go straight to the least busy worker, not through Dask's task queue, which would retry a
paid call without the cap knowing. Keys do not travel: each worker reads its own.
"""

import asyncio
import logging
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any

from pydantic_core import to_jsonable_python

from armchair.memory.records import ArmchairError, EndpointError, InputError

from ..progress import Reporter
from .backend import Backend, Outcome
from .endpoints import Endpoint, resolve, setting
from .faults import Fault
from .request import Request
from .wiring import backend_for

WORKER_URL = "ARMCHAIR_WORKER_BASE_URL"  # a worker's own endpoint, in place of --base-url
_CONNECT_TIMEOUT = 3.0
_SECONDS_BETWEEN_ROLL_CALLS = 1.0
_UNLIMITED = 1 << 20

_backends: dict[tuple[object, ...], tuple[Backend, asyncio.Semaphore]] = {}  # on a worker


async def connect(address: str) -> Any:
    try:
        import distributed
    except ImportError:
        raise InputError(
            "--cluster needs Dask. Install the extra: pip install '.[cluster]'"
        ) from None
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    try:
        client = await distributed.Client(
            address, asynchronous=True, timeout=_CONNECT_TIMEOUT, set_as_default=False
        )
    except (OSError, ValueError):
        raise InputError(
            f"No Dask scheduler answers at {address}. Give its address, as in tcp://10.0.0.5:8786."
        ) from None
    if not await client.nthreads():
        await client.close()
        raise InputError(
            f"The cluster at {address} has no workers. Start one: dask worker {address}"
        )
    return client


class Cluster(Backend):
    def __init__(
        self, dask: Any, workers: int, model: str, endpoint: Endpoint, timeout: float | None
    ) -> None:
        self._like_a_workers = backend_for(endpoint, timeout, Reporter())
        self.abilities = self._like_a_workers.abilities
        on_each = self._like_a_workers.capabilities
        self.capabilities = replace(
            on_each, slots=on_each.slots and on_each.slots * workers, hidden_states=False
        )
        self._dask = dask
        url = None if endpoint.provider or endpoint.local else endpoint.url
        self._where = model, url, endpoint.effort, timeout
        self._timeout = timeout
        self._workers: list[str] = []
        self._listed = 0.0
        self._load: Counter[str] = Counter()

    def parameters(self, request: Request) -> frozenset[str]:
        return self._like_a_workers.parameters(request)

    async def answer_many(self, requests: Sequence[Request]) -> list[Outcome | Fault]:
        asked = [request.model_dump() for request in requests]
        wait = self._timeout or max(each.wait(self.capabilities.timeout) for each in requests)
        worker = await self._least_busy()
        self._load[worker] += 1
        try:
            async with asyncio.timeout(wait + _CONNECT_TIMEOUT):
                results = await self._dask.run(_answer, *self._where, asked, workers=[worker])
        except (OSError, KeyError):
            self._listed = 0
            self._workers = [each for each in self._workers if each != worker]
            raise Fault("unreachable", "a worker was lost", maybe_billed=True) from None
        except ImportError:
            raise EndpointError(
                "A worker lacks Armchair. Install the same version on each."
            ) from None
        finally:
            self._load[worker] -= 1
        return [Fault(**each["fault"]) if "fault" in each else each for each in results[worker]]

    async def _least_busy(self) -> str:
        if not self._workers or time.monotonic() - self._listed > _SECONDS_BETWEEN_ROLL_CALLS:
            self._listed = time.monotonic()
            try:
                self._workers = list(await self._dask.nthreads())
            except (OSError, RuntimeError):
                self._workers = []
        if not self._workers:
            raise Fault("unreachable", "the cluster has no workers")
        return min(self._workers, key=self._load.__getitem__)


async def _answer(
    model: str,
    base_url: str | None,
    effort: str | None,
    seconds: float | None,
    asked: list[dict[str, Any]],
) -> list[Outcome]:
    which = model, base_url, effort, seconds
    try:
        if which not in _backends:
            endpoint = resolve(model, base_url and (setting(WORKER_URL) or base_url))
            backend = backend_for(endpoint.reasoning(effort), seconds, Reporter())
            slots = asyncio.Semaphore(backend.capabilities.slots or _UNLIMITED)
            _backends[which] = backend, slots
        backend, slots = _backends[which]
        async with slots:
            await backend.start()
            results = await backend.answer_many([Request(**request) for request in asked])
    except Fault as fault:
        results = [fault] * len(asked)
    except ArmchairError as error:
        results = [Fault("final", f"On a worker: {error}")] * len(asked)
    return [
        {"fault": asdict(each)} if isinstance(each, Fault) else to_jsonable_python(each)
        for each in results
    ]
