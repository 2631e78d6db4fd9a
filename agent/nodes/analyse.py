"""Explore; if that is promising, register; then confirm, and check for artefacts."""

from armchair.memory.records import Design, Hypothesis, Registration, Size
from armchair.memory.store import Store

from ..evidence.grading import is_worth_checking, publish
from ..evidence.sizing import size_up
from ..evidence.testing import latest_test, run_test
from ..faults import recording_faults
from ..registering import Registrar
from ..scrutiny.artefacts import ArtefactCheck
from ..state import OnFinding, State


async def analyse(
    state: State,
    store: Store,
    registrar: Registrar,
    artefacts: ArtefactCheck,
    on_finding: OnFinding,
) -> State:
    id, part = state["hypothesis_id"], state["part"] or "exploration"
    design = store.get(Design, id)
    test = latest_test(store, id, part) or run_test(store, design, part)
    if part == "exploration" and not store.count(Registration, id=id):
        await registrar.register(design, test)
    store.add(test)
    if (sweep_id := store.get(Hypothesis, id).sweep_id) and not store.count(Size, id=id):
        with recording_faults(store):  # a later stage of a claim, or after a kill
            size_up(store, sweep_id)
    if part == "confirmation" and is_worth_checking(store, test):
        await artefacts.check(id)
    if part == "confirmation" or not store.count(Registration, id=id):
        return {**state, "part": None}
    (finding,) = publish(store, id)
    if finding.grade == "lead":  # a person's own is confirmed whatever exploration shows
        on_finding(finding)
    return {**state, "part": "confirmation"}
