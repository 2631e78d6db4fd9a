"""The record of every call to a model, so that no answer is paid for twice."""

import asyncio
import secrets
import struct
import time
from pathlib import Path
from typing import BinaryIO

from .records import Call, Spend
from .store import Store

_IN_FLIGHT = struct.Struct("<qd")  # calls, and the most that they can cost
_SECONDS_PER_WRITE = 10  # times as long as the last write took, so writing takes a tenth at most
_LONGEST_GAP = 0.05


class Journal:
    def __init__(self, store: Store, in_flight: Path | None = None) -> None:
        self._store = store
        self._waiting: list[tuple[Call, asyncio.Future[None]]] = []
        self._next_write = 0.0
        self._in_flight: BinaryIO | None = None
        # Only a part of each key, since a million whole ones would take 200 MB.
        self._answered = {_short(key) for (key,) in store.fields(Call, "key", final=True)}
        if in_flight:
            self._charge_for_lost_calls(in_flight)
            self._in_flight = in_flight.open("wb", buffering=0)

    def close(self) -> None:
        if self._waiting:
            self._flush()
        if self._in_flight:
            self._in_flight.close()
            path = Path(self._in_flight.name)
            self._charge_for_lost_calls(path)
            path.unlink()

    def spend(self) -> Spend:
        return self._store.spend()

    def answer(self, key: str) -> Call | None:
        if _short(key) not in self._answered:
            return None
        return next(iter(self._store.all(Call, key=key, final=True)), None)

    def note_in_flight(self, calls: int, most: float) -> None:
        """Before a call is sent. After a kill, the next start charges for these in full."""
        if self._in_flight:
            self._in_flight.seek(0)
            self._in_flight.write(_IN_FLIGHT.pack(calls, most))

    async def commit(self, call: Call) -> None:
        """Returns once the call is on disk. Calls that end close together share one commit."""
        if self._store.path is None:
            return self._write([call])
        loop = asyncio.get_running_loop()
        if not self._waiting:
            loop.call_later(max(self._next_write - time.monotonic(), 0), self._flush)
        committed = loop.create_future()
        self._waiting.append((call, committed))
        await committed

    def _flush(self) -> None:
        batch, self._waiting, started = self._waiting, [], time.monotonic()
        if not batch:
            return
        waiters = [waiter for _, waiter in batch if not waiter.cancelled()]
        try:
            self._write([call for call, _ in batch])
        except Exception as error:
            for waiter in waiters:
                waiter.set_exception(error)
            return
        for waiter in waiters:
            waiter.set_result(None)
        # Waiting for company only pays when calls come thick and fast.
        gap = (time.monotonic() - started) * min(len(batch) - 1, _SECONDS_PER_WRITE)
        self._next_write = time.monotonic() + min(gap, _LONGEST_GAP)

    def _write(self, calls: list[Call]) -> None:
        self._store.add(*calls)
        self._answered.update(_short(call.key) for call in calls if call.final)

    def _charge_for_lost_calls(self, path: Path) -> None:
        held = path.read_bytes() if path.exists() else b""
        calls, most = _IN_FLIGHT.unpack(held) if len(held) == _IN_FLIGHT.size else (0, 0)
        error = "It was in flight when the run was cut off, so it is charged in full."
        lost = {
            "key": "0",
            "model": "",
            "purpose": "lost",
            "request": {},
            "error": error,
            "final": False,
        }
        if calls:
            self._store.add(
                *(Call(id=secrets.token_hex(10), cost=most / calls, **lost) for _ in range(calls))
            )


def _short(key: str) -> int:
    return int(key[:15], 16)
