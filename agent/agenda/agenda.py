"""Hands each worker its next hypothesis or step, and knows when the run is over."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Literal

from armchair.memory.records import SUPPORTED, Command, Finding, Hypothesis, Opening, RunInfo
from armchair.memory.store import Store
from armchair.tools.models.budget import Budget

from ..evidence.grading import publish
from ..sweeps.proposals import waiting
from ..sweeps.thirds import unfinished
from .pace import Pace

_QUEUED_CONSIDERED = 12
_SIBLINGS = 0.7  # once one follow-up of a finding is taken, the rest promise less
_MOST_AT_ONCE = 200  # rows that are registered together
_FOLLOW_UPS_IN_A_ROW = 5  # before a run goes on to further explanations

Sweeping = Literal["sweep"]  # the next third of the rows under way, or else the next rows
SWEEP: Sweeping = "sweep"


class Agenda:
    def __init__(
        self, store: Store, budget: Budget, limit: Callable[[], int | None], open_ended: bool
    ) -> None:
        """The `limit` on hypotheses is asked each time, as a person may change it."""
        self._store, self._limit = store, limit
        self.pace = Pace(store, budget)
        self.open_ended = open_ended
        self.taken: set[str] = set()  # hypotheses and openings that a worker has, and SWEEP
        self.changed = asyncio.Event()  # wakes a worker that is idle
        self._being_planned = 0
        self._followed = self._supported()
        self._notes_when_exhausted: int | None = None

    async def next(self) -> Hypothesis | Opening | Sweeping | None:
        """Waits while what another worker is doing may open something."""
        while (task := self._choose()) is None and self.taken:
            self.changed.clear()
            await self.changed.wait()
        if task is None:
            self.changed.set()
        elif not isinstance(task, Opening):
            self.taken.add(task if isinstance(task, str) else task.id)
        return task

    def exhaust(self) -> None:
        """No further explanation could be found, and only a new note may change that."""
        self._notes_when_exhausted = self._store.count(Command, action="note")

    @property
    def room(self) -> int:
        """The hypotheses that may still be added."""
        limit = self._limit()
        own = self._store.count(Hypothesis) - self.pace.inherited + self._being_planned
        return self.open_ended * (
            _MOST_AT_ONCE if limit is None else min(limit - own, _MOST_AT_ONCE)
        )

    @contextmanager
    def planning(self, opening: Opening) -> Iterator[None]:
        """Meanwhile it counts as a hypothesis, so that the workers keep to the limit."""
        self.taken.add(opening.id)
        self._being_planned += 1
        try:
            yield
        finally:
            self._being_planned -= 1
            self.release(opening.id)

    def settle(self, opening: Opening, response: str, *, worked: bool) -> None:
        store = self._store
        with store.transaction():
            store.update(opening, state="taken" if worked else "closed")
            if opening.command_id:
                command = store.get(Command, opening.command_id)
                if command.state == "taken up":  # by another of its steps, which stands
                    response = f"{command.response}, {response}" if worked else command.response
                state = "taken up" if worked or command.state == "taken up" else "failed"
                store.update(command, state=state, response=response)
            elif opening.parent:
                for other in store.all(
                    Opening, parent=opening.parent, state="open", command_id=None
                ):
                    store.update(other, promise=other.promise * _SIBLINGS)

    def release(self, id: str) -> None:
        self.taken.discard(id)
        self.changed.set()

    def finish(self, id: str) -> None:
        self._store.update(self._store.get(Hypothesis, id), state="done")
        self.pace.finish(self._store.get(Finding, id))
        self.release(id)

    def to_follow(self, id: str) -> list[Hypothesis]:
        """This one, and any whose grade rose as the run did the tests that counted against it."""
        supported = self._supported()
        risen = sorted(supported - self._followed - self.taken)
        self._followed |= supported - self.taken | supported & {id}
        return [self._store.get(Hypothesis, id), *self._store.all(Hypothesis, id=risen)]

    def note_progress(self, in_hand: str) -> None:
        if self.open_ended:
            info, limit = self._store.get(RunInfo, "run"), self._limit()
            # Lowering the limit is a way of stopping early, so the largest plan stands.
            planned = max(info.planned, limit or 0)
            share = self.pace.share_done(limit and planned, in_hand)
            self._store.update(info, planned=planned, share_done=share)

    def close(self) -> str:
        """The run ended as planned, so no further tests count against its findings. Says why."""
        info, limit = self._store.get(RunInfo, "run"), self._limit()
        share = limit / info.planned if limit and limit < info.planned else 1.0
        self._store.update(info, share_done=share)
        publish(self._store)
        if not self.open_ended:
            tested = self._store.count(Finding) > self._store.count(Finding, grade="unmeasurable")
            return "The hypothesis was tested." if tested else "Nothing could be tested."
        if self.pace.stalled:
            return "The model's last dozen hypotheses could not be measured."
        if self.room > 0:
            return "No further explanation could be found."
        if limit == 0:
            return "Every explanation that was given has been tried."
        return f"Reached the limit of {limit} explanations."

    def _choose(self) -> Hypothesis | Opening | Sweeping | None:
        """A person's own come first, and what is under way is finished before more is begun."""
        store = self._store
        begun = store.all(Hypothesis, state=["active", "queued"])
        free = [each for each in begun if each.id not in self.taken]
        queued = store.top(Opening, "promise", _QUEUED_CONSIDERED + len(self.taken), state="open")
        queued = [
            opening
            for opening in queued
            if opening.id not in self.taken and not opening.explanation
        ]
        own: list[Hypothesis | Opening] = [each for each in free if not each.sweep_id]
        if own := own + [opening for opening in queued if opening.command_id]:
            return own[0]
        if SWEEP in self.taken:
            return None
        if any(each.id not in self.taken for each in unfinished(store)) or waiting(store):
            return SWEEP
        if free:
            return free[0]
        if self.room <= 0 or self.pace.stalled:
            return None
        exhausted = self._notes_when_exhausted == store.count(Command, action="note")
        latest = store.top(Hypothesis, "seq", max(_FOLLOW_UPS_IN_A_ROW - self._being_planned, 0))
        if queued and (exhausted or any(each.sweep_id for each in latest)):
            return queued[0]
        return None if exhausted or self.taken else SWEEP

    def _supported(self) -> set[str]:
        return {id for (id,) in self._store.fields(Finding, "id", grade=list(SUPPORTED))}
