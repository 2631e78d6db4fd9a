"""Concurrency over many items."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from typing import TypeVar

T = TypeVar("T")
U = TypeVar("U")


async def map_limited(work: Callable[[T], Awaitable[U]], items: Sequence[T], width: int) -> list[U]:
    """Results in order, `width` at a time.

    After a failure nothing new starts, but work under way finishes, since it is already paid for.
    """
    results: dict[int, U] = {}
    failures: list[Exception] = []
    pending = enumerate(items)

    async def worker() -> None:
        for index, item in pending:
            try:
                results[index] = await work(item)
            except Exception as error:
                failures.append(error)
            if failures:
                return

    async with asyncio.TaskGroup() as group:
        for _ in range(min(width, len(items))):
            group.create_task(worker())
    if failures:
        raise failures[0]
    return [results[index] for index in range(len(items))]
