"""The rows, columns and cells of a population's table."""

from collections.abc import Sequence
from typing import Any, ClassVar, Literal

from .base import Record, stable_id

Kind = Literal["binary", "number", "ordinal", "category"]
Part = Literal["exploration", "confirmation"]
Realm = Literal["people", "places", "animals or plants", "other"]
CellState = Literal[
    "given",
    "estimated",
    "taught",  # an estimate that true values of its column improved
    "inferred",  # by a probe, from the model's answers on other texts
    "checked",
    "corrected",
    "unknown",
    "not_stated",  # the entity's document is silent, which is not a "no"
    "no_document",
    "withheld",  # a private trait of a person who may be alive
    "refused",
    "invalid",
    "failed",
]

BY_A_MODEL: list[CellState] = ["estimated", "taught", "inferred"]

POPULATION_ID = "p1"  # the one that a run starts with


class Population(Record):
    table: ClassVar[str] = "populations"

    id: str
    name: str = "entities"  # plural: "mammals"
    singular: str = ""  # empty until the question has been read
    realm: Realm = "other"
    supplied: bool = False  # the user's own rows, rather than names from the model
    simulated: bool = False  # people who are nothing but their traits
    text_column: str = ""  # of the user's table, which is each row's document
    grouped_by: str = ""  # the column whose equal values mark rows that are not independent


class Sampling(Record):
    """How a population, or one rare group within it, was drawn."""

    table: ClassVar[str] = "samplings"

    id: str
    population_id: str
    group_id: str | None  # the yes/no property that defines the group
    description: str
    slices: list[str] = []  # only where the model named them
    named: int = 0
    repeats: int = 0
    rejected: list[str] = []
    exhausted: bool = False  # its list, or the model, has no more to give
    class_size: int = 0  # about how many the class has in all; 0 if they are many, or nobody knows

    frame: str = ""  # the list that they were drawn from at random, if there was one
    frame_size: int = 0
    floor: int = 0  # the fewest Wikimedia sites that have a page on a member of that list

    @staticmethod
    def id_for(population_id: str, group_id: str | None) -> str:
        return stable_id(population_id, group_id)


class Entity(Record):
    table: ClassVar[str] = "entities"

    id: str
    population_id: str
    name: str
    part: Part | Literal["copy"]  # of another entity's document, so in no test
    context: str = ""  # what tells namesakes apart
    slice: str = ""  # where it came from; in a tree, its role
    group_id: str | None = None  # drawn for this rare group, so used only in tests of it
    item: str = ""  # the Wikidata item or the file that it was drawn as
    cluster: str = ""  # the same for rows that are not independent, which share their part

    @property
    def label(self) -> str:
        return f"{self.name} ({self.context})" if self.context else self.name


class Property(Record):
    """One question about one entity. Its id is its definition, so an edit makes a new one."""

    table: ClassVar[str] = "properties"

    id: str
    population_id: str
    name: str
    kind: Kind
    question: str  # empty for a column that only the user's table can fill
    unit: str = ""
    min: float | None = None
    max: float | None = None
    levels: list[str] = []
    supplied: bool = False  # from the user's table or properties file
    requires: str = ""  # a yes/no question; where the answer is no, the property has no value
    options: dict[str, float] = {}  # in a survey: each answer, or level of a trait, with its value
    rewording: str = ""  # of a survey's question
    reverse_keyed: bool = False  # the rewording says the opposite, so its answers count in reverse
    mention: bool = False  # whether a document says yes to the question, not whether it is so
    indicators: list[str] = []  # yes/no questions, each asked apart; the value counts the yeses
    examples: list[str] = []  # sentences that would show a yes, by which passages are found
    coded: bool = False  # whether a text says so; the model reads some, and a probe the rest
    phrases: list[str] = []  # code counts whether a text has any; "^so" begins a sentence

    @classmethod
    def define(cls, population_id: str = "", **fields: Any) -> "Property":
        draft = cls(id="", population_id=population_id, **fields)
        return draft.within(population_id)

    def within(self, population_id: str) -> "Property":
        moved = self.but(id="", population_id=population_id)
        unused = set() if self.options else {"options", "rewording", "reverse_keyed"}
        later = ("mention", "indicators", "examples", "coded", "phrases")
        unused |= {name for name in later if not getattr(self, name)}
        return moved.but(id=stable_id(moved.model_dump(exclude=unused)))

    def as_a_code(self) -> "Property":
        """For a column of texts, where a yes/no question asks whether each says so."""
        is_a_code = self.kind == "binary" and self.is_asked and not self.requires
        return self.but(coded=is_a_code).within(self.population_id)

    @property
    def signs(self) -> list["Property"]:
        """Its indicators, as yes/no columns."""
        return [Property.define(name="sign", kind="binary", question=q) for q in self.indicators]

    @property
    def is_asked(self) -> bool:
        """Of a model. Any other column is given, or computed."""
        return bool(self.question) and not self.phrases

    @property
    def is_of_texts(self) -> bool:
        """Whether a text has something, as counted or as read."""
        return self.coded or bool(self.phrases)

    @property
    def costs_by_the_row(self) -> bool:
        """A code costs little more for many texts than for a few."""
        return self.is_asked and not self.coded

    @property
    def is_survey_question(self) -> bool:
        return bool(self.question and self.options)

    @property
    def label(self) -> str:
        return self.name.replace("_", " ")

    def admits(self, number: float) -> bool:
        return (self.min is None or number >= self.min) and (self.max is None or number <= self.max)


class Reading(Record):
    """What one reply said. A value is a number (yes is 1, no is 0); a category has a label."""

    state: CellState
    value: float | None = None
    label: str | None = None
    expected: float | None = None  # the mean over possible answers: for yes/no, P(yes)
    chances: list[float] | None = None  # of each of a survey question's options
    doubt: float | None = None  # 0 is certain, 1 is a pure guess
    call_id: str | None = None

    @property
    def answer(self) -> float | str | None:
        return self.label if self.label is not None else self.value

    @property
    def measurement(self) -> float | str | None:
        """What statistics use: a probability says more than a yes or no."""
        return self.expected if self.expected is not None else self.answer


class Cell(Reading):
    table: ClassVar[str] = "cells"

    id: str
    entity_id: str
    property_id: str
    origin: Literal["person", "table", "source", "model"]
    method: str = ""  # fingerprint of the model and prompt behind an estimate
    readings: list[Reading] = []  # every repeat and second look
    quote: str = ""  # a source's own words, or the passage that an estimate was read from
    address: str = ""  # and where they are
    credit: str = ""  # their title and licence
    note: str = ""  # a person's reason, or why the model was not asked
    undoes: str | None = None  # the person's earlier cell that this one takes back
    lesson_id: str | None = None  # that taught it
    refits: list[float | str] | None = None  # as taught without each fold of the teachers

    @property
    def was_read(self) -> bool:
        """An estimate from the entity's own document, and not from the model's memory."""
        return self.origin == "model" and bool(self.address)


_PRECEDENCE = {"model": 0, "source": 1, "table": 2, "person": 3}


def standing(cells: Sequence[Cell]) -> dict[str, Cell]:
    """Of one property's cells, oldest first, the one that stands for each entity."""
    undone = {cell.undoes for cell in cells}
    kept = (cell for cell in cells if cell.undoes is None and cell.id not in undone)
    return {cell.entity_id: cell for cell in sorted(kept, key=lambda c: _PRECEDENCE[c.origin])}


def given_cells(
    prop: Property, entities: Sequence[Entity | None], readings: Sequence[Reading | None]
) -> list[Cell]:
    return [
        Cell(
            id=stable_id(entity.id, prop.id, "given", reading.answer),
            entity_id=entity.id,
            property_id=prop.id,
            origin="model" if reading.state == "estimated" else "table",
            **dict(reading),
        )
        for entity, reading in zip(entities, readings, strict=True)
        if entity and reading
    ]
