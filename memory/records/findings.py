"""What became of a hypothesis: its grade, its figures and its rank."""

from typing import ClassVar, Literal

from .base import Record
from .inquiry import FindingKind, Origin
from .tables import Property

Grade = Literal[
    "checked", "observed", "estimated", "simulated", "lead", "artefact", "not_found", "unmeasurable"
]
SUPPORTED: tuple[Grade, ...] = ("checked", "observed", "estimated", "simulated")


class Finding(Record):
    """Derived from the tests, and replaced whenever they or the budget change it."""

    table: ClassVar[str] = "findings"

    id: str
    claim: str
    grade: Grade
    reason: str = ""  # why it could not be measured, or what the check that lowered it found
    kind: FindingKind = "association"  # what `effect` and `interval` are
    baseline: float = 0.0  # the effect that it is tested against: a share's threshold
    effect: float | None = None  # corrected, if enough entities were checked
    interval: tuple[float, float] | None = None
    n: int = 0
    share_checked: float = 0.0
    p: float | None = None  # None unless a confirmation is registered; 1 until it is run
    checked_p: float | None = None
    in_estimates: bool = False  # the confirmation is within the budget
    in_sources: bool = False  # so is its correction
    firm_p: float | None = None  # the worse of p and its p allowing for the model's impression
    is_firm: bool = False  # that is within the budget too
    ruled_out: bool = False  # a null with enough entities to mean it
    undecided: bool = False  # its confirmation neither showed it nor excluded it
    score: float = 0
    score_parts: dict[str, float] = {}
    verdict: Literal["", "accepted", "rejected"] = ""
    origin: Origin = "asked"
    parent: str | None = None
    relation: str = ""
    sweep_id: str | None = None
    prior: float | None = None
    asked: str = ""  # the user's words, where their direction was not the one tested
    population: str = ""
    simulated: bool = False  # its entities are simulated people
    read: bool = False  # its cells were read from documents, not remembered
    estimates: list[str] = []  # the labels of its columns in which a model made any value
    exposure: Property | None = None
    outcome: Property | None = None
    traits: list[Property] = []  # all the columns of types
    changed: float = 0.0  # when its grade last did, in seconds since 1970

    @property
    def is_correlation(self) -> bool:
        return self.kind in ("association", "trend")

    @property
    def of_texts(self) -> bool:
        return any(prop and prop.is_of_texts for prop in (self.exposure, self.outcome))

    def margin(self, effect: float) -> float:
        """How far an effect lies from the baseline, on about the scale of a correlation."""
        return (effect - self.baseline) * (2 if self.kind == "share" else 1)
