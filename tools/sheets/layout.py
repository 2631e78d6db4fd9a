"""Find the table in a file as people save it: its separator, its header and its rows."""

import csv
import io
import re
from collections import Counter
from itertools import islice
from pathlib import Path

from armchair.memory.records import InputError

from .headers import find_header
from .sheet import (
    ENTITY_HEADERS,
    MOST_BYTES,
    TITLE_LINES,
    Line,
    Sheet,
    is_blank,
    key,
    make_sheet,
    text_of,
)
from .summaries import footer_start

_SEPARATORS = "\t;|,"  # a tie goes to the one that is rarer inside values
_LINES_SAMPLED = 200

csv.field_size_limit(max(csv.field_size_limit(), MOST_BYTES))  # a cell may hold a whole document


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


def from_lines(source: str, lines: list[Line]) -> Sheet:
    if not lines:
        raise InputError(f"{source} is empty.")
    header = find_header([row for _, row in lines[:_LINES_SAMPLED]])
    header_line, body, width = lines[header.start][0], lines[header.end :], len(header.names)
    footer = footer_start(body)
    for at, (line, row) in enumerate(body):
        if len(row) > width and not all(map(is_blank, row[width:])):
            if at < footer:
                raise InputError(
                    f"{source}, line {line}: {len(row)} fields, but the header on line "
                    f"{header_line} has {width}. Quote any value that holds the separator."
                )
            row[:] = [", ".join(filter(None, map(text_of, row)))]
        row += [""] * (width - len(row))
    again = {at for at, (_, row) in enumerate(body) if width > 1 and row == lines[header.start][1]}
    if titled := [at for at in again if at and len(set(map(text_of, body[at - 1][1])) - {""}) == 1]:
        raise InputError(
            f"{source}, line {body[min(titled) - 1][0]}: a second table begins, under its own "
            "title. Give each table its own file, or say in a column which rows are which."
        )
    used = [
        i for i, name in enumerate(header.names) if name or any(not is_blank(r[i]) for _, r in body)
    ]
    if len(used) < width or any(len(row) > width for _, row in body):
        body = [(line, [row[i] for i in used]) for line, row in body]
    sheet = make_sheet(source, _unmarked([header.names[i] for i in used]), body)
    sheet.headers = [_unmarked(header.parts[i]) for i in used]
    sheet.titles = [
        " ".join(dict.fromkeys(filter(None, map(text_of, row)))) for _, row in lines[: header.start]
    ]
    sheet.aside = {*again, *range(footer, len(body))}
    if header.end - header.start > 1:
        last = lines[header.end - 1][0]
        sheet.notes.append(f"{source}: took lines {header_line} to {last} as the header.")
    elif header.start:
        sheet.notes.append(f"{source}: took line {header_line} as the header.")
    return sheet


def _unmarked(names: list[str]) -> list[str]:
    """Less the footnote marks that cannot be a unit, as in "km²" or "[m]"."""
    bare = [re.sub(r"(?<=[\w)]{2})(?:[*†‡]+|\[\d+\])$", "", name) for name in names]
    return bare if len(set(bare)) == len(bare) else names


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
    body = list(zip(sheet.lines, sheet.rows, strict=True))
    sheet.aside = set(range(footer_start(body), len(body)))
    if header is None and in_a_table:
        sheet.notes.append(
            f"{source}: took {names[0]!r} as a name. If it is a header, call it entity."
        )
    elif header is not None and key(names[header]) not in ENTITY_HEADERS:
        sheet.notes.append(f"{source}: took {names[header]!r} as the header.")
    return sheet
