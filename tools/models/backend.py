"""What stands behind the gateway: anything that answers requests, and says what it can do."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from .abilities import Abilities
from .faults import Fault
from .request import Request

Outcome = dict[str, Any]  # the fields of a Call that a reply fills in


@dataclass(frozen=True)
class Capabilities:
    """Of the engine or protocol, and known without loading a model."""

    batch_size: int = 1  # the most requests in one `answer_many`
    slots: int | None = None  # batches at once; None leaves it to the gateway to find out
    timeout: float = 120.0  # seconds for one batch, unless the user says otherwise
    remote: bool = False  # each call takes a connection
    probabilities: bool = False  # of tokens, whenever they are asked for
    hidden_states: bool = False
    begun_replies: bool = False  # it takes a request's `prefill`, `grammar` and `stop`
    keeps_prefix: bool = False  # it is fastest on one column at a time, whose question it keeps
    packs: bool = False  # many requests at once take little longer than one


class Backend:
    """Override `answer`, or `answer_many` to take batches. Retries are the gateway's job."""

    capabilities = Capabilities()
    abilities = Abilities()

    def parameters(self, request: Request) -> frozenset[str]:
        """What it would send that may be refused. The gateway tries each on one request first."""
        return frozenset()

    async def start(self) -> None:
        """Before every batch, so that a model is loaded only when it is first needed."""

    async def close(self) -> None:
        pass

    async def answer(self, request: Request) -> Outcome:
        """Raises Fault."""
        raise NotImplementedError

    async def answer_many(self, requests: Sequence[Request]) -> Sequence[Outcome | Fault]:
        """One result for each, in order. A Fault that is raised stands for them all."""
        if len(requests) == 1:
            return [await self._answer_or_fault(requests[0])]
        return await asyncio.gather(*map(self._answer_or_fault, requests))

    async def hidden_states(self, requests: Sequence[Request]) -> np.ndarray:
        """A row for each: the model's state as its reply begins, or NaN. None is journalled."""
        raise NotImplementedError

    async def _answer_or_fault(self, request: Request) -> Outcome | Fault:
        try:
            return await self.answer(request)
        except Fault as fault:
            return fault
