"""Find a model's estimates in a user's table, by the ledgers that were written beside them.

The table may have been renamed, sorted, extended or saved in another format, so cells are known
again by their entity and value.
"""

import csv
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from functools import cache, partial
from pathlib import Path

import pandas as pd

from armchair.memory.records import BY_A_MODEL, InputError

from ..text.matching import letters
from .sheet import Sheet, key, text_of
from .values import YES_NO, is_missing, read_numbers

LEDGER_ENDING = ".cells.csv"
BLIND_ENDING = "_estimate"

Value = float | str
ByName = dict[str, dict[Value, str]]  # with the document that each was read from
Cells = list[tuple[str, Value | None]]  # with their entities' names

_EDITED = 0.05  # the share of a copy's cells that may differ
_FEWEST_TELLING = 5
_SAME_ORDER = 0.98
_SAMPLED = 500
_OF_A_LEDGER = {"entity", "column", "value", "state", "expected"}


def mark_estimates(sheet: Sheet, names: Sequence[str], *, corrected_too: bool = False) -> None:
    """A cell that the user changed is theirs, unless `corrected_too`."""
    if sheet.path is None:
        return
    cells = cache(partial(_cells, sheet, names))
    for ledger in sorted(sheet.path.parent.glob(f"*{LEDGER_ENDING}")):
        is_own = ledger.name == sheet.path.stem + LEDGER_ENDING
        known = list(map(_identity, names))
        for written, estimates in _read_ledger(ledger, set(known)).items():
            rows = tuple(
                r for r, name in enumerate(known) if name in estimates and r not in sheet.aside
            )
            for column, header in enumerate(map(key, sheet.columns)):
                if written == header + BLIND_ENDING:  # the user's own, however well it was met
                    continue
                sample, same_name = (
                    cells(column, rows[:: len(rows) // _SAMPLED + 1]),
                    header == written,
                )
                if not ((is_own and same_name) or _is_a_copy(sample, estimates, same_name)):
                    continue
                whole = corrected_too or _is_rescaled(sample, estimates)
                if found := {
                    row: max(estimates[name].values())
                    for row, (name, value) in zip(rows, cells(column, rows), strict=True)
                    if value is not None and (whole or value in estimates[name])
                }:
                    sheet.estimates.setdefault(header, {}).update(found)
                    sheet.notes.append(
                        f"{sheet.source}: {len(found):,} values of {sheet.columns[column]} are a "
                        f"model's estimates, as {ledger.name} shows."
                    )


def _read_ledger(path: Path, names: set[str]) -> dict[str, ByName]:
    """By column. An export's ledger also stands for the means that it writes beside a column.

    It is read line by line, as it can be many times as long as any table.
    """
    columns: dict[str, ByName] = defaultdict(lambda: defaultdict(dict))
    identity = cache(_identity)
    with (
        suppress(OSError, csv.Error),
        path.open(encoding="utf-8-sig", errors="replace", newline="") as file,
    ):
        lines = csv.DictReader(file, restval="")
        for cell in lines if set(lines.fieldnames or ()) >= _OF_A_LEDGER else ():
            name, answer = identity(cell["entity"]), cell["value"] or cell.get("label")
            if answer and name in names and cell["state"] in BY_A_MODEL:
                column, address = cell["column"], cell.get("address", "")
                columns[column][name][_value(answer)] = address
                if "current" in cell:
                    columns[f"{column}_tested"][name][_value(cell["expected"] or answer)] = address
    return {key(column): estimates for column, estimates in columns.items()}


def _identity(label: str) -> str:
    """Less its --context, which a later command may give differently."""
    name = (
        label.partition(": ")[0].rpartition(" (")[0]
        if label.endswith(")") and ": " in label
        else ""
    )
    return letters(name or label) or label


def _value(text: str) -> Value:
    """A spreadsheet keeps only so many digits."""
    with suppress(ValueError):
        return float(f"{float(text):.6g}")
    return YES_NO.get(text.casefold(), text.casefold())


def _cells(sheet: Sheet, names: Sequence[str], column: int, rows: Sequence[int]) -> Cells:
    part = sheet.of_rows(rows)
    numbers: list[float | None] = [None] * len(rows)
    with suppress(InputError):
        numbers = read_numbers(part, column, [])
    texts = (
        text_of(cell if n is None else n)
        for cell, n in zip(part.values(column), numbers, strict=True)
    )
    return [
        (_identity(names[row]), None if is_missing(text) else _value(text))
        for row, text in zip(rows, texts, strict=True)
    ]


def _is_a_copy(cells: Cells, estimates: ByName, same_name: bool) -> bool:
    """True values agree with good estimates too, but not so often, beyond the commonest value."""
    given = {(name, value) for name, value in cells if value is not None}
    same = {name: value for name, value in given if value in estimates[name]}
    telling = len(same) - max(Counter(same.values()).values(), default=0)
    differing = len({name for name, _ in given}) - len(same)
    return telling >= _FEWEST_TELLING and differing <= _EDITED * telling * same_name


def _is_rescaled(cells: Cells, estimates: ByName) -> bool:
    """Rounded, or put in another unit: most of its numbers changed, but not their order."""
    both = [
        (value, estimate)
        for name, value in cells
        for estimate in estimates[name]
        if isinstance(value, float) and isinstance(estimate, float)
    ]
    if sum(value != estimate for value, estimate in both) * 2 <= len(both):
        return False
    return abs(pd.DataFrame(both).corr("spearman").iloc[0, 1]) > _SAME_ORDER
