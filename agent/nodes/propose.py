"""Take the next queued hypothesis, or pursue steps until one yields a hypothesis."""

from armchair.memory.records import Opening, Unmeasurable

from ..agenda.agenda import Agenda
from ..faults import as_unmeasurable
from ..search.pursuit import Pursuit
from ..state import IDLE, State
from ..workbench import Workbench


async def propose(state: State, bench: Workbench, agenda: Agenda, pursuit: Pursuit) -> State:
    while task := await agenda.next():
        if isinstance(task, Opening):
            await _take(task, agenda, pursuit)
            continue
        bench.store.update(task, state="active")
        follows = f" (follows {task.parent}: {task.relation})" if task.parent else ""
        bench.reporter.note(f"Testing {task.id}: {task.claim}{follows}")
        return {"hypothesis_id": task.id, "part": None}
    return IDLE


async def _take(opening: Opening, agenda: Agenda, pursuit: Pursuit) -> None:
    with agenda.planning(opening):
        try:
            with as_unmeasurable():
                response, worked = await pursuit.pursue(opening), True
        except Unmeasurable as reason:
            response, worked = str(reason), False
    agenda.settle(opening, response, worked=worked)
