"""Find the table in a file as people save it: its separator, its header and its rows."""

import csv
import io
import re
from collections import Counter
from itertools import islice
from typing import Any

from armchair.memory.records import InputError

from .sheet import ENTITY_HEADERS, Line, Sheet, is_blank, key, make_sheet, text_of

TITLE_LINES = 10
_SEPARATORS = ",\t;|"
_LINES_SAMPLED = 200


def find_separator(text: str) -> str | None:
    """The one that splits most lines into the same number of fields. None for a single column."""
    if declared := re.match(r"\s*sep=(.)\n", text):
        return declared[1]
    sample = "".join(line for line in islice(io.StringIO(text), _LINES_SAMPLED) if line.strip())

    def fit(separator: str) -> tuple[float, int]:
        try:
            rows = list(csv.reader(io.StringIO(sample), delimiter=separator, skipinitialspace=True))
        except csv.Error:
            return 0, 0
        widths = Counter(len(row) for row in rows if len(row) > 1)
        if not widths or (len(rows[0]) == 1 and key(rows[0][0]) in ENTITY_HEADERS):
            return 0, 0
        width, count = widths.most_common(1)[0]
        return (count / len(rows), width) if widths.total() * 2 >= len(rows) else (0, 0)

    best = max(_SEPARATORS, key=fit)
    return best if fit(best)[0] else None


def delimited_lines(source: str, text: str, separator: str | None) -> list[Line]:
    text = re.sub(r"\A(\s*)sep=.\n", r"\1\n", text)
    reader = csv.reader(io.StringIO(text), delimiter=separator or "\x1f", skipinitialspace=True)
    try:
        lines = [(reader.line_num, row) for row in reader if any(map(str.strip, row))]
    except csv.Error as error:
        raise InputError(
            f"{source}, line {reader.line_num}: {error}. Is a quote unclosed?"
        ) from None
    # An unclosed quote swallows the rest of the file without an error.
    if lines and lines[-1][1][-1].endswith("\n") and not text.rstrip().endswith('"'):
        start = lines[-2][0] + 1 if len(lines) > 1 else 1
        raise InputError(f"{source}, line {start}: a quote is opened and never closed.")
    return lines


def from_lines(source: str, lines: list[Line], notes: list[str] | None = None) -> Sheet:
    if not lines:
        raise InputError(f"{source} is empty.")
    start = _header_position([row for _, row in lines[:_LINES_SAMPLED]])
    (header_line, header), body = lines[start], lines[start + 1 :]
    for line, row in body:
        if not all(map(is_blank, row[len(header) :])):
            raise InputError(
                f"{source}, line {line}: {len(row)} fields, but the header on line {header_line} "
                f"has {len(header)}. Put quotes around a value that holds the separator."
            )
        row += [""] * (len(header) - len(row))
    used = [
        i
        for i, name in enumerate(header)
        if not is_blank(name) or any(not is_blank(r[i]) for _, r in body)
    ]
    if len(used) < len(header) or any(len(row) > len(header) for _, row in body):
        body = [(line, [row[i] for i in used]) for line, row in body]
    sheet = make_sheet(source, [text_of(header[i]) for i in used], body)
    sheet.notes += notes or []
    if start:
        sheet.notes.append(f"{source}: took line {header_line} as the header.")
    return sheet


def _header_position(rows: list[list[Any]]) -> int:
    """Titles and export details fill fewer cells than the header does."""
    for position, row in enumerate(rows[:TITLE_LINES]):
        if any(key(text_of(value)) == "entity" for value in row):
            return position
    filled = [sum(not is_blank(value) for value in row) for row in rows]
    # The header may leave one cell blank, over an index column.
    least = max(filled) if max(filled) < 4 else max(filled) - 1
    for position, (row, count) in enumerate(zip(rows[:TITLE_LINES], filled, strict=False)):
        over_index = count == max(filled) - 1 >= 2 and is_blank(row[0])
        if count >= max(least, min(max(filled), 3)) or over_index:
            return position
        if any(key(text_of(value)) == "name" for value in row) and len(row) >= max(filled):
            return position
    return 0
