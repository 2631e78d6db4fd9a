"""Everything a run stores, as frozen, typed records."""

from .base import Record, stable_id
from .calls import Call, Spend, Token
from .errors import ArmchairError, EndpointError, InputError, LimitReached, Unmeasurable
from .inquiry import (
    Association,
    Contrast,
    Design,
    Grade,
    Hypothesis,
    Registration,
    RunInfo,
    Score,
    Test,
)
from .tables import (
    Cell,
    CellState,
    Entity,
    Kind,
    Part,
    Population,
    Property,
    Reading,
    Realm,
    Sampling,
)

__all__ = [
    "ArmchairError",
    "Association",
    "Call",
    "Cell",
    "CellState",
    "Contrast",
    "Design",
    "EndpointError",
    "Entity",
    "Grade",
    "Hypothesis",
    "InputError",
    "Kind",
    "LimitReached",
    "Part",
    "Population",
    "Property",
    "Reading",
    "Realm",
    "Record",
    "Registration",
    "RunInfo",
    "Sampling",
    "Score",
    "Spend",
    "Test",
    "Token",
    "Unmeasurable",
    "stable_id",
]
