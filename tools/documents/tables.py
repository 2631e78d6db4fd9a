"""Tables inside a document's text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

_VALUE = r"(?:[-\u2212]?[$€£]?\d[\d.,]*%?[*†]*|\.\.+|[-\u2013\u2014]|n/?a)"
_ROW = re.compile(rf"\s*([^\W\d][^\d:|]{{0,60}}?)((?:[ \t]+{_VALUE})+)\s*")
_RULE = re.compile(r"[\s|:+=-]*-{2,}[\s|:+=-]*|\|[|: ]*-[|: -]*")
_GAP = re.compile(r" {2,}|\t+")
_FEWEST_ROWS = 3
_LONGEST_CAPTION = 200


@dataclass(frozen=True)
class TextTable:
    captions: list[str]  # the headings above it, and the line just before it
    rows: list[tuple[int, list[str]]]  # each with its line


def with_bars(rows: list[list[str]]) -> list[str]:
    lines = ["| " + " | ".join(cell.replace("|", "/") for cell in row) + " |" for row in rows]
    return [*lines[:1], "|---" * len(rows[0]) + "|", *lines[1:]] if rows else []


def cells_of(line: str) -> list[str] | None:
    """None for a line that is not a row with bars, and no cells for the rule under a header."""
    if "|" not in line:
        return None
    if _RULE.fullmatch(line.strip()):
        return []
    inner = line.strip().removeprefix("|").removesuffix("|")
    return [cell.strip() for cell in re.split(r"(?<!\\)\|", inner)]


def tables_in(text: str) -> Iterator[TextTable]:
    headings, before = dict[int, str](), ""
    numbered = enumerate(text.split("\n"), 1)
    for barred, group in groupby(numbered, key=lambda each: "|" in each[1]):
        lines = list(group)
        if barred:
            rows = [(number, cells) for number, line in lines if (cells := cells_of(line))]
            if 1 < len(rows) < len(lines):
                yield TextTable([*filter(None, [*headings.values(), before])], rows)
            before = ""
            continue
        for _, line in lines:
            if heading := re.match(r"(#+) *(.*)", line):
                depth = len(heading[1])
                headings = {d: each for d, each in headings.items() if d < depth}
                headings[depth], before = heading[2], ""
            elif line.strip():
                before = line.strip()[-_LONGEST_CAPTION:]


def mark_aligned_tables(text: str) -> str:
    """Put bars in each run of lines that are a name and the same count of numbers."""
    done: list[str] = []
    for count, group in groupby(text.split("\n"), key=_count_of_values):
        lines = list(group)
        rows = [[m[1], *m[2].split()] for line in lines if count and (m := _ROW.fullmatch(line))]
        above = len(done) - 1 - (len(done) > 1 and bool(_RULE.fullmatch(done[-1])))
        if len(rows) < _FEWEST_ROWS:
            done += lines
        elif all(re.fullmatch(r"(19|20)\d\d", value) for value in rows[0][1:]) and not any(
            re.fullmatch(r"\d{4}", value) for value in rows[1][1:]
        ):
            done += with_bars(rows)  # the years are its header
        elif done and (header := _header(done[above], count)):
            done[above:] = with_bars([header, *rows])
        else:
            done += lines
    return "\n".join(done)


def _count_of_values(line: str) -> int:
    match = _ROW.fullmatch(line) if len(line) < 300 else None
    return len(match[2].split()) if match else 0


def _header(line: str, count: int) -> list[str] | None:
    """None unless it is plain which words stand over which column."""
    if line.startswith("#") or line.rstrip().endswith((".", ":")):
        return None
    cells = _GAP.split(line.strip())
    if len(cells) == 1:
        cells = line.split(maxsplit=1) if count == 1 else line.split()
    return cells if len(cells) == count + 1 else None
