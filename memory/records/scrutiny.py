"""What is done to a confirmed pattern to see whether it is in the world."""

from typing import ClassVar, Literal

from .base import Record
from .inquiry import Association, Subgroup

# The first four ask whether a pattern is only in the model. The rest qualify what it means.
ChallengeKind = Literal[
    "definition",
    "missing",
    "impression",
    "placebo",  # stands in for it, where there are too few other columns
    "knowledge",  # whether the model knows a column well enough for more than a lead
    "earlier",  # whether it adds anything to the rows before it, likewise
    "control",
    "mechanism",
    "subgroup",
    "sharper",
    "elsewhere",
    "exceptions",
    "sources",
]
ARTEFACT_CHECKS = ("definition", "missing", "impression", "placebo")


PLACEBO = "varnell_rating"  # the name of a property that nothing has


class Challenge(Record):
    """Another look at entities that are already used. It can lower a grade, never earn one."""

    table: ClassVar[str] = "challenges"

    id: str
    hypothesis_id: str
    kind: ChallengeKind
    passed: bool | None  # None if it only describes, or could not be run
    text: str
    property_ids: list[str] = []  # the further columns that it read
    cell_ids: list[str] = []
    result: Association | None = None
    subgroup: Subgroup | None = None  # that it compared with the rest


class CheckPlan(Record):
    """The order in which a finding's entities are checked, drawn before any of them is."""

    table: ClassVar[str] = "check_plans"

    id: str  # the hypothesis
    frame: list[str]  # the entities that could be drawn, in the order in which they were
    weights: list[float]  # each one's share of the probability
    draws: list[float]  # its random number over its weight, which gives the order

    looks: list[int]  # the only counts at which the grade may change

    def chances(self, count: int) -> list[float]:
        """For each of the first `count`, the chance that it had of being among them."""
        if count >= len(self.frame):
            return [1.0] * len(self.frame)
        return [min(weight * self.draws[count], 1.0) for weight in self.weights[:count]]


ECHO = "only the text that it was read from states it"  # a lookup's note, beside that sentence


class Lookup(Record):
    """One source was asked about one cell. A value that it gave is a `checked` cell."""

    table: ClassVar[str] = "lookups"

    id: str
    entity_id: str
    property_id: str
    source: str
    found: bool
    note: str = ""  # why it was not
    quote: str = ""  # then the likeliest passage, for a person to read
    address: str = ""
    credit: str = ""


class ColumnError(Record):
    """A column's estimates against the checked values."""

    column: str
    agreement: float
    rank_r: float | None
    median_error: float | None
    sharpened: float | None = None  # rank r or agreement once taught, by cross-validation


class Grounding(Record):
    """The registered test, corrected with the entities that were checked."""

    table: ClassVar[str] = "groundings"

    id: str
    hypothesis_id: str
    look: int  # the entities that were looked up
    checked: int  # those with every value found
    before: float  # the effect in the estimates alone
    effect: float
    interval: tuple[float, float]
    p: float  # one-sided, and multiplied by the number of looks that the plan allows
    overstated: bool  # the estimates show clearly more of it than the sources do

    coverage: str = ""  # how the entities that the sources hold differ from the rest
    errors: list[ColumnError] = []
    chances: dict[str, float] = {}  # by entity
    sharpened: dict[str, float | str] = {}  # by cell: estimates as the checked values taught them
    cell_ids: list[str] = []
    revision: str = ""
    mended: bool = False  # only a person's own checks were revised, so it counts as found
