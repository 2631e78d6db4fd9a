"""Find a model's estimates in a user's table, by the ledgers that were written beside them.

The table may have been renamed, sorted, extended or saved in another format, so cells are known
again by their entity and value.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import pandas as pd

from armchair.memory.records import InputError

from ..text.matching import letters
from .files import read_text
from .layout import delimited_lines, find_separator
from .sheet import Sheet, key, text_of
from .values import YES_NO, is_missing, read_numbers

LEDGER_ENDING = ".cells.csv"
BLIND_ENDING = "_estimate"

Value = float | str
ByName = dict[str, set[Value]]

_EDITED = 0.05  # the share of a copy's cells that may differ
_FEWEST_TELLING = 5
_SAME_ORDER = 0.98
_SAMPLED = 2000


def mark_estimates(sheet: Sheet, names: Sequence[str], *, corrected_too: bool = False) -> None:
    """A cell that the user changed is theirs, unless `corrected_too`."""
    ledgers = sorted(sheet.path.parent.glob(f"*{LEDGER_ENDING}")) if sheet.path else []
    if not (sheet.path and ledgers):
        return
    names = list(map(_identity, names))
    columns = {header: _values(sheet, c) for c, header in enumerate(sheet.columns)}
    for ledger in ledgers:
        is_own = ledger.name == sheet.path.stem + LEDGER_ENDING
        for written, estimates in _read_ledger(ledger).items():
            rows = [row for row, name in enumerate(names) if name in estimates]
            for header, values in columns.items():
                pairs = [(names[row], values[row]) for row in rows[:_SAMPLED]]
                same_name = key(header) == written
                if written == key(header) + BLIND_ENDING:  # the user's own, however well it was met
                    continue
                if not ((is_own and same_name) or _is_a_copy(pairs, estimates, same_name)):
                    continue
                whole = corrected_too or _is_rescaled(pairs, estimates)
                if found := {
                    row
                    for row in rows
                    if values[row] is not None and (whole or values[row] in estimates[names[row]])
                }:
                    sheet.estimates.setdefault(key(header), set()).update(found)
                    sheet.notes.append(
                        f"{sheet.source}: {len(found):,} values of {header} are a model's "
                        f"estimates, as {ledger.name} shows."
                    )


def _read_ledger(path: Path) -> dict[str, ByName]:
    """By column. An export's ledger also stands for the means that it writes beside a column."""
    text = read_text(path)
    lines = iter(delimited_lines(str(path), text, find_separator(text)))
    header = next(lines, (0, []))[1]
    columns: dict[str, ByName] = defaultdict(lambda: defaultdict(set))
    for _, row in lines:
        cell = defaultdict(str, zip(header, row, strict=False))
        if cell["state"] in ("estimated", "taught") and (answer := cell["value"] or cell["label"]):
            name, column = _identity(cell["entity"]), key(cell["column"])
            columns[column][name].add(_value(answer))
            if "current" in cell:
                columns[f"{column}_tested"][name].add(_value(cell["expected"] or answer))
    return columns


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


def _values(sheet: Sheet, column: int) -> list[Value | None]:
    numbers: list[float | None] = [None] * len(sheet.rows)
    with suppress(InputError):
        numbers = read_numbers(sheet, column, [])
    return [
        None if is_missing(cell) else _value(text_of(cell if number is None else number))
        for cell, number in zip(sheet.values(column), numbers, strict=True)
    ]


def _is_a_copy(pairs: list[tuple[str, Value | None]], estimates: ByName, same_name: bool) -> bool:
    """True values agree with good estimates too, but not so often, beyond the commonest value."""
    given = {(name, value) for name, value in pairs if value is not None}
    same = {name: value for name, value in given if value in estimates[name]}
    telling = len(same) - max(Counter(same.values()).values(), default=0)
    differing = len({name for name, _ in given}) - len(same)
    return telling >= _FEWEST_TELLING and differing <= _EDITED * telling * same_name


def _is_rescaled(pairs: list[tuple[str, Value | None]], estimates: ByName) -> bool:
    """Rounded, or put in another unit: most of its numbers changed, but not their order."""
    both = [
        (value, estimate)
        for name, value in pairs
        for estimate in estimates[name]
        if isinstance(value, float) and isinstance(estimate, float)
    ]
    if sum(value != estimate for value, estimate in both) * 2 <= len(both):
        return False
    return abs(pd.DataFrame(both).corr("spearman").iloc[0, 1]) > _SAME_ORDER
