"""Find a table's header, which may lie under titles and take several rows."""

from dataclasses import dataclass
from typing import Any

from .sheet import TITLE_LINES, YEAR, is_blank, key, text_of
from .values import is_missing, is_number

_MOST_ROWS = 3

Row = list[Any]


@dataclass(frozen=True)
class Header:
    start: int
    end: int  # the first row of the body
    names: list[str]
    parts: list[list[str]]  # all that stands over each column, from the top


def find_header(rows: list[Row]) -> Header:
    start = _position(rows)
    end = start + 1
    while end - start < _MOST_ROWS and _continues(rows[end - 1], rows[end : end + 20]):
        end += 1
    # The row that names the first column is the header proper.
    relabelled = text_of(rows[end - 1][0]) not in ("", text_of(rows[start][0]))
    main = end - 1 if relabelled and _spans(rows[start]) else start
    while start and end - start < _MOST_ROWS and _groups(rows[start - 1], rows[start]):
        start -= 1
    width = max(map(len, rows[start:end]))
    tiers = [[*map(text_of, row), *[""] * (width - len(row))] for row in rows[start:end]]
    own = list(tiers[main - start])
    for upper, lower in reversed(list(zip(tiers, tiers[1:], strict=False))):  # noqa: RUF007
        for column in range(2, width):  # saved as text, a merged cell is in its first column only
            if not upper[column] and lower[column] and lower[column - 1]:
                upper[column] = upper[column - 1]
    parts = [list(dict.fromkeys(filter(None, column))) for column in zip(*tiers, strict=True)]
    named = [key(name) for name, above in zip(own[1:], parts[1:], strict=True) if above]
    enough = all(named) and len(set(named)) == len(named)
    names = [(enough and name) or " ".join(above) for name, above in zip(own, parts, strict=True)]
    return Header(start, end, names, parts)


def _continues(header: Row, below: list[Row]) -> bool:
    """A row with no name that has units, labels or years where the rest have numbers."""
    if len(below) < 2:
        return False
    first, *cells = map(text_of, below[0])
    if key(first) not in ("", key(text_of(header[0])), "unit", "units") and not _spans(header):
        return False
    if any(is_number(cell) and not YEAR.fullmatch(cell) for cell in cells):
        return False
    for column, cell in enumerate(cells, 1):
        rest = [text_of(row[column]) for row in below[1:] if column < len(row)]
        numbers = [text for text in rest if is_number(text) and not YEAR.fullmatch(text)]
        if not is_missing(cell) and len(numbers) * 2 > len(rest):
            return first != "" or not all(is_blank(row[0]) for row in below)
    return False


def _groups(above: Row, header: Row) -> bool:
    """Whether a row names groups of the columns under it. A title is one cell."""
    corner, own = text_of(above[0]), text_of(header[0])
    if len(above) != len(header) or (corner and own and corner != own and not _spans(header)):
        return False
    groups = [text for value in above[1:] if (text := text_of(value))]
    return len(groups) > 1 or (bool(groups) and (_spans(header) or not own))


def _spans(row: Row) -> bool:
    """Whether it repeats a name or leaves a gap, and so cannot name the columns by itself."""
    names = "\n".join(key(text_of(value)) for value in row).strip().split("\n")
    return len(set(names) - {""}) < len(names)


def _position(rows: list[Row]) -> int:
    """Titles and export details fill fewer cells than the header does."""
    for position, row in enumerate(rows[:TITLE_LINES]):
        if any(key(text_of(value)) == "entity" for value in row):
            return position
    filled = [_filled(row) for row in rows]
    # The width that a quarter of the rows reach, so that a stray side note does not set it.
    width = sorted(filled, reverse=True)[len(filled) // 4]
    first = next((position for position, count in enumerate(filled) if count > 1), 0)
    for position, (row, count) in enumerate(zip(rows[:TITLE_LINES], filled, strict=False)):
        over_index = count >= 2 and is_blank(row[0])
        if count + over_index >= max(width, min(max(filled), 2)):
            years = all(YEAR.match(text_of(v)) for v in row if _has_digits([v]))
            grouped = position > 0 and years and is_blank(rows[position - 1][0])
            is_data = _has_digits(row) and not _has_digits(rows[first]) and not grouped
            return first if is_data and len(rows[first]) >= len(row) else position
    return 0


def _filled(row: Row) -> int:
    texts = [text for value in row if (text := text_of(value))]
    return 1 if len(texts) == len(row) and len(set(texts)) == 1 else len(texts)  # a merged title


def _has_digits(row: Row) -> bool:
    return any(text_of(value)[:1].isdigit() for value in row)
