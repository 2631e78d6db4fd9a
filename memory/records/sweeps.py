"""One outcome, and the explanations that are tried for it."""

from typing import ClassVar

from .base import Record
from .findings import Grade
from .inquiry import Association, Contrast, Origin, Sign

THIRDS = 3


class Sweep(Record):
    """Its rows are the hypotheses that carry its id."""

    table: ClassVar[str] = "sweeps"

    id: str
    population_id: str
    outcome_id: str
    covariate_ids: list[str] = []  # the user's, for the regression of its rows together
    usual_ids: list[str] = []  # and era or size, and region


class Glimpse(Record):
    """How a row of a sweep stands before its test. It earns no grade."""

    table: ClassVar[str] = "glimpses"

    id: str  # the hypothesis
    third: int  # of its entities, that are filled
    result: Association | None  # None while too few of them differ


class Size(Record):
    """A row of a sweep in its outcome's own units. It is derived, and earns no grade."""

    table: ClassVar[str] = "sizes"

    id: str  # the hypothesis
    alone: Contrast | None
    joint: Contrast | None  # in one regression with the other rows; None if it is not in that
    control_ids: list[str]  # the further columns of that regression
    pulled_in: int  # wild values of the outcome


class Recollection(Record):
    """A row of an earlier sweep from memory, which this run repeats by reading."""

    table: ClassVar[str] = "recollections"

    id: str  # its hypothesis in the earlier run
    exposure_id: str
    outcome_id: str
    direction: Sign
    origin: Origin
    grade: Grade | None
    result: Association | None
    alone: Contrast | None
    hypothesis_id: str | None = None  # that repeats it, once that is registered
