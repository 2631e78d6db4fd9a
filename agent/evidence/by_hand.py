"""Correct a finding once a person's checks, or their labels of texts, reach a planned count."""

from contextlib import suppress

from armchair.memory.records import CheckPlan, Design, RunInfo, Test, Unmeasurable
from armchair.memory.store import Store
from armchair.tools.stats.debias import FEWEST_CHECKED

from ..settings import LABELS
from .checks import Checking, thirds_of
from .grading import publish
from .labels import PERSON, Labelling
from .sizes import MOST_COMPARED
from .sizing import correct_size


def take_due_look(store: Store, checking: Checking) -> None:
    progress, id = checking.progress(PERSON), checking.design.id
    if count := checking.due_look(progress):
        with suppress(Unmeasurable):  # the queue shows why
            store.add(checking.correct(count, progress.truth))
            correct_size(store, id)
            publish(store, id)


def findings_of(store: Store, property_id: str) -> list[str]:
    """Those that a code's labels can check."""
    ids = [design.id for design in store.all(Design) if property_id in design.measured_ids]
    tested = store.fields(
        Test, "hypothesis_id", hypothesis_id=ids, part="confirmation", stopped=False
    )
    return list(dict.fromkeys(id for (id,) in tested))


def look_at_labels(store: Store, id: str, labelling: Labelling, *, at_once: bool) -> None:
    """Labels that came `at_once`, in a column or a sheet, set the size of the first look."""
    if not labelling.reach:
        return
    checking = Checking(store, id)
    if checking.plan is None:
        whole = at_once and labelling.reach >= FEWEST_CHECKED
        checking.plan = _plan(store, checking, labelling, labelling.reach if whole else LABELS)
        if not checking.plan.looks:
            return
        store.add(checking.plan)
    take_due_look(store, checking)


def _plan(store: Store, checking: Checking, labelling: Labelling, first: int) -> CheckPlan:
    """Every text has the same chance, so one sample serves all the codes and their agreement."""
    complete, order = set(checking.sample.complete()), labelling.order
    limit = store.get(RunInfo, "run").settings.get("check_limit")
    marks = thirds_of(limit) if limit else [first, first + LABELS, first + 2 * LABELS]
    # A text that has no outcome is labelled like any other, and is in no test.
    looks = {min(len(complete.intersection(order[:mark])), MOST_COMPARED) for mark in marks}
    frame = [id for id in order if id in complete]
    return CheckPlan(
        id=checking.design.id,
        frame=frame,
        weights=[1 / len(frame) for _ in frame],
        draws=list(range(len(frame))),
        looks=sorted(look for look in looks if look >= FEWEST_CHECKED),
    )
