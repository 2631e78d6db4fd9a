"""Hypotheses and the tests made of them."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Literal, Self

from .base import Record
from .plans import Plan
from .tables import Part

# Why a hypothesis was tried. The first seven start a branch, and the rest follow a finding.
Origin = Literal[
    "asked",
    "given",  # one of the user's columns or properties
    "assistant",  # the user's, through `armchair mcp`
    "library",
    "proposed",  # by the model
    "recombined",  # only in stored runs
    "mined",
    "reversal",
    "rival",
    "confounder",
    "mechanism",
    "exceptions",
    "elsewhere",
]
Sign = Literal[-1, 0, 1]
# What a finding's effect is: a correlation (of which a trend's exposure is a year), the share of
# the entities with a trait, or how much more often than by chance they are of one of a few types.
FindingKind = Literal["association", "trend", "share", "types"]
FEWEST_TRAITS = 3  # types of two columns would only restate their correlation
STUDIES = ("run", "test", "survey")  # the commands that test hypotheses


class RunInfo(Record):
    table: ClassVar[str] = "run"

    id: str = "run"
    command: str
    question: str
    settings: dict[str, Any]
    model: str = ""  # as resolved, like the two limits that are in force
    cost_limit: float | None = None
    call_limit: int | None = None
    arguments: dict[str, Any] = {}  # what the command needs to be repeated
    state: Literal["running", "paused", "finished", "stopped", "failed"] = "running"
    reason: str = ""
    population_id: str | None = "p1"  # the question's own; None until an inherited run reads it
    inherited: int = 0  # hypotheses taken over from an earlier run
    planned: int = 0  # the highest limit on hypotheses that it has had
    share_done: float = 1.0  # of the planned work, which sizes the false-discovery budget

    @property
    def is_assisted(self) -> bool:
        return "assistant" in self.arguments


class Hypothesis(Record):
    table: ClassVar[str] = "hypotheses"

    id: str
    claim: str
    population_id: str
    origin: Origin = "asked"
    plan: Plan | None = None  # None if it came with its design, or its claim is yet to be read
    variable_ids: list[str] = []  # those that it is about, if the run chose them
    parent: str | None = None
    relation: str = ""  # how it follows from its parent
    prior: float | None = None  # the model's belief before any data
    state: Literal["queued", "active", "done", "dropped"] = "queued"
    failure: str | None = None
    sweep_id: str | None = None  # of which it is a row
    seen: int | None = None  # if it was added to a run: how many hypotheses that then had


class Trait(Record):
    """One level of a category, or one side of a split."""

    property_id: str
    level: str | None = None
    split: float = 0.5
    above: bool = True

    def holds(self, value: float | str) -> bool:
        if isinstance(value, str):
            return value == self.level
        return (value > self.split) == self.above


class Subgroup(Trait):
    description: str


class EntityType(Record):
    """The entities that have all of a few traits."""

    traits: list[Trait]
    members: int = 0  # among those of a test
    expected: float = 0.0  # the share that would be, if its traits were unrelated


class Design(Record):
    """The columns that a hypothesis is about, and what it says of them."""

    table: ClassVar[str] = "designs"

    id: str  # the hypothesis
    exposure_id: str
    outcome_id: str
    direction: Sign  # 0 leaves it to the exploration entities
    covariate_ids: list[str] = []
    subgroup: Subgroup | None = None
    curved: bool = False  # the exposure counts by its distance from the middle
    kind: FindingKind = "association"
    threshold: float = 0.5  # which a share is said to be above or below
    level: str | None = None  # of a category, whose share it is; None leaves it to exploration
    trait_ids: list[str] = []  # the columns in which types are looked for
    added_ids: list[str] = []  # covariates that no person chose, so it must hold without them too

    @classmethod
    def of_share(cls, id: str, column_id: str, direction: Sign, **more: Any) -> Self:
        """Its one column stands as both the exposure and the outcome."""
        sides = {"exposure_id": column_id, "outcome_id": column_id}
        return cls(id=id, kind="share", direction=direction, **sides, **more)

    @classmethod
    def of_types(cls, id: str, trait_ids: Sequence[str], **more: Any) -> Self:
        sides = {"exposure_id": trait_ids[0], "outcome_id": trait_ids[1]}
        return cls(id=id, kind="types", direction=1, trait_ids=list(trait_ids), **sides, **more)

    @property
    def identity(self) -> dict[str, Any]:
        """Hashed to tell one command from another. A plain pair's is as it was in format 3."""
        later = ["kind", "threshold", "level", "trait_ids"]
        return self.model_dump(exclude={"added_ids", *(later * (self.kind == "association"))})

    @property
    def ways(self) -> list[Self]:
        """The tests that must all hold: without the covariates that were added, and with them."""
        own = [id for id in self.covariate_ids if id not in self.added_ids]
        return [self.but(covariate_ids=own, added_ids=[]), self] if self.added_ids else [self]

    def on_columns(self, new: Mapping[str, str]) -> Self:
        """The same test, with some of its columns replaced."""

        def each(ids: list[str]) -> list[str]:
            return [new.get(id, id) for id in ids]

        exposure, outcome = each([self.exposure_id, self.outcome_id])
        group = self.subgroup
        return self.but(
            exposure_id=exposure,
            outcome_id=outcome,
            trait_ids=each(self.trait_ids),
            covariate_ids=each(self.covariate_ids),
            added_ids=each(self.added_ids),
            subgroup=group and group.but(property_id=each([group.property_id])[0]),
        )

    @property
    def baseline(self) -> float:
        """The effect that it is tested against."""
        return self.threshold if self.kind == "share" else 0.0

    @property
    def is_correlation(self) -> bool:
        return self.kind in ("association", "trend")

    @property
    def pair(self) -> frozenset[str]:
        """What counts once in the budget. It is one column for a share, and several for types."""
        return frozenset(self.side_ids)

    @property
    def side_ids(self) -> list[str]:
        """The columns that it is about."""
        if self.kind == "share":
            return [self.outcome_id]
        return self.trait_ids or [self.exposure_id, self.outcome_id]

    @property
    def measured_ids(self) -> list[str]:
        return self.side_ids + self.covariate_ids

    @property
    def column_ids(self) -> list[str]:
        return self.measured_ids + ([self.subgroup.property_id] if self.subgroup else [])


class Contrast(Record):
    """An effect in the outcome's own units: one side of the exposure against the other."""

    measure: Literal["shift", "mean", "share"]
    difference: float
    interval: tuple[float, float]
    split: float | None  # the exposure's median, unless it is a yes or no
    sizes: tuple[int, int]  # the upper side, then the lower
    checked: bool = False  # it is from the true values of a sample


BANDS = ["very low", "low", "average", "high", "very high"]  # of a trait with no levels of its own
MOST_PEOPLE_COUNTED = 60  # of simulated ones, towards the certainty of an effect


class Association(Record):
    method: str
    n: int
    effect: float  # a correlation, from -1 to 1, or a share
    interval: tuple[float, float]
    direction: Literal[-1, 1]
    p: float  # one-sided, for that direction
    contrast: Contrast | None
    levels: tuple[str | None, str | None] = (None, None)  # a category's level against the rest
    wordings: list[float] = []  # among simulated people: the effect in each wording
    types: list[EntityType] = []
    tries: int = 1  # the directions and levels that it chose among, by which p is multiplied
    ways: list[float] = []  # the effect without the added covariates, and with them


class Registration(Record):
    """A confirmation, fixed before any of its cells is read."""

    table: ClassVar[str] = "registrations"

    id: str  # the hypothesis
    method: str
    direction: Sign  # 0 leaves it and the levels to the test, whose p allows for that
    levels: tuple[str | None, str | None]
    entity_ids: list[str]  # in the order in which they are filled
    stops_early: bool = False  # if a third or two thirds of them show nothing
    power: float | None = None  # its chance of showing the effect that exploration suggests
    types: list[EntityType] = []

    # A test in stages is a chain of registrations, each of which holds the entities before it.
    stage: int = 1
    error_share: float = 1.0  # its p is divided by this
    error_left: float = 0.0  # for later stages
    extends: str | None = None  # the stage before, whose place it takes in the budget


class Test(Record):
    table: ClassVar[str] = "tests"

    id: str
    hypothesis_id: str
    part: Part
    cell_ids: list[str]
    entities: int  # including those left out for a missing cell
    result: Association
    stopped: bool = False  # as hopeless, before all its entities were filled
    revision: str = ""  # why it was computed again; the last of each part stands


class Score(Record):
    """The parts of a finding's rank, beyond its grade. Each is from 0 to 1."""

    table: ClassVar[str] = "scores"

    id: str  # the hypothesis
    implied: float = 0.0  # how much of the effect earlier findings led one to expect
    novelty: float = 1.0
    relevance: float = 0.5
    resembles: str | None = None  # the earlier finding that is most like it
    restates: bool = False
