"""A person labels a random sample of the texts: on the page, or in a sheet that is handed over."""

from collections import defaultdict

from armchair.agent.evidence.labels import (
    PERSON,
    Labelling,
    codes_of,
    left_blank,
    looked_at,
    new_labels,
)
from armchair.agent.plan_rules import find_column
from armchair.agent.settings import LABELS
from armchair.memory.records import (
    CheckPlan,
    Conflict,
    Entity,
    Finding,
    InputError,
    Lookup,
    Population,
    Property,
    Reading,
    Record,
    Text,
)
from armchair.memory.store import Store
from armchair.tools.text.matching import letters

from ..report import codes as reports
from ..report.account import Account
from ..report.codes import Code
from ..report.excerpts import Excerpt, excerpts, having
from ..report.report import Report
from .cells import CellInFull, cell, typed_value
from .checking import withdraw
from .operations import reads, writes

OPENING = 60  # letters of a text, by which its row in a sheet is known again
_DISAGREEMENTS_SHOWN = 50


class LabelQueue(Record):
    code: Code
    done: int
    goal: int  # the next count at which a grade may change, or else a round one
    grade_may_change: bool
    text: Text | None  # the next, with neither its outcome nor the model's answer
    last: CellInFull | None
    findings: list[Account]
    disagreeing: list[Excerpt]


class Handout(Record):
    column: str  # of the texts
    codes: list[Property]
    texts: list[tuple[str, str]]  # each after its name


@reads
def codes(store: Store) -> list[Code]:
    return reports.codes(store)


@reads
def codes_to_label(store: Store) -> list[Property]:
    if not (props := codes_of(store)):
        raise InputError(
            "This run has nothing to label. That needs --text, and a question that a model read."
        )
    return props


@reads
def texts_having(store: Store, property_ids: list[str]) -> dict[str, list[Excerpt]]:
    return {prop.id: having(store, prop) for prop in store.all(Property, id=property_ids)}


@reads
def texts_of(store: Store, property_id: str, entity_ids: list[str]) -> list[Excerpt]:
    return excerpts(store, store.get(Property, property_id), entity_ids)


@reads
def label_queue(store: Store, property_id: str) -> LabelQueue:
    from armchair.agent.evidence.by_hand import findings_of

    labelling = _labelling(store, property_id)
    code, done = reports.code_of(store, labelling), labelling.reach
    ids = findings_of(store, property_id)
    places = {id: place for place, id in enumerate(labelling.order, 1)}
    looks = [
        places.get(plan.frame[look - 1], 0)
        for plan in store.all(CheckPlan, id=ids)
        for look in plan.looks
    ]
    goal = min((each for each in looks if each > done), default=done - done % LABELS + LABELS)
    last, wrong = _last(store, property_id), [each.entity_id for each in code.disagreements]
    return LabelQueue(
        code=code,
        done=done,
        goal=min(goal, code.texts),
        grade_may_change=goal in looks or not done,
        text=store.get(Text, labelling.waiting[0]) if labelling.waiting else None,
        last=cell(store, last.entity_id, property_id) if last else None,
        findings=Report(store).accounts(store.all(Finding, id=ids)),
        disagreeing=excerpts(store, code.prop, wrong[::-1][:_DISAGREEMENTS_SHOWN]),
    )


@writes
def label(store: Store, property_id: str, entity_id: str, value: str | None) -> None:
    """Of the text that the queue has offered. None if the person cannot tell."""
    labelling = _labelling(store, property_id)
    if labelling.waiting[:1] != [entity_id]:
        raise Conflict("That text was labelled in another tab.")
    prop = labelling.prop
    given = None if value is None else typed_value(value, prop, "checked", may_be_unknown=False)
    _save(store, labelling, {entity_id: given}, at_once=False)


@writes
def undo_label(store: Store, property_id: str, entity_id: str, seen: int) -> None:
    last = _last(store, property_id)
    if last is None or last.entity_id != entity_id:
        raise Conflict("The labels have moved on in another tab. Look again, then undo.")
    withdraw(store, last, seen)


@reads
def handout(store: Store, size: int, names: list[str]) -> Handout:
    """The next `size` texts of each code's sample. The codes share them, as far as they can."""
    props = codes_to_label(store)
    if unknown := [name for name in names if not find_column(props, name)]:
        raise InputError(
            f"There is no code {unknown[0]!r}. This run has: {', '.join(p.name for p in props)}."
        )
    props = [prop for prop in props if not names or any(find_column([prop], n) for n in names)]
    wanted = {id: None for p in props for id in Labelling.load(store, p).waiting[:size]}
    entities, texts = store.each(Entity, list(wanted)), store.each(Text, list(wanted))
    return Handout(
        column=store.get(Population, props[0].population_id).text_column,
        codes=props,
        texts=[(entity.name, each.text) for entity, each in zip(entities, texts, strict=True)],
    )


@writes
def take_labels(
    store: Store,
    rows: list[tuple[str, str]],
    given: dict[str, list[tuple[int, float | str | None]]],
) -> None:
    """`rows` are a sheet's names and openings, and `given` each code's answers by row."""
    ids = _known_again(store, rows)
    with store.transaction():
        for prop in (each for each in codes_to_label(store) if each.id in given):
            labelling = Labelling.load(store, prop)
            field = "label" if prop.kind == "category" else "value"
            own = {
                ids[row]: None if answer is None else Reading(state="checked", **{field: answer})
                for row, answer in given[prop.id]
            }
            blank = left_blank(labelling.waiting, own)
            _save(store, labelling, own | dict.fromkeys(blank), at_once=True)


def _save(
    store: Store, labelling: Labelling, given: dict[str, Reading | None], *, at_once: bool
) -> None:
    from armchair.agent.evidence.by_hand import findings_of, look_at_labels
    from armchair.agent.evidence.revision import revise

    prop, seen = labelling.prop, labelling.labels.keys() | labelling.passed_over
    answers = {id: reading for id, reading in given.items() if reading}
    cells = new_labels(prop, answers, "person", labelling.history)
    with store.transaction():
        store.add(*cells)
        store.put(*(looked_at(each.entity_id, prop, found=True) for each in cells))
        store.add(*(looked_at(id, prop, found=False) for id in given.keys() - answers - seen))
        for each in (each for each in cells if each.entity_id in seen):
            revise(store, each, f"{labelling.names[each.entity_id]}: {prop.label} was labelled")
        now = Labelling.load(store, prop)
        for id in findings_of(store, prop.id):
            look_at_labels(store, id, now, at_once=at_once)


def _known_again(store: Store, rows: list[tuple[str, str]]) -> list[str]:
    """By name or, as a spreadsheet may rewrite an id such as 007, by the text."""
    by_name, by_opening = dict[str, str](), defaultdict(list)
    openings = {
        id: letters(start)[:OPENING]
        for id, start in store.rows("SELECT id, left(text, ?) FROM texts", 10 * OPENING)
    }
    for id, name in store.fields(Entity, "id", "name"):
        by_name[name] = id
        by_opening[openings.get(id)].append(id)
    found: dict[str, str] = {}
    for name, opening in rows:
        id = by_name.get(name, "")
        if opening and opening != openings.get(id):
            id = by_opening[opening][0] if len(by_opening[opening]) == 1 else ""
        if not id:
            raise InputError(
                f"{name or opening!r} is no text of this run. Is it another run's sheet?"
            )
        if id in found:
            raise InputError(f"The sheet has two rows for {name or opening!r}. Keep one.")
        found[id] = name
    return list(found)


def _labelling(store: Store, property_id: str) -> Labelling:
    for prop in (each for each in codes_to_label(store) if each.id == property_id):
        return Labelling.load(store, prop)
    raise InputError("There is no such code in this run.")


def _last(store: Store, property_id: str) -> Lookup | None:
    return next(iter(store.top(Lookup, "seq", 1, property_id=property_id, source=PERSON)), None)
