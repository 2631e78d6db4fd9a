"""The limits of this machine, and of ours, on what a connection may take."""

import ipaddress
import sys
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

from .faults import Fault

_LARGEST_BODY = 4_000_000  # bytes, with the probabilities of each token
_FILES_WANTED = 4096
_OTHER_FILES = 96  # the store, the libraries, searches and the review page
_GATEWAYS = 2  # for cells and for plans


def connections_allowed() -> int:
    """For one gateway. Each is an open file, of which macOS allows 256 unless asked for more."""
    if sys.platform == "win32":
        return _FILES_WANTED
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = _FILES_WANTED if hard == resource.RLIM_INFINITY else min(_FILES_WANTED, hard)
    if soft == resource.RLIM_INFINITY:
        return _FILES_WANTED
    if soft < wanted:
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
            soft = wanted
    return max((soft - _OTHER_FILES) // _GATEWAYS, 1)


def is_on_this_machine(url: str) -> bool:
    """A proxy cannot reach such an address, and must not see what is sent to it."""
    host = (urlsplit(url).hostname or "").rstrip(".")
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host.rpartition(".")[2] == "localhost"
    return address.is_loopback or address.is_unspecified


async def read_within_limit(response: Any) -> None:
    """An httpx hook, which gives up on a body as soon as it is too large. Raises Fault."""
    body = bytearray()
    async for chunk in response.aiter_bytes():
        body += chunk
        if len(body) > _LARGEST_BODY:
            raise too_long(f"{_LARGEST_BODY / 1e6:g} MB")
    response._content = bytes(body)  # where httpx itself keeps a body that has been read


def too_long(limit: str) -> Fault:
    return Fault("rejected", f"the reply was over the limit of {limit}", maybe_billed=True)
