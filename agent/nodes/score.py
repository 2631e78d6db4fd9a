"""Try the obvious rivals of a result that holds, and store the parts of its rank."""

from armchair.memory.records import Finding, Hypothesis, Test
from armchair.memory.store import Store
from armchair.tools.cells.asker import Asker
from armchair.tools.stats.discovery import FALSE_DISCOVERY_RATE
from armchair.tools.text.meaning import Meaning

from ..agenda.agenda import Agenda
from ..evidence.grading import publish
from ..search.closer_look import CloserLook
from ..search.interest import interest, prior_belief
from ..state import OnFinding, State


async def score(
    state: State,
    store: Store,
    asker: Asker,
    meaning: Meaning,
    agenda: Agenda,
    look: CloserLook,
    on_finding: OnFinding,
) -> State:
    hypothesis = store.get(Hypothesis, state["hypothesis_id"])
    for last in store.top(Test, "seq", 1, hypothesis_id=hypothesis.id):
        # Of a sweep's many rows, only one that may hold can surprise. The user's need no model.
        may_surprise = last.result.p < FALSE_DISCOVERY_RATE and hypothesis.origin != "given"
        if (
            agenda.open_ended
            and hypothesis.prior is None
            and (may_surprise or not hypothesis.sweep_id)
        ):
            store.update(
                hypothesis, prior=await prior_belief(store, asker, hypothesis, last.result)
            )
        store.add(interest(store, meaning, look.ledger, hypothesis.id, last.result.effect))
    agenda.note_progress(hypothesis.id)
    await look.at_finding(*publish(store, hypothesis.id))
    on_finding(store.get(Finding, hypothesis.id))
    return state
