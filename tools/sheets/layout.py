"""Find the table in a file as people save it: its separator, its header and its rows."""

import csv
import io
import re
from collections import Counter
from itertools import islice
from pathlib import Path
from typing import Any

from armchair.memory.records import InputError

from .sheet import ENTITY_HEADERS, Line, Sheet, is_blank, key, make_sheet, text_of

TITLE_LINES = 10
_SEPARATORS = "\t;|,"  # a tie goes to the one that is rarer inside values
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
    delimiter = separator or "\x1f"
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True)
    lines, start = [], 1
    try:
        for row in reader:
            if any(map(str.strip, row)):
                lines.append((start, row))
            start = reader.line_num + 1
    except csv.Error:
        raise InputError(
            f"{source}, line {start}: a quote is opened and does not close at the end of its value."
        ) from None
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


def name_list(source: str, lines: list[Line]) -> Sheet:
    """One column, which may or may not have a header."""
    names = [text_of(row[0]) for _, row in lines]
    headers = (i for i, name in enumerate(names[:TITLE_LINES]) if key(name) in ENTITY_HEADERS)
    header = next(headers, None)
    in_a_table = not source.lower().endswith(".txt")
    if header is None and in_a_table and len(names) > 1:
        # "country" above Peru and Chile, or "Planet" in planets.csv
        uncapitalised = names[0].islower() and not any(name.islower() for name in names[1:])
        if uncapitalised or key(Path(source).stem) in (key(names[0]), f"{key(names[0])}s"):
            header = 0
    sheet = make_sheet(source, ["entity"], lines if header is None else lines[header + 1 :])
    if header is None and in_a_table:
        sheet.notes.append(
            f"{source}: took {names[0]!r} as a name. If it is a header, call it entity."
        )
    elif header is not None and key(names[header]) not in ENTITY_HEADERS:
        sheet.notes.append(f"{source}: took {names[header]!r} as the header.")
    return sheet


def _header_position(rows: list[list[Any]]) -> int:
    """Titles and export details fill fewer cells than the header does."""
    for position, row in enumerate(rows[:TITLE_LINES]):
        if any(key(text_of(value)) == "entity" for value in row):
            return position
    filled = [sum(not is_blank(value) for value in row) for row in rows]
    # The width that a quarter of the rows reach, so that a stray side note does not set it.
    width = sorted(filled, reverse=True)[len(filled) // 4]
    first = next((position for position, count in enumerate(filled) if count > 1), 0)
    for position, (row, count) in enumerate(zip(rows[:TITLE_LINES], filled, strict=False)):
        over_index = count >= 2 and is_blank(row[0])
        if count + over_index >= max(width, min(max(filled), 2)):
            is_data = _has_digits(row) and not _has_digits(rows[first])
            return first if is_data and len(rows[first]) >= len(row) else position
    return 0


def _has_digits(row: list[Any]) -> bool:
    return any(text_of(value)[:1].isdigit() for value in row)
