"""The user's entities: which column names them, and what tells namesakes apart."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import TypeAlias

import pandas as pd

from armchair.memory.records import Entity, InputError, stable_id

from ..frames.parts import part_at
from ..text.names import UNSEEN, without_footnotes
from .estimates import mark_estimates
from .joining import Named, join
from .naming import KnownBy, naming_column
from .reading import TableSource, from_records, read_names, read_sheet
from .repeats import Repeats, find_repeats, refuse_namesakes
from .sheet import Sheet, some, text_of
from .summaries import aggregates

EntitySource: TypeAlias = TableSource | Sequence[str]

_LONGEST_NAME = 1000


@dataclass
class Roster:
    sheet: Sheet
    name_column: int
    context: Sequence[str] = ()
    known_by: KnownBy = "name"
    joined: bool = False
    listed_in: Sheet | None = None  # the whole table, if only its names were wanted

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

    def contexts(self) -> list[str]:
        return self.sheet.details(self.context)

    def require_names(self, *, ids_will_do: bool) -> None:
        """An id can find a document or another table's row, but a model remembers only names."""
        if self.known_by == "row" or (self.known_by == "id" and not ids_will_do):
            raise InputError(
                f"{self.sheet.source} has no column of names, and free text is never taken for "
                "them. Call the column of names 'entity'."
            )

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

    def refuse_namesakes(self) -> None:
        """Rows that read alike get one answer, so they must be one entity."""
        sheet = self.listed_in or self.sheet
        refuse_namesakes(sheet, self.names, list(map(sheet.index, self.context)))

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
    for each in rosters:
        mark_estimates(each.sheet, each.written_names())
    if entities is not None:
        rosters.insert(0, _names_only(entities, context))
    if not rosters:
        if context:
            raise InputError("--context names a column of your table, so it needs --data.")
        return None
    roster = rosters[0]
    for other in rosters[1:]:
        join(_named(roster), _named(other), context)
        roster.joined, roster.listed_in = True, None
    for row, (name, detail) in enumerate(zip(roster.names, roster.contexts(), strict=True)):
        if len(name) + len(detail) > _LONGEST_NAME:
            raise InputError(
                f"{roster.sheet.where(row)}: a name and its context can have at most "
                f"{_LONGEST_NAME} characters."
            )
    return roster


def _named(roster: Roster) -> Named:
    roster.require_names(ids_will_do=True)
    return Named(roster.sheet, roster.name_column, roster.written_names())


def _names_only(source: EntitySource, context: Sequence[str]) -> Roster:
    if isinstance(source, str | Path):
        sheet = read_names(source)
    elif isinstance(source, pd.DataFrame):
        sheet = read_sheet(source)
    else:
        sheet = from_records("the list of entities", [{"entity": name} for name in source])
    found = roster_of(sheet, context)
    found.listed_in = replace(sheet)
    kept = [found.name_column, *(i for name in context if (i := sheet.find(name)) is not None)]
    sheet.columns = ["entity", *(sheet.columns[i] for i in kept[1:])]
    sheet.rows = [[row[i] for i in kept] for row in sheet.rows]
    found.name_column = 0
    return found


def roster_of(sheet: Sheet, context: Sequence[str] = ()) -> Roster:
    column, known_by = naming_column(sheet, context)
    return Roster(sheet, column, context, known_by)
