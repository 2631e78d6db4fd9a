"""What both engines need of the machine."""

import asyncio
import os
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

import psutil

T = TypeVar("T")


def cores() -> int:
    """Threads wait for each other by spinning, so more threads than cores is much slower."""
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(psutil.cpu_count(logical=False) or 1, allowed or 1)


async def in_background(load: Callable[[], T]) -> T:
    """On a daemon thread, so that `status` is answered meanwhile and Ctrl-C need not wait."""
    loaded: Future[T] = Future()
    loaded.set_running_or_notify_cancel()

    def start() -> None:
        try:
            loaded.set_result(load())
        except Exception as error:
            loaded.set_exception(error)

    threading.Thread(target=start, daemon=True).start()
    return await asyncio.wrap_future(loaded)
