"""Look closer at a result with what is paid for, tell its parent, and open the steps it raises."""

from contextlib import suppress

from armchair.memory.records import SUPPORTED, Finding, Hypothesis, Score, Unmeasurable, Variable
from armchair.memory.store import Store

from ..agenda.agenda import Agenda
from ..evidence.challenges import Challenger
from ..evidence.grading import publish
from ..evidence.testing import latest_test
from ..faults import recording_faults
from ..search.closer_look import CloserLook
from ..search.follow_ups import is_dropped, openings_from
from ..state import IDLE, State


async def follow_up(state: State, store: Store, agenda: Agenda, look: CloserLook) -> State:
    id = state["hypothesis_id"]
    if agenda.open_ended:
        for each in agenda.to_follow(id):
            if not is_dropped(store, each.id):
                with recording_faults(store, each.id):
                    await _follow(store, look, each)
        with recording_faults(store, id):
            await look.with_new_columns(store.get(Hypothesis, id).population_id, agenda.taken)
    if store.get(Hypothesis, id).failure:
        publish(store, id)
    agenda.finish(id)
    return IDLE


async def _follow(store: Store, look: CloserLook, hypothesis: Hypothesis) -> None:
    finding = store.get(Finding, hypothesis.id)
    await look.at_finding(finding)
    if hypothesis.parent:
        with suppress(Unmeasurable):
            await _tell_the_parent(store, look, hypothesis, finding)
    store.add(*openings_from(store, store.get(Finding, hypothesis.id)))


async def _tell_the_parent(
    store: Store, look: CloserLook, child: Hypothesis, finding: Finding
) -> None:
    parent_id = child.parent or ""
    if child.origin == "reversal":  # the child now speaks for the pair
        store.update(store.get(Score, parent_id), restates=True, resembles=child.id)
        publish(store, parent_id)
    if finding.grade == "unmeasurable" or not latest_test(store, parent_id, "confirmation"):
        return
    if child.origin == "elsewhere":
        verdict = "Not found" if finding.ruled_out else "Undecided"
        verdict = "Also held" if finding.grade in SUPPORTED else verdict
        text = f"{verdict} among {finding.population} ({child.id})."
        store.add(Challenger(store, parent_id).record("elsewhere", None, text, [child.id]))
        publish(store, parent_id)
    elif child.origin in ("confounder", "mechanism", "exceptions"):
        mechanism = child.origin == "mechanism"
        new = store.get(Variable, child.variable_ids[mechanism])
        await look.annotate(parent_id, new, mechanism=mechanism)
