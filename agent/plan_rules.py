"""What a plan must satisfy, whoever wrote it. Nothing here calls a model."""

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import permutations
from typing import Any, TypeVar

from pydantic import ValidationError

from armchair.memory.records import (
    FEWEST_TRAITS,
    PLACEBO,
    InputError,
    Plan,
    PlannedColumn,
    Property,
    Record,
    Variable,
)
from armchair.memory.store import Store
from armchair.tools.sheets.sheet import some
from armchair.tools.text.names import tidy
from armchair.tools.text.words import key_words, words

R = TypeVar("R", bound=Record)

_CHOICES = ("test", "direction", "kind", "realm")  # whatever their letter case
_TELLS_THE_AIM = re.compile(r"\bhypothes[ie]s\b.* that\b|\b(we|i) (expect|predict|believe|think)\b")
_REASONS_FROM = {
    "given",
    "because",
    "since",
    "considering",
    "assuming",
    "despite",
    "although",
    "being",
}
_RATING_LEVELS = range(3, 10)
CONDITION = re.compile(r"\s*(<=|=|>)\s*")


def columns_in_hand(store: Store, population_id: str) -> list[Property]:
    """The user's own, and those that passed their pilot."""
    piloted = {id for (id,) in store.fields(Variable, "property_id", population_id=population_id)}
    props = store.all(Property, population_id=population_id)
    return [p for p in props if (p.supplied or p.id in piloted) and p.name != PLACEBO]


def find_column(props: Sequence[Property], name: str) -> Property | None:
    return next((prop for prop in props if name and _key(prop.name) == _key(name)), None)


def named_columns(props: Sequence[Property], names: Iterable[str]) -> list[Property]:
    found = {name: find_column(props, name) for name in names}
    if unknown := [name for name, prop in found.items() if prop is None]:
        offered = some([prop.name for prop in props], 30) or "none"
        raise InputError(
            f"There is no column {unknown[0]!r} to test. --properties and --data offer: {offered}."
        )
    return list(filter(None, found.values()))


def tidied(value: Any, field: str = "") -> Any:
    """A plan's fields, from how a person typed them."""
    if isinstance(value, Mapping):
        return {
            str(key).casefold(): tidied(each, str(key).casefold()) for key, each in value.items()
        }
    if isinstance(value, list):
        return [tidied(each) for each in value]
    if isinstance(value, str):
        return tidy(value).casefold() if field in _CHOICES else tidy(value)
    return value


def read_record(kind: type[R], fields: object, what: str = "The plan") -> R:
    try:
        return kind.model_validate(fields)
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"])) or "it"
        raise InputError(f"{what} is malformed, at {where}: {first['msg']}.") from None


def read_plan(fields: object) -> Plan:
    plan = read_record(Plan, fields)
    if any(column.variable_id for column in plan.columns):
        raise InputError("The plan is malformed: give a column by its name, not by variable_id.")
    if any(column.phrases for column in plan.columns):
        raise InputError("In one test, give a column of phrases with --properties.")
    return plan


def check_plan(plan: Plan, in_hand: Sequence[Property], population: str = "") -> None:
    """Raises InputError with the reason."""
    _check_shape(plan)
    for column in plan.columns:
        check_column(column, in_hand)
    names = [_key(column.name) for column in plan.columns]
    questions = [column.question for column in plan.columns if column.question]
    if len(set(names)) < len(names) or len(set(questions)) < len(questions):
        raise InputError(
            "The exposure, outcome, covariates and subgroup must be different columns."
        )
    kinds = {c.name: (find_column(in_hand, c.name) or c).kind for c in plan.columns}
    sides = [kinds[side.name] for side in (plan.exposure, plan.outcome) if side]
    if plan.test == "share" and sides[0] not in ("binary", "category"):
        raise InputError("A share is of a yes/no column, or of one level of a category.")
    if plan.level and plan.outcome:
        own = find_column(in_hand, plan.outcome.name) or plan.outcome
        levels = own.levels if own.kind == "category" else []
        if plan.level not in levels:
            known = f"Its levels are: {', '.join(levels)}" if levels else "It is no category"
            raise InputError(f"{plan.outcome.name} has no level {plan.level!r}. {known}.")
    if plan.test != "share" and plan.sign and "category" in sides:
        raise InputError("A category has no direction: leave the direction out.")
    named = [plan.population.plural, plan.population.singular] if plan.population else []
    everywhere = key_words(" ".join([population, *named]))
    for column, other in permutations(plan.columns, 2):
        is_group = plan.subgroup and other is plan.subgroup.column
        if not is_group and (other not in plan.covariates or column in plan.covariates):
            check_blind(column, other, everywhere)


def _check_shape(plan: Plan) -> None:
    given = [name for name in ("exposure", "outcome", "traits") if getattr(plan, name)]
    needed = {"share": ["outcome"], "types": ["traits"]}.get(plan.test, ["exposure", "outcome"])
    if given != needed:
        raise InputError(f"A plan whose test is {plan.test} takes just {' and '.join(needed)}.")
    if plan.traits and len(plan.traits) < FEWEST_TRAITS:
        raise InputError(f"Types need {FEWEST_TRAITS} traits or more.")
    if plan.covariates and not plan.exposure:
        raise InputError(f"A plan whose test is {plan.test} takes no covariates.")
    if plan.subgroup and not CONDITION.match(plan.subgroup.condition):
        raise InputError("A subgroup's condition is =yes, =no, =LEVEL, >NUMBER or <=NUMBER.")


def check_column(column: PlannedColumn, in_hand: Sequence[Property]) -> None:
    def refuse(problem: str) -> InputError:
        return InputError(f"The column {column.name!r} {problem}.")

    if not words(column.name):
        raise InputError("Each column of a plan needs a name.")
    if not column.is_spelled_out:
        if find_column(in_hand, column.name) is None:
            known = ", ".join(prop.name for prop in in_hand[:30]) or "none"
            raise refuse(f"is unknown, so give its kind and question. The columns are: {known}")
    elif column.indicators:
        if len(set(column.indicators)) < 2:
            raise refuse("needs two or more different indicators")
    elif column.kind is None:
        raise refuse("needs a kind: binary, ordinal, number or category")
    elif column.kind == "category" and len(set(column.levels)) < 2:
        raise refuse("needs two or more levels")
    elif (
        column.kind == "ordinal" and column.max is None and len(column.levels) not in _RATING_LEVELS
    ):
        raise refuse("is a rating, so it needs 3 to 9 levels that say what each step means")
    if column.min is not None and column.max is not None and column.min >= column.max:
        raise refuse("needs a min below its max")


def check_blind(column: PlannedColumn, other: PlannedColumn, everywhere: set[str]) -> None:
    """A question may share a word with the other side, as "share of the population" does."""
    theirs = key_words(other.name) - key_words(column.name) - everywhere
    for text in (column.question, column.opposite, *column.indicators, " ".join(column.levels)):
        shared = theirs & key_words(text)
        names_it = shared == theirs and (other.kind == "binary" or len(theirs) > 1)
        reasons_from_it = 2 * len(shared) >= len(theirs) and _REASONS_FROM & set(words(text))
        if (shared and (names_it or reasons_from_it)) or _TELLS_THE_AIM.search(text.casefold()):
            raise InputError(
                f"The question for {column.name!r} gives the hypothesis away: {text!r}. Ask about "
                f"that one thing, with no word of {other.name!r} or of what is expected."
            )


def _key(name: str) -> tuple[str, ...]:
    return tuple(words(name.replace("_", " ")))
