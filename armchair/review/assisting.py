"""What an assistant may read of a run. `marks` has confirmation cells, and is never shown."""

from typing import Literal

from armchair.agent.plan_rules import find_column
from armchair.agent.subjects.populations import has_names
from armchair.memory.records import (
    Design,
    Entity,
    InputError,
    Population,
    Property,
    Record,
    Sweep,
    Text,
)
from armchair.memory.store import Store
from armchair.tools.text.figures import shorten

from ..report.brief import AnswerBrief, FindingBrief, answer_brief, finding_brief
from ..report.report import Report
from ..report.status import Status
from .findings import find_finding
from .operations import reads
from .runs import info, status

Marks = dict[str, float | str]  # an outcome's values, by a hash of each entity's text or name
Order = Literal["extremes", "random"]

_MARKS, _MARKED_OUTCOMES = 1000, 10
_EXAMPLES, _BYTES_OF_AN_EXAMPLE = 20, 500
_VALUE = "coalesce(c.expected, c.value)"
_CELLS = f"""current_cells c JOIN entities e ON e.id = c.entity_id LEFT JOIN texts t ON t.id = e.id
    WHERE c.property_id = ? AND ({_VALUE} IS NOT NULL OR c.label IS NOT NULL)"""


class Standing(Record):
    status: Status
    brief: AnswerBrief


class Example(Record):
    text: str  # or its name
    outcome: float | str | None
    explanation: float | str | None = None  # its value, if a finding was named


@reads
def standing(store: Store, page: int) -> Standing:
    now = status(store, count_cells=False)
    return Standing(status=now, brief=answer_brief(Report(store), now.question, page))


@reads
def in_brief(store: Store, id: str) -> FindingBrief:
    return finding_brief(Report(store), find_finding(store, id))


@reads
def explored_rows(
    store: Store, finding_id: str | None, order: Order, page: int, shows_own: bool
) -> list[Example]:
    """By the outcome or by a finding's explanation: the two ends in turn, or as chance has it."""
    settings = info(store).settings
    if not shows_own and (store.count(Population, supplied=True) or settings.get("sample_from")):
        raise InputError(
            "The user has not let you see their texts or rows. They can, by adding --show-texts "
            "to this server's command. You can propose explanations without them."
        )
    design = store.find(Design, find_finding(store, finding_id).id) if finding_id else None
    outcome_id = design.outcome_id if design else next(iter(_outcome_ids(store)), None)
    if outcome_id is None:
        raise InputError("The study has not found its outcome yet. Try again once it has rows.")
    place = "hash(e.id)"
    if order == "extremes":
        up, down = (
            f"row_number() OVER (ORDER BY {_VALUE} {way}, c.label {way}, e.id {way})"
            for way in ("ASC", "DESC")
        )
        place = f"least({up}, {down})"
    query = f"""SELECT e.id FROM {_CELLS} AND e.part = 'exploration' ORDER BY {place}, e.id
        LIMIT {_EXAMPLES} OFFSET {(page - 1) * _EXAMPLES:d}"""
    ids = [id for (id,) in store.rows(query, design.exposure_id if design else outcome_id)]
    entities, texts = store.each(Entity, ids), dict(store.fields(Text, "id", "text", id=ids))

    def values(property_id: str) -> dict[str, float | str | None]:
        cells = store.cells(store.get(Property, property_id), entities).items()
        return {id: round(v, 3) if isinstance(v := c.answer, float) else v for id, c in cells}

    outcomes, explanations = values(outcome_id), values(design.exposure_id) if design else {}
    return [
        Example(
            text=_opening(texts.get(entity.id, entity.label)),
            outcome=outcomes.get(entity.id),
            explanation=explanations.get(entity.id),
        )
        for entity in entities
    ]


@reads
def marks(store: Store) -> list[Marks]:
    """Two copies of a table have the same lowest hashes. A mere id needs its column's name too."""
    query = f"""SELECT left(md5(coalesce(t.text, lower(e.name) || ?)), 12) AS mark, {_VALUE},
        c.label FROM {_CELLS} ORDER BY mark LIMIT {_MARKS}"""
    found = []
    for prop in store.each(Property, _outcome_ids(store)[:_MARKED_OUTCOMES]):
        rows = store.rows(query, "" if has_names(store) else prop.name, prop.id)
        found.append({mark: value if label is None else label for mark, value, label in rows})
    return found


def _outcome_ids(store: Store) -> list[str]:
    named = find_column(store.all(Property), info(store).arguments.get("outcome", ""))
    return [id for (id,) in store.fields(Sweep, "outcome_id")] or ([named.id] if named else [])


def _opening(text: str) -> str:
    """By bytes, which follow tokens in any script."""
    fitting = text.encode()[:_BYTES_OF_AN_EXAMPLE].decode(errors="ignore")
    return shorten(text, len(fitting))
