"""A test, written down whole before any of it is run. Planners and people write the same record."""

from collections.abc import Callable, Sequence
from typing import Annotated, Any, Literal

from pydantic import Field

from .base import Record
from .tables import Kind, Realm
from .variables import Variable

Name = Annotated[str, Field(max_length=120)]
Text = Annotated[str, Field(max_length=1000)]
Phrase = Annotated[str, Field(max_length=40, pattern=r"[^\s^]")]
Direction = Literal["positive", "negative", "either"]
SIGNS: dict[str, Literal[-1, 0, 1]] = {"positive": 1, "negative": -1, "either": 0}
DIRECTIONS: dict[int, Direction] = {1: "positive", -1: "negative", 0: "either"}


class PlannedPopulation(Record):
    plural: Annotated[Name, Field(pattern=r"\w")]  # with any qualifier: "19th-century composers"
    singular: Annotated[Name, Field(pattern=r"\w")]
    realm: Realm = "other"


class PlannedColumn(Record):
    """With no question, it is a column that the run has, or one that a small model will write."""

    name: Name = ""
    phrase: Name = ""  # what is said of those for whom it is yes, or high: "were self-taught"
    kind: Kind | None = None
    question: Text = ""
    opposite: Text = ""  # a question whose yes, or high, is this one's no, or low
    unit: Name = ""
    min: float | None = None
    max: float | None = None
    levels: Annotated[list[Name], Field(max_length=30)] = []  # a rating's, from lowest to highest
    indicators: Annotated[list[Text], Field(max_length=8)] = []  # yes/no signs, scored together
    examples: Annotated[list[Text], Field(max_length=8)] = []  # sentences that would show a yes
    phrases: Annotated[list[Phrase], Field(max_length=20)] = []  # that code looks for in a text
    variable_id: str | None = None  # if the run already knows it

    @property
    def is_spelled_out(self) -> bool:
        return bool(self.question or self.indicators)

    @classmethod
    def of(cls, variable: Variable) -> "PlannedColumn":
        return cls(name=variable.name[:120], phrase=variable.phrase, variable_id=variable.id)


class PlannedExplanation(PlannedColumn):
    """With no name, its phrase is bare words: a column's name, a trait or a question."""

    direction: Direction = "either"
    explored: bool = False  # the exploration entities suggested it, so they cannot test it


class SweepPlan(Record):
    question: Text = ""
    population: PlannedPopulation | None = None
    outcome: PlannedColumn | None = None  # None leaves it to be found in the question
    explanations: list[Any] = []  # each is read by itself, so that a bad one loses no other
    covariates: list[Name] = []


class PlannedSubgroup(Record):
    column: PlannedColumn
    condition: Name = "=yes"  # or "=LEVEL", ">NUMBER", "<=NUMBER"


class Plan(Record):
    claim: Text = ""  # in its author's words; the headline is built from what follows
    reason: Text = ""  # why it matters
    rivals: Annotated[list[Text], Field(max_length=5)] = []  # other explanations
    population: PlannedPopulation | None = None  # None for the one that is being studied
    test: Literal["association", "trend", "share", "types"] = "association"
    exposure: PlannedColumn | None = None
    outcome: PlannedColumn | None = None
    direction: Direction = "either"
    share: Annotated[float, Field(gt=0, lt=1)] = 0.5  # that a share is claimed to be above or below
    level: Name = ""  # of a category, whose share it is
    traits: Annotated[list[PlannedColumn], Field(max_length=12)] = []  # in which types are sought
    covariates: Annotated[list[PlannedColumn], Field(max_length=8)] = []
    subgroup: PlannedSubgroup | None = None

    @property
    def sign(self) -> Literal[-1, 0, 1]:
        return SIGNS[self.direction]

    @property
    def columns(self) -> list[PlannedColumn]:
        sides = [self.exposure, self.outcome, *self.traits, *self.covariates]
        return list(filter(None, [*sides, self.subgroup.column if self.subgroup else None]))

    def knowing(self, variable_ids: Sequence[str]) -> "Plan":
        """With the run's variable for each of its columns."""
        ids = iter(variable_ids)
        return self.with_each(lambda column: column.but(variable_id=next(ids)))

    def with_each(self, change: Callable[[PlannedColumn], PlannedColumn]) -> "Plan":
        """With each column replaced, in the order of `columns`."""
        return self.but(
            exposure=self.exposure and change(self.exposure),
            outcome=self.outcome and change(self.outcome),
            traits=list(map(change, self.traits)),
            covariates=list(map(change, self.covariates)),
            subgroup=self.subgroup and self.subgroup.but(column=change(self.subgroup.column)),
        )
