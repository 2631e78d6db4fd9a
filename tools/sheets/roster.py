"""The user's entities: which column names them, and what tells namesakes apart."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import TypeAlias

import pandas as pd

from armchair.memory.records import Entity, InputError, stable_id

from ..frames.parts import part_at
from ..text.names import UNSEEN, without_footnotes
from .joining import join
from .reading import TableSource, from_records, read_names, read_sheet
from .repeats import INDICATOR, Repeats, find_repeats, is_time
from .sheet import ENTITY_HEADERS, Sheet, is_blank, is_id, key, some, text_of
from .summaries import aggregates, are_countries
from .values import is_number

EntitySource: TypeAlias = TableSource | Sequence[str]

_LONGEST_NAME = 1000
_SAMPLED = 1000


@dataclass
class Roster:
    sheet: Sheet
    name_column: int
    context: Sequence[str] = ()
    joined: bool = False

    def __post_init__(self) -> None:
        self._footers = set(self.sheet.aside)
        context = [c for name in self.context if (c := self.sheet.find(name)) is not None]
        for row, column in product(self.sheet.rows, [self.name_column, *context]):
            if isinstance(text := row[column], str) and not text.isascii():
                row[column] = UNSEEN.sub("", text)
        self.sheet.aside.update(aggregates(self.written_names()))

    @cached_property
    def names(self) -> list[str]:
        """Empty for a row that is no entity. Not to be read before the joins."""
        aside = self.sheet.aside
        return ["" if row in aside else name for row, name in enumerate(self.written_names())]

    def written_names(self) -> list[str]:
        """Less footnote marks, unless they are all that tells two names apart: Alien and Alien³."""
        names = [text_of(row[self.name_column]) for row in self.sheet.rows]
        for row in self._footers:
            names[row] = ""
        bare = {name: without_footnotes(name) for name in set(names)}
        if len(set(bare.values())) < len(bare) == sum(map(bool, names)) + ("" in bare):
            uses = Counter(bare.values())
            bare = {name: own if uses[own] == 1 else name for name, own in bare.items()}
        return [bare[name] for name in names]

    def contexts(self, columns: Sequence[str] | None = None) -> list[str]:
        found = [self.sheet.index(name) for name in (self.context if columns is None else columns)]
        return [
            "; ".join(
                f"{self.sheet.columns[i]}: {text_of(row[i])}" for i in found if text_of(row[i])
            )
            for row in self.sheet.rows
        ]

    def entities(
        self, population_id: str, seed: int, rows: Collection[int] | None = None
    ) -> list[Entity | None]:
        """One for each of the rows that has a name, else None. Rows that read alike are one."""
        names = [name * (rows is None or row in rows) for row, name in enumerate(self.names)]
        labels = list(zip(names, self.contexts(), strict=True))
        distinct = dict.fromkeys(label for label in labels if label[0])
        made = {
            (name, context): Entity(
                id=stable_id(population_id, name, context, seed),
                population_id=population_id,
                name=name,
                context=context,
                part=part_at(position, seed, population_id),
            )
            for position, (name, context) in enumerate(distinct)
        }
        return [made.get(label) for label in labels]

    def repeats(self) -> Repeats:
        return find_repeats(self.sheet, self.names, list(map(self.sheet.index, self.context)))

    def namesakes(self) -> list[str]:
        folded = [
            (n.casefold(), c.casefold()) for n, c in zip(self.names, self.contexts(), strict=True)
        ]
        written = dict(zip(folded, self.names, strict=True))
        return [
            written[label] for label, count in Counter(folded).items() if label[0] and count > 1
        ]

    def notes(self) -> list[str]:
        sheet, notes = self.sheet, list(self.sheet.notes)
        unnamed = (row for row, name in enumerate(self.names) if not name)
        if blank := [str(sheet.lines[row]) for row in unnamed if row not in sheet.aside]:
            notes.append(
                f"{sheet.source}: no entity is named on line {some(blank)}, so nothing is "
                "estimated there."
            )
        labels = (
            next(filter(None, map(text_of, [row[self.name_column], *row])), "")[:40]
            for row in map(sheet.rows.__getitem__, sorted(sheet.aside))
        )
        if aside := list(dict.fromkeys(labels)):
            notes.append(
                f"{sheet.source}: these rows are totals, groups or notes, so they are neither "
                f"estimated nor tested: {some(aside, 60)}."
            )
        return notes


def load_roster(
    entities: EntitySource | None, data: Sequence[TableSource], context: Sequence[str]
) -> Roster | None:
    rosters = [roster_of(read_sheet(source), context) for source in data]
    if entities is not None:
        rosters.insert(0, _names_only(entities, context))
    if not rosters:
        if context:
            raise InputError("--context names a column of your table, so it needs --data.")
        return None
    roster = rosters[0]
    for other in rosters[1:]:
        join(roster, other)
        roster.joined = True
    for row, (name, detail) in enumerate(zip(roster.names, roster.contexts(), strict=True)):
        if len(name) + len(detail) > _LONGEST_NAME:
            raise InputError(
                f"{roster.sheet.where(row)}: a name and its context can have at most "
                f"{_LONGEST_NAME} characters."
            )
    return roster


def _names_only(source: EntitySource, context: Sequence[str]) -> Roster:
    if isinstance(source, str | Path):
        sheet = read_names(source)
    elif isinstance(source, pd.DataFrame):
        sheet = read_sheet(source)
    else:
        sheet = from_records("the list of entities", [{"entity": name} for name in source])
    found = roster_of(sheet, context)
    kept = [found.name_column, *(i for name in context if (i := sheet.find(name)) is not None)]
    sheet.columns = ["entity", *(sheet.columns[i] for i in kept[1:])]
    sheet.rows = [[row[i] for i in kept] for row in sheet.rows]
    found.name_column = 0
    return found


def roster_of(sheet: Sheet, context: Sequence[str] = ()) -> Roster:
    """Names are in `entity`, else `name`, else the first column of mostly distinct words."""
    for header in ENTITY_HEADERS:
        if (column := sheet.find(header)) is not None:
            if all(map(is_blank, sheet.values(column))):
                raise InputError(f"{sheet.source}: the column {header!r} holds no names.")
            return Roster(sheet, column, context)
    varied: dict[int, tuple[bool, int]] = {}
    for column, header in enumerate(sheet.columns):
        texts = [text for value in sheet.values(column)[:_SAMPLED] if (text := text_of(value))]
        distinct = set(texts)
        worded = sum(bool(re.search(r"[^\W\d]", t)) and not is_number(t) for t in distinct)
        two_labels = column > 0 and len(distinct) <= 2 and len(texts) > 4
        answers = two_labels or {text.casefold() for text in distinct} <= {"yes", "no"}
        if (
            worded * 2 > len(distinct)
            and not answers
            and not is_id(header)
            and key(header) not in map(key, context)
        ):
            is_code = key(header).endswith("code") or is_time(sheet, column)
            distinct_enough = _is_varied(sheet, column, texts)
            varied[column] = (
                not (is_code or INDICATOR.fullmatch(key(header))),
                2 if distinct_enough else are_countries(texts),
            )
    if not varied:
        raise InputError(f"{sheet.source} has no column of names. Call that column 'entity'.")
    column = max(varied, key=varied.__getitem__)
    sheet.notes.append(f"{sheet.source}: took the names from the column {sheet.columns[column]!r}.")
    return Roster(sheet, column, context)


def _is_varied(sheet: Sheet, column: int, texts: list[str]) -> bool:
    """Mostly distinct; or in a long table, distinct within each year."""
    if len(set(texts)) * 3 > len(texts) * 2:
        return True
    rows = sheet.rows[: len(texts)]
    return any(
        len({(text_of(row[column]), text_of(row[time])) for row in rows}) * 3 > len(rows) * 2
        for time in range(len(sheet.columns))
        if is_time(sheet, time) and len({text_of(row[time]) for row in rows}) * 2 < len(rows)
    )
