"""Take the next hypothesis or step of a sweep, pursuing follow-ups until there is one."""

from armchair.memory.records import Opening, Unmeasurable
from armchair.memory.store import Store
from armchair.tools.models.budget import Budget
from armchair.tools.progress import Reporter

from ..agenda.agenda import Agenda
from ..faults import as_unmeasurable
from ..search.pursuit import Pursuit
from ..state import IDLE, State


async def propose(
    state: State, store: Store, budget: Budget, reporter: Reporter, agenda: Agenda, pursuit: Pursuit
) -> State:
    while task := await agenda.next():
        if isinstance(task, str):
            return {**IDLE, "sweeping": True}
        if isinstance(task, Opening):
            await _take(budget, task, agenda, pursuit)
            continue
        store.update(task, state="active")
        follows = f" (follows {task.parent}: {task.relation})" if task.parent else ""
        if not task.sweep_id:
            reporter.note(f"Testing {task.id}: {task.claim}{follows}")
        return {**IDLE, "hypothesis_id": task.id}
    return IDLE


async def _take(budget: Budget, opening: Opening, agenda: Agenda, pursuit: Pursuit) -> None:
    with agenda.planning(opening):
        try:
            await budget.proceed()
            with as_unmeasurable():
                response, worked = await pursuit.pursue(opening), True
        except Unmeasurable as reason:
            response, worked = str(reason), False
    agenda.settle(opening, response, worked=worked)
