"""A tree's entities and target, checked before any call. No other column of the table is used."""

import random
import re
from collections import Counter
from collections.abc import Sequence

from armchair.memory.records import (
    POPULATION_ID,
    Cell,
    Entity,
    InputError,
    Node,
    Property,
    Reading,
    Record,
    Role,
    given_cells,
)
from armchair.tools.sheets.roster import Roster
from armchair.tools.sheets.sheet import Sheet, key, some, text_of
from armchair.tools.sheets.values import infer_property, is_missing, read_column

from ..inputs import distinct_entities
from .shape import FEWEST_ODD_ONES, ROOT

FEWEST = 20
MOST = 600  # of a larger table, a random sample
_MOST_CODES = 10
# Half train, a fifth validate and the rest are held out.
_TURNS: list[Role] = [
    *("training", "held out", "training", "validation", "training"),
    *("held out", "training", "validation", "held out", "training"),
]


def tree_records(
    roster: Roster, name: str, definitions: Sequence[Property], seed: int
) -> tuple[list[Record], list[str]]:
    """What a run starts from, of which the target is the first property; and notes for the user."""
    target, readings = _target(roster, name, definitions)
    distinct, repeated = distinct_entities(roster, seed, lambda row: readings[row] is not None)
    rows = [
        (entity, reading)
        for entity, reading in zip(distinct, readings, strict=True)
        if entity and entity.part != "copy" and (reading or target.question)
    ]
    notes = roster.notes() + [f"{roster.sheet.source}: {repeated}."] * bool(repeated)
    if target.levels and not any(map(str.isalpha, "".join(target.levels))):
        notes.append(
            f"{target.label} is read as {len(target.levels)} classes. To predict it as a number, "
            "define it as one in --properties."
        )
    if left_out := sum(entity is not None for entity in distinct) - len(rows):
        notes.append(f"Left out {left_out:,} entities that have no {target.label}.")
    if len(rows) > MOST:
        notes.append(f"The tree uses a random {MOST} of the {len(rows):,} entities.")
    rows = random.Random(seed).sample(rows, min(len(rows), MOST))
    if len(rows) < FEWEST:
        raise InputError(
            f"A tree needs {FEWEST} entities with a value of {target.label}, and "
            f"{roster.sheet.source} has {len(rows)}."
        )
    if not target.question:
        rows.sort(key=lambda row: (row[1] and row[1].answer) or 0)  # so each role gets its share
    turns = dict.fromkeys(entity.cluster or entity.id for entity, _ in rows)
    roles = {id: _TURNS[turn % len(_TURNS)] for turn, id in enumerate(turns)}
    entities = [_in_role(entity, roles[entity.cluster or entity.id]) for entity, _ in rows]
    cells = given_cells(target, entities, [reading for _, reading in rows])
    if not target.question:
        require_variety(target, entities, {cell.entity_id: cell for cell in cells})
    population, chosen = roster.population(POPULATION_ID), {entity.id for entity in entities}
    texts = [text for text in roster.text_records(distinct) if text.id in chosen]
    in_order = sorted(entities, key=lambda entity: entity.label.casefold())
    return [population, target, *in_order, *texts, *cells, Node(id=ROOT)], notes


def require_variety(target: Property, entities: Sequence[Entity], cells: dict[str, Cell]) -> None:
    known = [entity for entity in entities if cells[entity.id].answer is not None]
    if len(known) < FEWEST:
        raise InputError(f"The model knows {target.label} for only {len(known)} entities.")
    counts = Counter(cells[entity.id].answer for entity in known if entity.slice == "training")
    if counts.total() - max(counts.values(), default=0) < FEWEST_ODD_ONES:
        raise _constant(target.label)


def _target(
    roster: Roster, name: str, definitions: Sequence[Property]
) -> tuple[Property, list[Reading | None]]:
    sheet = roster.sheet
    defined = next((prop for prop in definitions if key(prop.name) == key(name)), None)
    column = sheet.find(name)
    if column is None:
        if defined is None:
            offered = [*sheet.columns, *(prop.name for prop in definitions)]
            raise InputError(
                f"There is no column {name!r} to predict. There are: {some(offered, 30)}. To have "
                "the target estimated, define it in --properties. Only --data gives columns."
            )
        return defined.within(POPULATION_ID), [None] * len(sheet.rows)
    if not roster.is_a_value(column):
        raise InputError(f"{name!r} identifies your entities, so it cannot be the target.")
    values = {text_of(value).casefold() for value in sheet.values(column) if not is_missing(value)}
    if len(values) < 2:
        raise _constant(name) if values else InputError(f"The column {name!r} is empty.")
    target = defined or _inferred(sheet, column)
    if target is None:
        raise InputError(
            f"{name!r} has {len(values)} different values among {len(sheet.rows)} entities. A tree "
            f"needs {FEWEST} entities, and a target of numbers, yes and no, or up to 30 classes."
        )
    target = target.but(question="").within(POPULATION_ID)
    return target, read_column(sheet, column, target)


def _inferred(sheet: Sheet, column: int) -> Property | None:
    """A few whole numbers may be codes, whose mean would be nonsense. Classes are always safe."""
    prop = infer_property(sheet, column)
    if prop is None or prop.kind != "number":
        return prop
    texts = {text_of(value) for value in sheet.values(column) if not is_missing(value)}
    if len(texts) > _MOST_CODES or not all(re.fullmatch(r"-?\d+(\.0)?", text) for text in texts):
        return prop
    levels = sorted(texts, key=float)
    return Property.define(
        name=prop.name, kind="category", levels=levels, question="", supplied=True
    )


def _in_role(entity: Entity, role: Role) -> Entity:
    return entity.but(slice=role, part="exploration" if role == "training" else "confirmation")


def _constant(name: str) -> InputError:
    return InputError(f"{name} is the same for all entities, or all but a few: nothing to predict.")
