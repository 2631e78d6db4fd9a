"""A table of a user's own values. Nothing is converted: an id of 007 stays 007."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from armchair.memory.records import InputError

from ..text.names import UNSEEN, tidy

MOST_ROWS = 1_000_000
MOST_COLUMNS = 2_000
MOST_BYTES = 500_000_000
TITLE_LINES = 10
ENTITY_HEADERS = ("entity", "name")
YEAR = re.compile(r"(?:1[5-9]|20)\d\d")

Line = tuple[int, list[Any]]  # a row with its line number in the file


@dataclass
class Sheet:
    source: str
    columns: list[str]
    rows: list[list[Any]]
    lines: list[int]
    notes: list[str] = field(default_factory=list)
    separator: str | None = None
    titles: list[str] = field(default_factory=list)  # what stands above the header
    headers: list[list[str]] = field(default_factory=list)  # by column, each row of its header
    aside: set[int] = field(default_factory=set)  # rows that are no entity, and have no values
    path: Path | None = None
    # By a column's key: the rows that a model filled, each with the document that it read, if any.
    estimates: dict[str, dict[int, str]] = field(default_factory=dict)

    def find(self, name: str) -> int | None:
        return next((i for i, own in enumerate(self.columns) if key(own) == key(name)), None)

    def index(self, name: str) -> int:
        found = self.find(name)
        if found is None:
            raise InputError(
                f"{self.source} has no column {name!r}. It has: {', '.join(self.columns)}."
            )
        return found

    def values(self, column: int) -> list[Any]:
        values = [row[column] for row in self.rows]
        for row in self.aside:
            values[row] = None
        return values

    def of_rows(self, rows: Sequence[int]) -> "Sheet":
        kept, lines = [self.rows[row] for row in rows], [self.lines[row] for row in rows]
        return replace(self, rows=kept, lines=lines, aside=set(), estimates={})

    def declare_estimated(self, name: str) -> None:
        self.index(name)
        known = self.estimates.get(key(name), {})
        self.estimates[key(name)] = dict.fromkeys(range(len(self.rows)), "") | known

    def is_estimate(self, row: int, column: int) -> bool:
        return bool(self.estimates) and row in self.estimates.get(key(self.columns[column]), ())

    def details(self, names: Sequence[str]) -> list[str]:
        """For each row, these columns as "state: Maine; year: 1990"."""
        columns = list(map(self.index, names))
        return [
            "; ".join(f"{self.columns[i]}: {text_of(row[i])}" for i in columns if text_of(row[i]))
            for row in self.rows
        ]

    def where(self, row: int) -> str:
        return f"{self.source}, line {self.lines[row]}"


def key(name: str) -> str:
    """Column names match whatever their case, and with spaces for underscores."""
    return re.sub(r"[\s_]+", "_", tidy(name).casefold())


def is_id(header: str) -> bool:
    return bool(re.fullmatch(r"(.*_)?(id|zip|postcode)", key(header)))


def text_of(value: Any) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else tidy(str(value))


def is_blank(value: Any) -> bool:
    return value is None or (isinstance(value, str) and not value.strip())


def some(items: Sequence[str], most: int = 8) -> str:
    return ", ".join(items[:most]) + (
        f" and {len(items) - most:,} more" if len(items) > most else ""
    )


def make_sheet(source: str, columns: list[str], lines: list[Line]) -> Sheet:
    check_size(source, len(lines), len(columns))
    if not lines:
        raise InputError(f"{source} has no rows.")
    repeated = [name for name, count in Counter(map(key, columns)).items() if count > 1]
    if repeated:
        what = f"are called {repeated[0]!r}" if repeated[0] else "have no name"
        raise InputError(f"{source}: two columns {what}. Give each its own name.")
    columns = [UNSEEN.sub("", name) for name in columns]
    return Sheet(source, columns, [row for _, row in lines], [line for line, _ in lines])


def check_size(source: str, rows: int, columns: int) -> None:
    if rows > MOST_ROWS or columns > MOST_COLUMNS:
        raise too_large(source)


def too_large(source: str) -> InputError:
    return InputError(
        f"{source} is too large. The limits are {MOST_ROWS:,} rows, {MOST_COLUMNS:,} columns and "
        f"{MOST_BYTES // 10**6} MB; split it."
    )
