"""Wikimedia's rates, kept by all of a user's runs together through a file and its lock."""

import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from pathlib import Path

import platformdirs
from filelock import FileLock, Timeout
from pydantic import TypeAdapter, ValidationError

from ..models.budget import Budget
from ..models.faults import Fault

MINUTE = 60.0
A_MINUTE, A_MINUTE_UNNAMED = 200, 10  # evenly spaced, 200 a minute is also under five a second
_LONGEST_WAIT = 300.0
_BETWEEN_TRIES = 0.05  # seconds, at a lock that another run holds


@dataclass
class Turns:
    ended: float = 0.0  # when the last request did
    unnamed: list[float] = field(default_factory=list)  # the same, for those with no contact
    refused_until: dict[str, float] = field(default_factory=dict)  # by address

    def wait(self, address: str, named: bool) -> float:
        moments = [self.ended + MINUTE / A_MINUTE, self.refused_until.get(address, 0)]
        if not named and len(self.unnamed) >= A_MINUTE_UNNAMED:
            moments.append(self.unnamed[-A_MINUTE_UNNAMED] + MINUTE)
        return max(moments) - time.time()

    def count(self, named: bool) -> None:
        self.ended = time.time()
        if not named:
            self.unnamed = [*self.unnamed, self.ended][-A_MINUTE_UNNAMED:]


_STORED = TypeAdapter(Turns)


@asynccontextmanager
async def turn(address: str, named: bool, budget: Budget) -> AsyncIterator[None]:
    """Held for one request. The lock is free during a wait, so a paused run holds up no other."""
    path = platformdirs.user_data_path("armchair", ensure_exists=True) / "wikimedia.json"
    lock, held_up = FileLock(path.with_suffix(".lock"), blocking=False), 0.0
    while True:
        try:
            lock.acquire()
        except Timeout:
            wait, held_up = _BETWEEN_TRIES, held_up + _BETWEEN_TRIES
        else:
            turns, held_up = _read(path), 0.0
            if (wait := turns.wait(address, named)) <= 0:
                break
            lock.release()
        if held_up > _LONGEST_WAIT:
            raise Fault("final", "another run, which may be suspended, does not end its request")
        if wait > _LONGEST_WAIT:
            raise Fault("limited", f"it asks for a wait of {wait:.0f} seconds", wait)
        await budget.rest(wait)
        await budget.proceed()
    try:
        yield
    except Fault as fault:
        if fault.kind == "limited":  # the other requests must wait too, or a ban follows
            turns.refused_until[address] = time.time() + (fault.retry_after or 0)
        raise
    finally:
        turns.refused_until = {a: t for a, t in turns.refused_until.items() if t > time.time()}
        turns.count(named)
        try:
            path.write_bytes(_STORED.dump_json(turns))
        finally:
            lock.release()


def _read(path: Path) -> Turns:
    try:
        turns = _STORED.validate_json(path.read_bytes())
    except (FileNotFoundError, ValidationError):
        return Turns()
    return turns if turns.ended <= time.time() else Turns()  # or the clock was set back
