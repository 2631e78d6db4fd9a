"""A person looks up a finding's sample of cells, one at a time."""

from armchair.agent.evidence.grading import Dossier
from armchair.agent.evidence.labels import PERSON, looked_at
from armchair.agent.settings import Settings
from armchair.memory.records import (
    Cell,
    CheckPlan,
    Conflict,
    Design,
    Entity,
    Grounding,
    InputError,
    Lookup,
    Property,
    Reading,
    Record,
    RunInfo,
    Test,
    Unmeasurable,
    stable_id,
    standing,
)
from armchair.memory.store import Store
from armchair.tools.text.names import tidy

from ..report.account import Account
from ..report.report import Report
from .cells import LONGEST_REASON, CellInFull, by_a_person, cell, history_of, typed_value
from .findings import find_finding
from .operations import reads, writes


class Passage(Record):
    quote: str
    address: str
    credit: str


class Queue(Record):
    finding: Account
    started: bool
    looks: list[int] = []
    settled: int = 0
    entity: Entity | None = None  # the next cell, whose estimate stays hidden
    prop: Property | None = None
    passages: list[Passage] = []  # what sources say about it
    scale: tuple[float, float] | None = None  # of its column's estimates, which may be 0-1 or 0-100
    last: CellInFull | None = None  # the latest that was answered or skipped
    groundings: list[Grounding] = []
    so_far: Grounding | None = None  # provisional: it changes no grade
    problem: str = ""


@reads
def queue(store: Store, finding_id: str) -> Queue:
    from armchair.agent.evidence.checks import Checking

    finding = Report(store).account(find_finding(store, finding_id))
    plan = store.find(CheckPlan, finding.id)
    if plan is None:
        return Queue(finding=finding, started=False)
    checking = Checking(store, finding.id)
    done = store.count(Grounding, hypothesis_id=finding.id, look=plan.looks[-1])
    # After the last look, only a withdrawn answer is still owed: what a source missed is not.
    progress = checking.progress(PERSON)
    progress = progress if not done or checking.progress().waiting else checking.progress()
    looks = {each.look: each for each in Dossier.load(store, finding.id).groundings}
    over = done and not progress.waiting
    queue = Queue(finding=finding, started=True, looks=plan.looks, groundings=[*looks.values()])
    queue = queue.but(settled=progress.settled)
    if progress.waiting:
        entity_id, prop = progress.waiting[0]
        passages = _passages(store, entity_id, prop)
        queue = queue.but(entity=store.get(Entity, entity_id), prop=prop, passages=passages)
        if prop.kind in ("number", "ordinal"):
            numbers = list(map(float, checking.sample.known(prop.id).values()))
            queue = queue.but(scale=(min(numbers), max(numbers)))
    if last := _last_answer(store, finding.id):
        queue = queue.but(last=cell(store, last.entity_id, last.property_id))
    try:
        return (
            queue if over else queue.but(so_far=checking.correct(progress.settled, progress.truth))
        )
    except Unmeasurable as reason:
        return queue.but(problem=str(reason))


@writes
def start_checking(store: Store, finding_id: str) -> None:
    from armchair.agent.evidence.by_hand import take_due_look
    from armchair.agent.evidence.checks import Checking

    finding = find_finding(store, finding_id)
    if finding.simulated:
        raise InputError("Simulated people cannot be looked up. Only real answers can check them.")
    if not store.count(Test, hypothesis_id=finding.id, part="confirmation"):
        raise InputError(f"{finding.id} has no confirmation, so checks cannot change its grade.")
    checking = Checking(store, finding.id)
    complete = checking.sample.complete()
    if not any(map(checking.estimated, complete)):
        raise InputError(f"{finding.id} rests on no estimate.")
    if checking.plan is None:
        settings = Settings.build({}, store.get(RunInfo, "run").settings)
        checking.draw(complete, settings.checks, settings.seed, by_hand=True)
    take_due_look(store, checking)


@writes
def check(
    store: Store,
    finding_id: str,
    entity_id: str,
    property_id: str,
    value: str | None,
    where: str = "",
    replaces: int | None = None,
) -> None:
    """The answer for a cell that the queue has offered. None if it could not be found.

    With `replaces`, the length of the cell's history as it was shown, it takes an answer's place.
    """
    from armchair.agent.evidence.by_hand import take_due_look
    from armchair.agent.evidence.checks import Checking
    from armchair.agent.evidence.revision import revise

    planned = store.count(CheckPlan, id=finding_id)
    with store.transaction():
        earlier = store.find(Lookup, stable_id(entity_id, property_id, PERSON))
        if earlier and replaces is not None:
            withdraw(store, earlier, replaces)
        waiting = Checking(store, finding_id).progress(PERSON).waiting if planned else []
        prop = next((p for id, p in waiting if (id, p.id) == (entity_id, property_id)), None)
        if prop is None:
            raise Conflict("That cell was answered in another tab.")
        who = store.get(Entity, entity_id)
        lookup = looked_at(who.id, prop, found=value is not None)
        store.remove(lookup)
        store.add(lookup)
        if value is not None:
            reading = typed_value(value, prop, "checked", may_be_unknown=False)
            answer = by_a_person(who, prop, history_of(store, who, prop, None), reading)
            store.add(answer := answer.but(address=tidy(where)[:LONGEST_REASON]))
            revise(store, answer, f"{who.label}: {prop.label} was checked")
        take_due_look(store, Checking(store, finding_id))


@writes
def undo_check(store: Store, finding_id: str, entity_id: str, property_id: str, seen: int) -> None:
    """Take back the last answer or skip, if that is still the one that a page showed."""
    last = _last_answer(store, finding_id)
    if last is None or (last.entity_id, last.property_id) != (entity_id, property_id):
        raise Conflict("The checks have moved on in another tab. Look again, then undo.")
    withdraw(store, last, seen)


def _last_answer(store: Store, finding_id: str) -> Lookup | None:
    if (plan := store.find(CheckPlan, finding_id)) is None:
        return None
    columns = store.get(Design, finding_id).measured_ids
    own = {"entity_id": plan.frame[: plan.looks[-1]], "property_id": columns}
    return next(iter(store.top(Lookup, "seq", 1, source=PERSON, **own)), None)


def withdraw(store: Store, lookup: Lookup, seen: int) -> None:
    """The queue then offers the cell again."""
    from armchair.agent.evidence.revision import revise

    who, prop = store.get(Entity, lookup.entity_id), store.get(Property, lookup.property_id)
    history_of(store, who, prop, seen)
    with store.transaction():
        store.remove(lookup)
        while True:  # the check, and any correction that mended it
            history = history_of(store, who, prop, None)
            answer = standing(history)[who.id]
            if not lookup.found or answer.origin != "person":
                break
            undoing = by_a_person(who, prop, history, Reading(state="unknown"))
            store.add(undoing := undoing.but(undoes=answer.id))
            revise(store, undoing, f"{who.label}: the check of {prop.label} was withdrawn")
            if answer.state == "checked":
                break


def _passages(store: Store, entity_id: str, prop: Property) -> list[Passage]:
    own = {"entity_id": entity_id, "property_id": prop.id}
    sources: list[Cell | Lookup] = [*store.all(Lookup, **own), *store.all(Cell, **own)]
    found = {s.quote: Passage(quote=s.quote, address=s.address, credit=s.credit) for s in sources}
    return [passage for quote, passage in found.items() if quote]
