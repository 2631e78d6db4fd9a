"""The record of every call to a model, so that no answer is paid for twice."""

import asyncio

from .records import Call, Spend
from .store import Store


class Journal:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._answered: dict[str, str] = dict(store.fields(Call, "key", "id", final=True))
        self._waiting: list[tuple[Call, asyncio.Future[None]]] = []

    def spend(self) -> Spend:
        return self._store.spend()

    def answer(self, key: str) -> Call | None:
        call_id = self._answered.get(key)
        return self._store.get(Call, call_id) if call_id else None

    async def commit(self, call: Call) -> None:
        """Returns once the call is on disk. Calls that end together share one commit."""
        loop = asyncio.get_running_loop()
        if not self._waiting:
            loop.call_soon(self._flush)
        committed = loop.create_future()
        self._waiting.append((call, committed))
        await committed

    def _flush(self) -> None:
        batch, self._waiting = self._waiting, []
        waiters = [waiter for _, waiter in batch if not waiter.cancelled()]
        try:
            self._store.add(*(call for call, _ in batch))
        except Exception as error:
            for waiter in waiters:
                waiter.set_exception(error)
            return
        self._answered.update((call.key, call.id) for call, _ in batch if call.final)
        for waiter in waiters:
            waiter.set_result(None)
