"""A design that a person spells out by its columns' names."""

import re
from collections.abc import Sequence

from armchair.memory.records import (
    Design,
    InputError,
    Plan,
    PlannedColumn,
    PlannedSubgroup,
    Property,
    Record,
    Subgroup,
)
from armchair.tools.cells.parsing import parse_value
from armchair.tools.sheets.sheet import key, some

from .plan_rules import read_plan

_CONDITION = re.compile(r"\s*(<=|=|>)\s*")


def subgroup_column(condition: str) -> str:
    return _CONDITION.split(condition)[0]


def named_design(
    records: Sequence[Record],
    exposure: str,
    outcome: str,
    direction: int,
    covariates: Sequence[str],
    subgroup: str | None,
) -> Design:
    props = {key(record.name): record for record in records if isinstance(record, Property)}

    def named(name: str) -> Property:
        if key(name) not in props:
            raise InputError(
                f"There is no column {name!r} to test. --properties and --data offer: "
                f"{some(list(props), 30) or 'none'}."
            )
        return props[key(name)]

    x, y, *others = map(named, (exposure, outcome, *covariates))
    if direction and "category" in (x.kind, y.kind):
        raise InputError("A category has no direction: leave out --direction.")
    design = Design(
        id="h1",
        exposure_id=x.id,
        outcome_id=y.id,
        direction=direction,
        covariate_ids=[prop.id for prop in others],
        subgroup=subgroup_of(subgroup, named(subgroup_column(subgroup))) if subgroup else None,
    )
    if len(set(design.column_ids)) < len(design.column_ids):
        raise InputError(
            "The exposure, outcome, covariates and subgroup must be different columns."
        )
    return design


def named_plan(
    exposure: str,
    outcome: str,
    direction: str | None,
    covariates: Sequence[str],
    subgroup: str | None,
) -> Plan:
    """The same, for columns that an earlier run holds."""
    x, y, *others = (PlannedColumn(name=name[:120]) for name in (exposure, outcome, *covariates))
    plan = Plan(exposure=x, outcome=y).but(direction=direction or "either", covariates=others)
    return _within(plan, subgroup)


def share_plan(outcome: str, share: float, direction: str | None, subgroup: str | None) -> Plan:
    """`outcome` is a yes/no column, or a category with one level: fate=deposed."""
    if not 0 < share < 1:
        raise InputError("--share is between 0 and 1, such as 0.5 for one half.")
    name, _, level = (part.strip()[:120] for part in outcome.partition("="))
    plan = Plan(test="share", outcome=PlannedColumn(name=name), share=share, level=level)
    return _within(plan.but(direction=direction or "either"), subgroup)


def types_plan(traits: Sequence[str], subgroup: str | None) -> Plan:
    columns = [{"name": name} for name in traits]
    return _within(read_plan({"test": "types", "traits": columns}), subgroup)


def question_of(plan: Plan) -> str:
    """The run's question, where a person named the columns and made no claim."""
    first, *others = (f'"{column.name or column.question}"' for column in plan.columns)
    if plan.test == "share":
        side = {"positive": "above", "negative": "below"}.get(plan.direction, "other than")
        level = f" of {plan.level}" * bool(plan.level)
        return f"Is the share with {first}{level} {side} {plan.share:.0%}?"
    if plan.test == "types":
        return f"Do {some([first, *others])} form types?"
    more, less = {"positive": ("more ", "more "), "negative": ("more ", "less ")}.get(
        plan.direction, ("", "")
    )
    return f"Does {more}{first} go with {less}{others[0]}?"


def _within(plan: Plan, subgroup: str | None) -> Plan:
    if not subgroup:
        return plan
    name = subgroup_column(subgroup)
    column, condition = PlannedColumn(name=name[:120]), subgroup.removeprefix(name).strip()[:120]
    return plan.but(subgroup=PlannedSubgroup(column=column, condition=condition))


def subgroup_of(condition: str, prop: Property) -> Subgroup:
    _, sign, value = (*_CONDITION.split(condition, maxsplit=1), "", "")[:3]
    numeric = prop.kind in ("number", "ordinal")
    answer = parse_value(
        value, prop.but(kind="number", min=None, max=None) if numeric else prop
    ).answer
    if answer is None or numeric == (sign == "="):
        example = (
            f"{prop.name}>10 or {prop.name}<=10"
            if numeric
            else f"{prop.name}={(prop.levels or ['yes'])[0]}"
        )
        raise InputError(f"Write the subgroup as {example}.")
    if isinstance(answer, str):
        return Subgroup(
            property_id=prop.id, description=f'with {prop.label} "{answer}"', level=answer
        )
    if numeric:
        description = f"with {prop.label} {'above' if sign == '>' else 'of at most'} {answer:g}"
        return Subgroup(
            property_id=prop.id, description=description, split=answer, above=sign == ">"
        )
    description = f'{"with" if answer else "without"} "{prop.label}"'
    return Subgroup(property_id=prop.id, description=description, above=bool(answer))
