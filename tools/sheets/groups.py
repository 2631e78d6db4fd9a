"""Rows that are not independent, such as one speaker's or one restaurant's."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass

import pandas as pd

from armchair.memory.records import InputError

from .sheet import Sheet, is_id, some, text_of
from .values import MOST_LEVELS, is_missing, is_number, is_sentence

NONE = "none"
_FEWEST_GROUPS = 10
_SHARING = 0.25  # of the rows, that have another's value


@dataclass(frozen=True)
class Repeating:
    column: int
    groups: int


def group_labels(sheet: Sheet, column: int) -> list[str]:
    """Empty for a row that is in no group."""
    return ["" if is_missing(v) else text_of(v).casefold() for v in sheet.values(column)]


def named_group(sheet: Sheet, name: str) -> int | None:
    if name.casefold() == NONE and sheet.find(name) is None:
        return None
    labels = group_labels(sheet, column := sheet.index(name))
    if (count := len(set(labels) - {""})) + labels.count("") < _FEWEST_GROUPS:
        raise InputError(
            f"{sheet.source} has only {count} different values of {name!r}, and an interval needs "
            f"{_FEWEST_GROUPS} groups. To allow for so few, give the column as --covariate."
        )
    return column


def plain_group(sheet: Sheet, used: Collection[int], outcome: int | None) -> int | None:
    """The column that plainly groups the rows, if any does. The sheet notes all that may.

    Allowing for groups that do not matter costs little, and ignoring those that do gives false
    findings. Of several, it is the one within whose groups the outcome is least like chance.
    """
    found = [r for c in range(len(sheet.columns)) if c not in used and (r := _repeating(sheet, c))]
    plain = [each for each in found if each.groups > MOST_LEVELS]
    chosen = max(
        plain,
        key=lambda each: _likeness(sheet, each.column, outcome) if plain[1:] else 0,
        default=None,
    )
    if chosen:
        sheet.notes.append(
            f"{sheet.source}: rows repeat by {sheet.columns[chosen.column]!r}, so each of its "
            f"{chosen.groups:,} values is a group, as with --group. If they are independent, give "
            f"--group {NONE}."
        )
    if others := [repr(sheet.columns[each.column]) for each in found if each != chosen]:
        sheet.notes.append(
            f"{sheet.source}: rows {'also ' * bool(chosen)}repeat by {some(others)}. If rows with "
            "one value are not independent, give that column as --group."
        )
    return chosen.column if chosen else None


def _repeating(sheet: Sheet, column: int) -> Repeating | None:
    """Labels or whole numbers. A column of fractions is a measurement."""
    counts = Counter(filter(None, group_labels(sheet, column)))
    numbers = [label for label in counts if is_number(label)]
    is_named = is_id(sheet.columns[column]) or not numbers
    if len(counts) < (_FEWEST_GROUPS if is_named else MOST_LEVELS + 1):
        return None
    if not all(map(str.isdecimal, numbers)) or sum(map(is_sentence, counts)) * 2 > len(counts):
        return None
    sharing = sum(count for count in counts.values() if count > 1)
    return Repeating(column, len(counts)) if sharing >= _SHARING * len(sheet.rows) else None


def _likeness(sheet: Sheet, column: int, outcome: int | None) -> float:
    """How far the groups' sums of the outcome spread, beyond or short of chance."""
    if outcome is None:
        return 0
    said = pd.Series(group_labels(sheet, outcome))
    numbers = pd.to_numeric(said, errors="coerce")
    values = (numbers if numbers.count() * 2 > len(said) else said == said.mode()[0]).astype(float)
    centred = (values - values.mean()).fillna(0)
    sums = centred.groupby(group_labels(sheet, column)).sum().drop("", errors="ignore")
    return abs(float((sums**2).sum() / max((centred**2).sum(), 1e-12)) - 1)
