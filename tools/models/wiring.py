"""Which backend serves an endpoint."""

from collections.abc import Callable

from ..progress import Reporter
from .backend import Backend
from .client import Client
from .embedded.backend import Embedded
from .embedded.catalog import Checkpoint
from .embedded.llama import LlamaCpp
from .endpoints import Endpoint

Connect = Callable[[Endpoint, float | None, Reporter], Backend]  # with the user's timeout, if any


def backend_for(endpoint: Endpoint, timeout: float | None, reporter: Reporter) -> Backend:
    if isinstance(endpoint.local, Checkpoint) and not endpoint.local.is_gguf:
        return Embedded(endpoint.local, reporter)
    if endpoint.local is not None:
        return LlamaCpp(endpoint, timeout, reporter)
    return Client(endpoint, timeout)
