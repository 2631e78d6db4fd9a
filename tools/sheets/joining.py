"""Join a second table to the first, by name."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

from armchair.memory.records import InputError

from ..text.matching import NameIndex, letters
from .repeats import is_time
from .sheet import Sheet, is_blank, key, some, text_of
from .values import is_missing


class Named(NamedTuple):
    sheet: Sheet
    name_column: int
    names: list[str]


def join(left: Named, right: Named, context: Sequence[str]) -> None:
    """An outer join into `left`: its rows keep their order, and its values win."""
    mine, theirs = left.sheet, right.sheet
    own_names, names = left.names, right.names
    times = [name for column, name in enumerate(mine.columns) if is_time(mine, column)]
    long = len(set(filter(None, names))) < sum(map(bool, names))
    keys = dict.fromkeys(map(key, [*context, *(times if long else [])]))
    shared = [name for name in keys if None not in (mine.find(name), theirs.find(name))]
    # Each year of an entity takes its one row of the other table. Namesakes must not.
    lacking = set(keys) - {*shared, *map(key, times)}
    rows_of: dict[tuple[str, str], list[int]] = defaultdict(list)
    for row, label in enumerate(_labels(mine, own_names, shared)):
        rows_of[label].append(row)
    targets = [
        left.name_column if column == right.name_column else _column_for(mine, name)
        for column, name in enumerate(theirs.columns)
    ]
    spellings = _spellings(own_names, names)
    matched, added, conflicts = set(), [], []
    for row, label in enumerate(_labels(theirs, [spellings.get(n, n) for n in names], shared)):
        if label[0] and label in matched:
            raise InputError(
                f"{theirs.where(row)}: {names[row]!r} appears twice, so the join is ambiguous. "
                "Name a column of both tables that tells its rows apart with --context; or, if "
                "only this table has several years, give it first."
            )
        matched.add(label)
        if not label[0] or label not in rows_of:
            added.append(names[row])
            rows_of[label] = [len(mine.rows)]
            if row in theirs.aside:
                mine.aside.add(len(mine.rows))
            mine.rows.append([None] * len(mine.columns))
            mine.lines.append(theirs.lines[row])
        elif len(rows_of[label]) > 1 and lacking:
            raise InputError(
                f"{theirs.where(row)}: {names[row]!r} matches several rows of {mine.source}. "
                "Give both tables the --context columns."
            )
        for index, (column, target) in product(rows_of[label], enumerate(targets)):
            own, value = mine.rows[index], theirs.rows[row][column]
            adds = target != left.name_column and not is_missing(value)
            if is_blank(own[target]) or (adds and is_missing(own[target])):
                own[target] = value
                if theirs.is_estimate(row, column):
                    name = key(mine.columns[target])
                    mine.estimates.setdefault(name, {})[index] = theirs.estimates[name][row]
            elif adds and key(text_of(own[target])) != key(text_of(value)):
                conflicts.append(f"{text_of(own[left.name_column])} ({mine.columns[target]})")
    alone = [own_names[rows[0]] for label, rows in rows_of.items() if label not in matched]
    respelt = [
        f"{name} = {own}" for name, own in spellings.items() if letters(name) != letters(own)
    ]
    mine.notes += theirs.notes
    for listed, message in [
        (alone, f"Not in {theirs.source}"),
        (added, f"Only in {theirs.source}, and added at the end"),
        (respelt, f"Matched under another name in {theirs.source}"),
        (conflicts, f"{theirs.source} disagrees, and the earlier table's value is kept"),
    ]:
        if distinct := list(dict.fromkeys(filter(None, listed))):
            mine.notes.append(f"{message}: {some(distinct, 20)}.")


def _spellings(own: Sequence[str], others: Sequence[str]) -> dict[str, str]:
    """The first table's spelling of the second's names, where each is the other's only match."""
    mine, theirs = (list({n.casefold(): n for n in names if n}.values()) for names in (own, others))
    forth, back, known = NameIndex(mine), NameIndex(theirs), {name.casefold() for name in mine}
    return {
        name: mine[found]
        for position, name in enumerate(theirs)
        if name.casefold() not in known
        and (found := forth.find(name)) is not None
        and back.find(mine[found]) == position
    }


def _labels(sheet: Sheet, names: Sequence[str], context: list[str]) -> list[tuple[str, str]]:
    return [(n.casefold(), key(c)) for n, c in zip(names, sheet.details(context), strict=True)]


def _column_for(sheet: Sheet, name: str) -> int:
    if sheet.find(name) is None:
        sheet.columns.append(name)
        for row in sheet.rows:
            row.append(None)
    return sheet.index(name)
