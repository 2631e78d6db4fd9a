"""A person's own answers for a code, and which of them are a random sample.

A run's texts have one random order. The labels that run from its start with no gap are a simple
random sample, however they were given. Any others were picked. No label is shown to the model or
to a probe, since each is a `checked` cell, which only a correction reads.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple, Self

from armchair.memory.records import (
    Cell,
    Design,
    Entity,
    InputError,
    Lookup,
    Population,
    Property,
    Reading,
    RunInfo,
    stable_id,
    standing,
)
from armchair.memory.store import Store

PERSON = "a person"  # as the source of a lookup
_MOST_BLANK = 0.2  # of a sample, for the texts that a person could not judge


class Said(NamedTuple):
    """What the model, or its probe, made of one text."""

    answer: float | str
    chance: float | None
    state: str


@dataclass(frozen=True)
class Labelling:
    """Of one code."""

    prop: Property
    order: list[str]  # the texts that a sample is drawn from
    names: dict[str, str]
    said: dict[str, Said]
    history: list[Cell]  # of all that the user gave
    passed_over: set[str]
    drawn_by_the_user: bool  # who says that those in their column are a random sample

    @classmethod
    def load(cls, store: Store, prop: Property, among: Collection[str] | None = None) -> Self:
        """In a study the sample is of the texts that the code is tested on."""
        own = {"property_id": [prop.id]}
        cells = store.fields(
            Cell, "entity_id", "value", "label", "expected", "state", origin="model", **own
        )
        said = {
            id: Said(label or value, chance, state)
            for id, value, label, chance, state in cells
            if (label or value) is not None
        }
        names = dict(store.fields(Entity, "id", "name", population_id=prop.population_id))
        if among is None:  # a table that was made again may have a new text under an old name
            among = _registered(store, prop) or {name: id for id, name in names.items()}.values()
        history = store.all(Cell, origin=["table", "person"], **own)
        settings = store.get(RunInfo, "run").settings
        labels = checks_in(history) if settings.get("random_labels") else {}
        first = {id for id, label in labels.items() if label.origin == "table"}
        order = in_order({id: names[id] for id in among if id in said}, settings.get("seed", 0))
        skips = store.fields(Lookup, "entity_id", source=PERSON, found=False, **own)
        return cls(
            prop,
            sorted(order, key=lambda id: id not in first),
            names,
            said,
            history,
            {id for (id,) in skips},
            bool(first),
        )

    @cached_property
    def labels(self) -> dict[str, Cell]:
        return checks_in(self.history)

    @cached_property
    def waiting(self) -> list[str]:
        return [id for id in self.order if id not in self.labels and id not in self.passed_over]

    @cached_property
    def reach(self) -> int:
        """How many texts, from the first on, were labelled or passed over."""
        return self.order.index(self.waiting[0]) if self.waiting else len(self.order)

    @property
    def sample(self) -> list[str]:
        return [id for id in self.order[: self.reach] if id in self.labels]


def codes_of(store: Store) -> list[Property]:
    """What a model read from a column of texts. Of a study, only those that it tests."""
    texts = [id for id, column in store.fields(Population, "id", "text_column") if column]
    if not texts:
        return []
    ids = {id for design in store.all(Design) for id in design.measured_ids} or {
        id for (id,) in store.rows("SELECT DISTINCT property_id FROM cells WHERE origin = 'model'")
    }
    asked = [p for p in store.all(Property, population_id=texts) if p.is_asked and p.id in ids]
    return list({prop.name: prop for prop in asked}.values())  # a rewording takes its place


def checks_in(history: Sequence[Cell]) -> dict[str, Cell]:
    """A correction of a checked cell mends the check or, with "unknown", withdraws it."""
    checked = standing([cell for cell in history if cell.state == "checked" or cell.undoes])
    now = standing([cell for cell in history if cell.entity_id in checked])
    return {id: cell for id, cell in now.items() if cell.answer is not None}


def in_order(names: Mapping[str, str], seed: int) -> list[str]:
    """By their names alone, so that another run of the same table has the same sample."""
    return sorted(names, key=lambda id: stable_id("label", seed, names[id]))


def new_labels(
    prop: Property,
    given: Mapping[str, Reading],
    origin: Literal["table", "person"],
    history: Sequence[Cell] = (),
) -> list[Cell]:
    """Those that are not already the labels that stand."""
    now, counts = checks_in(history), Counter(cell.entity_id for cell in history)
    return [
        Cell(
            id=stable_id(id, prop.id, "label", origin, counts[id], reading.answer),
            entity_id=id,
            property_id=prop.id,
            origin=origin,
            **dict(reading.but(state="checked")),
        )
        for id, reading in given.items()
        if id not in now or now[id].answer != reading.answer
    ]


def left_blank(order: Sequence[str], labelled: Collection[str]) -> list[str]:
    """The few gaps in what is otherwise a sample. Labels that were picked have too many."""
    last = max((place for place, id in enumerate(order) if id in labelled), default=0)
    blank = [id for id in order[:last] if id not in labelled]
    return blank if len(blank) <= _MOST_BLANK * last else []


def looked_at(entity_id: str, prop: Property, *, found: bool) -> Lookup:
    id = stable_id(entity_id, prop.id, PERSON)
    return Lookup(id=id, entity_id=entity_id, property_id=prop.id, source=PERSON, found=found)


def require_noes(prop: Property, readings: Iterable[Reading | None], source: str) -> None:
    """Many people mark only the texts that have a trait."""
    answers = Counter(reading.answer if reading else None for reading in readings)
    if prop.kind == "binary" and answers[1] > 1 and answers[None] and not answers[0]:
        raise InputError(
            f"{source}: every label of {prop.name!r} is a yes, and a blank means not labelled. "
            "Write no, or 0, for each text that you read and that lacks it."
        )


def _registered(store: Store, prop: Property) -> list[str]:
    rows = store.rows(
        "SELECT entity_ids::TEXT[] FROM registrations JOIN designs USING (id) "
        "WHERE $1 IN (exposure_id, outcome_id) ORDER BY registrations.seq LIMIT 1",
        prop.id,
    )
    return rows[0][0] if rows else []
