"""Several rows under one name: one entity measured again, or namesakes?

A test takes its rows to be independent, so an entity that is measured again gives it one row.
"""

import random
import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from armchair.memory.records import InputError

from ..text.countries import EITHER, country
from ..text.matching import letters
from ..text.names import without_footnotes
from .sheet import ENTITY_HEADERS, YEAR, Sheet, is_id, key, some, text_of
from .summaries import aggregates, are_countries
from .values import is_missing

Groups = list[list[int]]


def _header(words: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![^\W_])(?:{words})(?![^\W_])")


TIME = _header(
    "year|yr|date|day|week|month|quarter|period|time|timepoint|timestamp|wave|round|season|visit"
    "|session|fy|jahr|datum|welle|année|annee|año|ano|anno|fecha"
)
_MOMENT = re.compile(
    rf"(?:FY ?)?{YEAR.pattern}(?:[-/. ]?[QMWH]?\d{{1,4}}(?:[-/.]\d\d?(?:[ T].*)?)?)?"
    r"|\d\d?[-/.]\d\d?[-/.]\d{2,4}|(?:Q\d|[A-Z][a-z]{2,8})[ -]\d{4}"
)
_ORIGIN = _header("born|birth|dob|died|death|founded|built|released?|published|established")
_PLACE = _header("state|country|county|region|province|district|city|town|canton|department")
PERSON = re.compile(
    r"(?:respondent|resp|participant|subject|person|panell?ist|user|case|individual)"
    r"(?:_?(?:id|no|number|code))?|p?id|entity|name"
)
ASPECT = re.compile(r"sex|gender|age_?(?:group|band|class)")
INDICATOR = re.compile(r"(?:indicator|series|variable|measure|metric)(?:_name|_label)?")
_DATED_NAME = re.compile(rf"[ ,_(-]+{YEAR.pattern}\)?$")
_MOST_NAMESAKES = 3  # a name in more years than this is no coincidence
_FEWEST_NAMES = 5  # to see a pattern in
_SAMPLED = 200


@dataclass(frozen=True)
class Repeats:
    groups: Groups  # each entity's rows
    by: list[int]  # the columns in which one entity's rows differ

    def choose(self, seed: int, merit: Callable[[int], Any]) -> list[int]:
        """For each entity, a random one of its rows that have the most merit."""
        chance = random.Random(f"{seed} rows")
        return [
            max(rows, key=lambda row: (merit(row), chance.random())) if len(rows) > 1 else rows[0]
            for rows in self.groups
        ]

    def description(self, sheet: Sheet) -> str:
        """Empty if no entity has several rows."""
        count = sum(len(rows) > 1 for rows in self.groups)
        by = " and ".join(sheet.columns[column] for column in self.by)
        return bool(count) * (
            f"{count:,} of the {len(self.groups):,} entities have several rows"
            f"{f', by {by}' if by else ' that are alike'}. Each counts once, by one row drawn at "
            "random from those that can be used"
        )


def is_time(sheet: Sheet, column: int) -> bool:
    """A column that says when a row was measured. A year of birth says who it is."""
    header = key(sheet.columns[column])
    if _ORIGIN.search(header):
        return False
    texts = [text_of(row[column]) for row in sheet.rows[:_SAMPLED]]
    texts = [text for text in texts if not is_missing(text)]
    if sum(bool(_MOMENT.fullmatch(text)) for text in texts) > 0.9 * len(texts):
        return True
    return bool(TIME.fullmatch(re.sub(r"^(?:survey|study)_|_(?:no|number|id)$", "", header)))


def find_repeats(sheet: Sheet, names: Sequence[str], context: Sequence[int]) -> Repeats:
    """Refuses a table in which the two cannot be told apart."""
    undated = [_DATED_NAME.sub("", name) for name in names[:_SAMPLED]]
    countries = are_countries(names) or are_countries(undated)
    identities = {name: _identity(name, countries) for name in set(names)}
    named = _grouped(
        (row for row, name in enumerate(names) if name), lambda r: identities[names[r]]
    )
    if all(len(rows) == 1 for rows in named):
        return Repeats(named, [])
    varying = [column for column in range(len(sheet.columns)) if _varies(sheet, named, column)]
    times = [column for column in varying if is_time(sheet, column)]
    if kinds := [c for c in varying if INDICATOR.fullmatch(key(sheet.columns[c]))]:
        raise InputError(
            f"{sheet.source} has a row for each {sheet.columns[kinds[0]]}, so one column holds "
            "different quantities. Give each quantity a column, or a table, of its own."
        )
    aspects, apart = [], []
    for column in (c for c in context if c in varying and c not in times):
        header = key(sheet.columns[column])
        if countries or (_is_crossed(sheet, named, column) and ASPECT.fullmatch(header)):
            aspects.append(column)
        elif _numbers_the_rows(sheet, named, column, times):
            continue
        elif _is_crossed(sheet, named, column) and not (
            _PLACE.search(header) and max(map(len, _split(sheet, named, times))) <= _MOST_NAMESAKES
        ):
            raise InputError(
                f"{sheet.source} has most names once for each {sheet.columns[column]}. If those "
                "rows are one entity, a test would count it several times: keep one of them. If "
                'they are namesakes, write that in their names, as in "Portland (Maine)".'
            )
        else:
            apart.append(column)
    groups, by = _split(sheet, named, apart), [*times, *aspects]
    differing = [rows for rows in groups if not _alike(sheet, names, rows)]
    unexplained = [rows for rows in _split(sheet, differing, by) if not _alike(sheet, names, rows)]
    dated = countries and any(map(_DATED_NAME.search, names))
    if unexplained and not dated:
        raise _unclear(sheet, names, unexplained, "")
    long = countries or _mostly_repeated(groups) or max(map(len, groups)) > _MOST_NAMESAKES
    if differing and not long:
        raise _unclear(sheet, names, differing, f", each with its own {sheet.columns[by[0]]}")
    return Repeats(groups, by)


def refuse_namesakes(sheet: Sheet, names: Sequence[str], context: Sequence[int]) -> None:
    """Rows with one name and context must be copies, or one entity in a long table."""
    named = _grouped((row for row, name in enumerate(names) if name), lambda r: names[r].casefold())
    groups = _split(sheet, named, context)
    differing = [rows for rows in groups if not _alike(sheet, names, rows)]
    if not differing or are_countries(names):
        return
    varying = [c for c in range(len(sheet.columns)) if _varies(sheet, differing, c)]
    times = [column for column in varying if is_time(sheet, column)]
    many = max(map(len, groups)) > _MOST_NAMESAKES
    crossed = [
        column
        for column in varying
        if _is_crossed(sheet, groups, column, 1 if column in times else _FEWEST_NAMES)
        and (many or not _PLACE.search(key(sheet.columns[column])))
    ]
    in_series = sum(len(rows) for rows in groups if len(rows) > _MOST_NAMESAKES) * 2 > len(names)
    if crossed or (times and in_series) or (_mostly_repeated(groups) and (times or in_series)):
        # What is the same in the rows of most names says who they are: not two things at one time.
        traits = [c for c in varying if _is_steady(sheet, differing, c)]
        at_once = [
            rows for rows in _split(sheet, differing, times) if not _alike(sheet, names, rows)
        ]
        a_panel = set(times) & set(crossed) and len(at_once) * 2 < len(_split(sheet, groups, times))
        differing = [r for r in at_once if a_panel or any(_varies(sheet, [r], c) for c in traits)]
    if differing:
        by = [sheet.columns[c] for c in varying if _varies(sheet, differing[:1], c)]
        raise _unclear(sheet, names, differing, f" that differ in {some(by)}")


def people_once(sheet: Sheet, seed: int, wanted: Sequence[str]) -> tuple[Sheet, str]:
    """A survey's table with one row for each person, and a sentence if some had several."""
    sheet.aside.update(aggregates([text_of(value) for value in sheet.values(0)], groups=False))
    if lines := [str(sheet.lines[row]) for row in sorted(sheet.aside)]:
        sheet.notes.append(f"{sheet.source}: left out the totals or notes on line {some(lines)}.")
    sheet = sheet.of_rows([row for row in range(len(sheet.rows)) if row not in sheet.aside])
    people = [c for c, header in enumerate(sheet.columns) if PERSON.fullmatch(key(header))]
    if not people:
        return sheet, ""
    column = min(people, key=lambda c: key(sheet.columns[c]) in ENTITY_HEADERS)
    ids = ["" if is_missing(value) else text_of(value) for value in sheet.values(column)]
    groups = _grouped(range(len(ids)), lambda row: ids[row].casefold() or row)
    # Two people may share a name, and in some surveys "subject" is what they study.
    by_chance = key(sheet.columns[column]) in ("name", "subject")
    times = [
        c for c in range(len(sheet.columns)) if _varies(sheet, groups, c) and is_time(sheet, c)
    ]
    unexplained = [rows for rows in _split(sheet, groups, times) if not _alike(sheet, ids, rows)]
    if len(groups) == len(ids) or (by_chance and (unexplained or not _mostly_repeated(groups))):
        return sheet, ""
    if unexplained:
        raise InputError(
            f"{sheet.source} has several rows for the {sheet.columns[column]} "
            f"{some([ids[rows[0]] for rows in unexplained])}, and no wave or date tells them "
            "apart. Keep one row for each person, or give different people different ids."
        )
    repeats = Repeats(groups, times)
    rows = repeats.choose(seed, lambda row: sum(not is_missing(v) for v in sheet.rows[row]))
    kept = [
        c
        for c, header in enumerate(sheet.columns)
        if c not in (column, *times) or key(header) in map(key, wanted)
    ] or [column]
    described = repeats.description(sheet).replace("entities", "people", 1)
    sheet = sheet.of_rows(rows)
    values = [[row[c] for c in kept] for row in sheet.rows]
    return replace(sheet, columns=[sheet.columns[c] for c in kept], rows=values), described


def _identity(name: str, countries: bool) -> str:
    bare = without_footnotes(name)
    code = country(_DATED_NAME.sub("", bare)) if countries else None
    return code if code and code != EITHER else (letters(bare) or bare) + name.replace(bare, "")


def _grouped(rows: Iterable[int], label: Callable[[int], Hashable]) -> Groups:
    groups = defaultdict(list)
    for row in rows:
        groups[label(row)].append(row)
    return list(groups.values())


def _cell(sheet: Sheet, row: int, column: int) -> str:
    return text_of(sheet.rows[row][column]).casefold()


def _split(sheet: Sheet, groups: Groups, columns: Sequence[int]) -> Groups:
    return [
        part
        for rows in groups
        for part in _grouped(rows, lambda row: tuple(_cell(sheet, row, c) for c in columns))
    ]


def _varies(sheet: Sheet, groups: Groups, column: int) -> bool:
    return any(
        _cell(sheet, row, column) != _cell(sheet, rows[0], column)
        for rows in groups
        for row in rows[1:]
    )


def _alike(sheet: Sheet, names: Sequence[str], rows: list[int]) -> bool:
    """One row, or copies of it, however each spells the name."""
    return len(rows) == 1 or not any(
        _varies(sheet, [rows], column) and not text_of(value).startswith(names[rows[0]])
        for column, value in enumerate(sheet.rows[rows[0]])
    )


def _mostly_repeated(groups: Groups) -> bool:
    return sum(len(rows) > 1 for rows in groups) * 2 >= len(groups) >= _FEWEST_NAMES


def _is_steady(sheet: Sheet, groups: Groups, column: int) -> bool:
    return sum(_varies(sheet, [rows], column) for rows in groups) * 2 < len(groups)


def _is_crossed(sheet: Sheet, groups: Groups, column: int, fewest: int = _FEWEST_NAMES) -> bool:
    """Most names have the same few values, as by design. Namesakes fall where they may."""
    sets = [{_cell(sheet, row, column) for row in rows} for rows in groups]
    values = len(set().union(*sets))
    full = sum(len(own) > 1 and len(own) * 2 > values for own in sets)
    return full == len(groups) >= fewest or full * 2 >= len(groups) >= _FEWEST_NAMES


def _numbers_the_rows(sheet: Sheet, groups: Groups, column: int, times: list[int]) -> bool:
    """An id for each row of a long table says nothing of who the row is about."""
    return (
        is_id(sheet.columns[column])
        and any(_is_crossed(sheet, groups, time) for time in times)
        and all(len(rows) == 1 for rows in _split(sheet, groups, [column]))
    )


def _unclear(sheet: Sheet, names: Sequence[str], groups: Groups, detail: str) -> InputError:
    repeated = list(dict.fromkeys(names[rows[0]] for rows in groups))
    lines = " and ".join(str(sheet.lines[row]) for row in groups[0][:2])
    return InputError(
        f"{sheet.source} has several rows for {some(repeated)} (as on lines {lines}){detail}, and "
        "nothing shows whether they are one entity or namesakes. For one entity, keep one row. For "
        "namesakes, give --context a column that says who each is, such as a place or an author, "
        "or write that in their names. If the rows have no names, give each an id."
    )
