"""Concurrency over many items."""

import asyncio
from collections.abc import Awaitable, Callable, Hashable, Sequence
from typing import Generic, TypeVar
from weakref import WeakValueDictionary

from cachetools import LRUCache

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


class Once(Generic[T]):
    """Makes each key's result once, however many tasks want it. A failure is not kept."""

    def __init__(self, most_kept: int = 100_000, size: Callable[[T], int] | None = None) -> None:
        self._results: LRUCache[Hashable, T] = LRUCache(most_kept, size)
        self._turns: WeakValueDictionary[Hashable, asyncio.Lock] = WeakValueDictionary()

    async def get(self, key: Hashable, make: Callable[[], Awaitable[T]]) -> T:
        if key in self._results:
            return self._results[key]
        async with self._turns.setdefault(key, asyncio.Lock()):
            if key not in self._results:
                self._results[key] = await make()
            return self._results[key]
