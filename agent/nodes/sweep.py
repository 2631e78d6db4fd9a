"""Fill and look at the next third of the rows under way, or else choose the next rows."""

from armchair.memory.store import Store

from ..agenda.agenda import SWEEP, Agenda
from ..agenda.portraits import open_portraits
from ..state import IDLE, State
from ..sweeps.sweeper import Sweeper
from ..sweeps.thirds import unfinished


async def sweep(state: State, store: Store, agenda: Agenda, sweeper: Sweeper) -> State:
    try:
        if rows := unfinished(store):
            await sweeper.advance(rows)
        elif queued := await sweeper.plan(agenda.room):
            agenda.note_progress(queued[0].id)
        else:
            agenda.exhaust()
        if not unfinished(store):
            open_portraits(store, sweeper.ledger)
    finally:
        agenda.release(SWEEP)
    return IDLE
