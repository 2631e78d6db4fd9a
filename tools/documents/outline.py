"""A page's lines as a reader takes them: unwrapped, and with the headings that have no mark."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from ..text.countries import country
from ..text.names import tidy
from .tables import cells_of

PLAIN = 9  # the depth of a heading that is only a short line
_MARKED = re.compile(r"(#+) *(.*)|(=+) *(.*?) *=+")
_BULLET = re.compile(r"(?:[-*+•:\N{EN DASH}]|\d{1,2}(?:\.\d+)*[.)]) +")
_SHORT = re.compile(r"(?![a-z])[^\W\d](?:[^\d:;!?]|\b\d{4}\b(?=\)?:?$)){0,60}(?<![.,]):?")
_OPEN_ENDED = re.compile(
    r"(?:,|\b(?:the|a|an|of|in|at|for|to|by|and|is|was|are|were|has|had|about|with))$"
)
_FIELD = re.compile(r"[^.:]{1,60}:(?: |$)")
_MOST_WORDS = 7
_FULL_LINE = 55  # characters; a line this long was wrapped


@dataclass(frozen=True)
class Line:
    text: str
    depth: int = 0  # of a heading

    @property
    def field(self) -> tuple[str, str] | None:
        found = _FIELD.match(self.text)
        return (found[0].rstrip(": "), self.text[found.end() :]) if found else None


Table = list[list[str]]


def outline(text: str) -> Iterator[Line | Table]:
    for barred, group in groupby(text.splitlines(), key=lambda line: "|" in line):
        lines = list(group)
        rows = [cells for line in lines if barred and (cells := cells_of(tidy(line)))]
        if 0 < len(rows) < len(lines):
            yield rows
        else:
            yield from map(_classified, _unwrapped(lines))


def _unwrapped(lines: list[str]) -> Iterator[str]:
    held: list[str] = []
    for line in map(tidy, lines):
        if held and line and _runs_on(held[-1], line, len(held) == 1):
            if re.search("[a-z]-$", held[-1]) and line[0].islower():  # a word, broken in two
                line = held.pop()[:-1] + line
        elif held:
            yield " ".join(held)
            held = []
        held += [line] * bool(line)
    yield from [" ".join(held)] * bool(held)


def _runs_on(line: str, following: str, first: bool) -> bool:
    if line[-1] in ".:!?" or _MARKED.fullmatch(line):
        return False
    if following[0] in "#=" or _BULLET.match(following):
        return False
    if _OPEN_ENDED.search(line):
        return True
    if _FIELD.match(following):
        return False
    if first and line.istitle() and _classified(line).depth:  # a name, over its own text
        return False
    if re.match(r"[a-z0-9(]", following):
        return True
    return len(line) >= _FULL_LINE and not _classified(following).depth


def _classified(line: str) -> Line:
    if marked := _MARKED.fullmatch(line):
        return Line(marked[2] or marked[4] or "", len(marked[1] or marked[3]))
    line = line[bullet.end() :] if (bullet := _BULLET.match(line)) else line
    bare = line.strip("*_ ")
    if re.fullmatch(r"[-=_* ]{3,}", line):  # a rule ends what stood above it
        return Line("", PLAIN)
    short = re.sub(r" \([^()]*\)$", "", bare)
    if len(short.split()) <= _MOST_WORDS and (
        _SHORT.fullmatch(short) or (", " in short and country(short))
    ):
        return Line(bare.removesuffix(":"), PLAIN)
    return Line(line)
