"""Fill and look at the next third of the rows under way, or else choose the next rows."""

from armchair.memory.store import Store

from ..agenda.agenda import SWEEP, Agenda
from ..agenda.portraits import open_portraits
from ..state import IDLE, State
from ..sweeps.proposals import waiting
from ..sweeps.sweeper import Sweeper
from ..sweeps.thirds import unfinished


async def sweep(state: State, store: Store, agenda: Agenda, sweeper: Sweeper) -> State:
    try:
        if rows := unfinished(store):
            await sweeper.advance(rows)
        elif written := waiting(store):
            for row in (await sweeper.take_up(written, agenda.settle))[:1]:
                agenda.note_progress(row.id)
            if agenda.room > 0 and written[0].seen is None:  # to be filled with the plan's
                await _plan(agenda, sweeper)
        else:
            await _plan(agenda, sweeper)
        if not unfinished(store):
            open_portraits(store, sweeper.ledger)
    finally:
        agenda.release(SWEEP)
    return IDLE


async def _plan(agenda: Agenda, sweeper: Sweeper) -> None:
    if queued := await sweeper.plan(agenda.room):
        agenda.note_progress(queued[0].id)
    else:
        agenda.exhaust()
