"""A page's lines as a reader takes them: unwrapped, and with the headings that have no mark."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from ..text.countries import country
from ..text.names import tidy
from .tables import cells_of

PLAIN = 9  # the depth of a heading that is only a short line
_TIME = r"[\[(]?\d\d?:\d\d(?::\d\d)?[\])]?"
_NUMBERING = r"\d{1,2}(?:\.\d+)*[.)] "
# A field or a speaker, as in "Area: " or "[00:12] Dr. Lee: ".
LABEL = re.compile(
    rf"(?:{_TIME} ?|{_NUMBERING})?(?P<name>(?:(?i:Dr|Mrs?|Ms|Prof)\. )?[^.:?!\u3002\uff1a\uff1f]"
    rf"{{1,60}}?)(?: ?{_TIME})?(?::(?: |$)|\uff1a ?)"
)
_SPEAKER = re.compile(rf"{_TIME} [^\W\d][\w ]{{0,30}}:?|[^\W\d][\w ]{{0,30}}(?: {_TIME}:?|\d:)")
_MARKED = re.compile(r"(#+) +(.*)|(=+) *(.+?) *=+")
_BULLET = re.compile(r"[-*+•:\N{EN DASH}] +")
_SHORT = re.compile(r"(?![a-z])[^\W\d](?:[^\d:;!?\uff1a]|\b\d{4}\b(?=\)?:?$)){0,60}:?")
_STOPS = tuple(".!?\u3002\uff01\uff1f\u061f\u0964")
_ASKED = re.compile("[?\uff1f\u061f]")
_OPEN_ENDED = re.compile(
    r"(?:,|\b(?:the|a|an|of|in|at|for|to|by|and|is|was|are|were|has|had|about|with))$"
)
_MOST_WORDS = 7
_FULL_LINE = 55  # characters; a line this long was wrapped


@dataclass(frozen=True)
class Line:
    text: str
    depth: int = 0  # of a heading
    cell: tuple[str, str] | None = None  # in a table: what its row and its column are called


def outline(text: str) -> list[Line]:
    found: list[Line] = []
    for barred, group in groupby(text.splitlines(), key=lambda line: "|" in line):
        lines = list(group)
        rows = [cells for line in lines if barred and (cells := cells_of(tidy(line)))]
        found += _cells(rows) if 0 < len(rows) < len(lines) else map(_classified, _unwrapped(lines))
    return [Line(line.text) if _is_a_reply(found, at) else line for at, line in enumerate(found)]


def bare(heading: str) -> str:
    return re.sub(rf"^{_NUMBERING}", "", heading).strip("*_ ").removesuffix(":")


def asks(text: str) -> bool:
    return bool(_ASKED.match(text.rstrip("\"')\u201d\u2019\u300d*_ ")[-1:]))


def _cells(rows: list[list[str]]) -> Iterator[Line]:
    """Each with the names of its row and column. Two columns may be fields, with no header."""
    header = rows[0]
    paired = len(header) == 2 and not any(re.fullmatch(r"\d{4}", name) for name in header)
    if not paired:
        yield Line(", ".join(filter(None, header)), cell=("", ""))
    for name, *values in rows[not paired :]:
        for column, value in enumerate(values or [""], 1):
            above = header[column] if column < len(header) else ""
            above = "" if paired and not name.isdigit() else above
            yield Line(f"{', '.join(filter(None, [name, above]))}: {value}", cell=(name, above))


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
    if line.endswith((*_STOPS, ":")) or _MARKED.fullmatch(line) or _SPEAKER.fullmatch(line):
        return False
    if following[0] in "#=" or _BULLET.match(following) or re.match(_NUMBERING, following):
        return False
    if _OPEN_ENDED.search(line):
        return True
    if LABEL.match(following) or _SPEAKER.fullmatch(following):
        return False
    if first and line.istitle() and _classified(line).depth:  # a name, over its own text
        return False
    if re.match(r"[a-z0-9(]", following):
        return True
    return len(line) >= _FULL_LINE and not _classified(following).depth


def _classified(line: str) -> Line:
    if re.fullmatch(r"[-=_* ]{3,}", line):  # a rule ends what stood above it
        return Line("", PLAIN)
    if marked := _MARKED.fullmatch(line):
        return Line(marked[2] or marked[4] or "", len(marked[1] or marked[3]))
    line = line[bullet.end() :] if (bullet := _BULLET.match(line)) else line
    short = re.sub(r" \([^()]*\)$", "", bare(line))
    is_a_title = _SHORT.fullmatch(short) and not short.endswith((*_STOPS, ","))
    if _SPEAKER.fullmatch(line) or (
        len(short.split()) <= _MOST_WORDS and (is_a_title or (", " in short and country(short)))
    ):
        return Line(line, PLAIN)
    return Line(line)


def _is_a_reply(lines: list[Line], at: int) -> bool:
    """A short line such as "Yes" heads nothing, if it is all of a reply, or of a speaker's."""
    if lines[at].depth != PLAIN or not lines[at].text:
        return False
    second, first = (lines[at - back] if at >= back else Line("") for back in (2, 1))
    following = lines[at + 1] if at + 1 < len(lines) else Line("?", PLAIN)
    if _ASKED.search(first.text):
        return asks(following.text)
    return bool(_ASKED.search(second.text)) and bool(first.depth and following.depth)
