"""Everything a run stores, as frozen, typed records."""

from .base import Record, stable_id
from .calls import Call, Spend, Token
from .errors import (
    ArmchairError,
    Conflict,
    EndpointError,
    InputError,
    LimitReached,
    Outage,
    SourceUnavailable,
    Stopped,
    Unmeasurable,
)
from .findings import SUPPORTED, Finding, Grade
from .inquiry import (
    BANDS,
    FEWEST_TRAITS,
    MOST_PEOPLE_COUNTED,
    STUDIES,
    Association,
    Contrast,
    Design,
    EntityType,
    FindingKind,
    Hypothesis,
    Origin,
    Registration,
    RunInfo,
    Score,
    Sign,
    Subgroup,
    Test,
    Trait,
)
from .plans import (
    DIRECTIONS,
    SIGNS,
    Direction,
    Plan,
    PlannedColumn,
    PlannedExplanation,
    PlannedPopulation,
    PlannedSubgroup,
    SweepPlan,
)
from .rows import GivenRow
from .scrutiny import (
    ARTEFACT_CHECKS,
    ECHO,
    PLACEBO,
    Challenge,
    ChallengeKind,
    CheckPlan,
    ColumnError,
    Grounding,
    Lookup,
)
from .search import Action, Command, Move, Opening
from .sweeps import THIRDS, Glimpse, Recollection, Size, Sweep
from .tables import (
    BY_A_MODEL,
    POPULATION_ID,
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
    given_cells,
    standing,
)
from .teaching import Lesson, StateProducts
from .texts import Coding, Text
from .trees import Node, Role, Trial
from .variables import Variable
