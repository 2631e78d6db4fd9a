"""Tables and cells, to read and to correct. Cells are only ever added, never overwritten."""

from typing import Any

from armchair.memory.records import (
    ECHO,
    Call,
    Cell,
    Challenge,
    Conflict,
    Design,
    Entity,
    Finding,
    InputError,
    Lesson,
    Lookup,
    Node,
    Population,
    Property,
    Reading,
    Record,
    Test,
    Text,
    stable_id,
    standing,
)
from armchair.memory.store import Store
from armchair.tools.cells.parsing import parse_value
from armchair.tools.text.names import tidy

from ..report.account import Account
from ..report.notes import lesson_sentence
from ..report.report import Report
from ..report.terms import effect_text
from .operations import reads, writes

ROWS, COLUMNS = 50, 12
LONGEST_REASON = 1000


class CellInFull(Record):
    entity: Entity
    prop: Property
    history: list[Cell]  # oldest first
    current: Cell | None
    correction: Cell | None  # the one that `undo` would take back
    stated: list[Lookup]  # the sentences of its own document that state a read value
    calls: dict[str, Call]
    simulated: bool
    text: str  # of its row, if that has one
    lessons: dict[str, str]  # what each that taught it did


class Grid(Record):
    populations: list[Population]
    population: Population | None
    entities: list[Entity]
    props: list[Property]
    cells: dict[str, dict[str, Cell]]  # by property, then by entity
    size: tuple[int, int]


class Change(Record):
    """What a correction did to one finding."""

    before: Account
    after: Account

    @property
    def sentence(self) -> str:
        states = (
            f"{f.grade.replace('_', ' ')}, {effect_text(f.effect or 0, f.kind)}"
            for f in (self.before, self.after)
        )
        return f"{self.after.id}: {' became '.join(states)}."


def studied(store: Store) -> list[tuple[Population, list[Property]]]:
    """The columns that were made or tested. The rest of a user's sheet is theirs alone."""
    tested = store.all(Design, id=[id for (id,) in store.fields(Test, "hypothesis_id")])
    ids = {id for design in tested for id in design.column_ids}
    ids |= {id for (further,) in store.fields(Challenge, "property_ids") for id in further}
    asked = {id for id, question in store.fields(Property, "id", "question") if question}
    made = "origin = 'model' OR method != ''"  # or counted
    filled = store.rows(f"SELECT DISTINCT property_id FROM cells WHERE {made}")
    ids |= asked & {id for (id,) in filled}
    if store.count(Node):  # a tree stores no column of the sheet but its target
        ids |= {id for (id,) in store.fields(Property, "id")}
    return [(p, store.all(Property, population_id=p.id, id=[*ids])) for p in store.all(Population)]


@reads
def tables(store: Store) -> dict[str, list[dict[str, Any]]]:
    return {p.name: store.wide_table(p) for p in store.all(Population)}


@reads
def grid(store: Store, population_id: str = "", page: int = 0, column_page: int = 0) -> Grid:
    populations = store.all(Population)
    chosen = next((p for p in populations if p.id == population_id), next(iter(populations), None))
    own: dict[str, Any] = {"population_id": chosen.id if chosen else ""}
    entities, rows = store.page(Entity, "seq", page * ROWS, ROWS, **own)
    props, columns = store.page(Property, "seq", column_page * COLUMNS, COLUMNS, **own)
    ids = [entity.id for entity in entities]
    return Grid(
        populations=populations,
        population=chosen,
        entities=entities,
        props=props,
        cells={p.id: standing(store.all(Cell, property_id=p.id, entity_id=ids)) for p in props},
        size=(rows, columns),
    )


@reads
def cell(store: Store, entity_id: str, property_id: str) -> CellInFull:
    entity, prop = store.find(Entity, entity_id), store.find(Property, property_id)
    if entity is None or prop is None:
        raise InputError("There is no such cell in this run.")
    history = store.all(Cell, entity_id=entity_id, property_id=property_id)
    ids = [reading.call_id for cell in history for reading in (cell, *cell.readings)]
    return CellInFull(
        entity=entity,
        prop=prop,
        history=history,
        simulated=store.get(Population, entity.population_id).simulated,
        text="".join(text for (text,) in store.fields(Text, "text", id=entity_id)),
        current=standing(history).get(entity_id),
        stated=store.all(Lookup, entity_id=entity_id, property_id=property_id, note=ECHO),
        correction=_correction(history),
        lessons={each.id: lesson_sentence(each) for each in store.all(Lesson, property_id=prop.id)},
        calls={call.id: call for call in store.all(Call, id=list(filter(None, ids)))},
    )


@reads
def call(store: Store, id: str) -> Call:
    call = store.find(Call, id)
    if call is None:
        raise InputError(f"There is no call {id!r} in this run.")
    return call


@writes
def correct(
    store: Store, entity: str, column: str, value: str, reason: str, seen: int | None = None
) -> list[Change]:
    """The entity and column are ids or names."""
    who, prop = _locate(store, entity, column)
    if store.get(Population, who.population_id).simulated:
        raise InputError("A simulated person has no true value to correct it to.")
    history = history_of(store, who, prop, seen)
    reading = typed_value(value, prop, "corrected", may_be_unknown=True)
    if not (reason := tidy(reason)) or len(reason) > LONGEST_REASON:
        raise InputError(f"Give a reason, of up to {LONGEST_REASON} characters.")
    cell = by_a_person(who, prop, history, reading).but(note=reason)
    return _apply(store, cell, f"{who.label}: {prop.label} was corrected")


@writes
def undo(store: Store, entity: str, column: str, seen: int | None = None) -> list[Change]:
    who, prop = _locate(store, entity, column)
    history = history_of(store, who, prop, seen)
    if (last := _correction(history)) is None:
        raise InputError("This cell has no correction to undo.")
    cell = by_a_person(who, prop, history, Reading(state="unknown")).but(undoes=last.id)
    return _apply(store, cell, f"{who.label}: a correction of {prop.label} was undone")


def _correction(history: list[Cell]) -> Cell | None:
    """The latest that has not been undone, even if a check now lies on top of it."""
    own = standing([cell for cell in history if cell.state == "corrected" or cell.undoes])
    return next(iter(own.values()), None)


def history_of(store: Store, who: Entity, prop: Property, seen: int | None) -> list[Cell]:
    history = store.all(Cell, entity_id=who.id, property_id=prop.id)
    if seen is not None and seen != len(history):
        raise Conflict("This cell has changed since the page was loaded. Look again, then save.")
    return history


def by_a_person(who: Entity, prop: Property, history: list[Cell], reading: Reading) -> Cell:
    id = stable_id(who.id, prop.id, "person", len(history))
    return Cell(id=id, entity_id=who.id, property_id=prop.id, origin="person", **dict(reading))


def typed_value(text: str, prop: Property, state: str, *, may_be_unknown: bool) -> Reading:
    reading = parse_value(text, prop)
    if reading.state == "estimated" or (
        may_be_unknown and text.strip() and reading.state == "unknown"
    ):
        return reading.but(state=state)
    wanted = {"binary": "yes or no", "category": f"one of {', '.join(prop.levels)}"}.get(prop.kind)
    if wanted is None:
        wanted = f"one {'whole ' * (prop.kind == 'ordinal')}number, such as 12.5".removesuffix(
            ".5" * (prop.kind == "ordinal")
        )
        wanted += f", in {prop.unit}" if prop.unit else ""
        wanted += f", at least {prop.min:g}" if prop.min is not None else ""
        wanted += f", at most {prop.max:g}" if prop.max is not None else ""
    raise InputError(f"{text!r} is not a value of {prop.label}. Give {wanted}.")


def _apply(store: Store, cell: Cell, reason: str) -> list[Change]:
    from armchair.agent.evidence.revision import revise

    before = Report(store).ranked()
    with store.transaction():
        store.add(cell)
        revise(store, cell, reason)
    return changes(before, Report(store).accounts(store.all(Finding)))


def changes(before: list[Account], after: list[Account]) -> list[Change]:
    was = {finding.id: finding for finding in before}
    return [
        Change(before=old, after=now)
        for now in after
        if (old := was.get(now.id)) and (now.grade, now.effect) != (old.grade, old.effect)
    ]


def _locate(store: Store, entity: str, column: str) -> tuple[Entity, Property]:
    ids = [
        id
        for id, name in store.fields(Entity, "id", "name")
        if entity.casefold() in (id, name.casefold())
    ]
    named = column.casefold().replace("_", " ")
    pairs = [
        (who, prop)
        for who in store.all(Entity, id=ids)
        for prop in store.all(Property, population_id=who.population_id)
        if column == prop.id
        or (
            named == prop.label.casefold()
            and store.count(Cell, entity_id=who.id, property_id=prop.id)
        )
    ]
    if len(pairs) != 1:
        problem = "Several cells match" if pairs else "There is no cell for"
        raise InputError(f"{problem} {entity!r} and {column!r}. The review page shows each cell.")
    return pairs[0]
