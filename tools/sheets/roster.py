"""The user's entities: which column names them, and what tells namesakes apart."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import TypeAlias

import pandas as pd

from armchair.memory.records import Entity, InputError, Population, Text, stable_id

from ..frames.parts import part_at
from ..text.names import UNSEEN, without_footnotes
from .estimates import mark_estimates
from .groups import group_labels
from .joining import Named, join
from .naming import KnownBy, naming_column, number_the_rows
from .reading import TableSource, from_records, read_names, read_sheet
from .repeats import Repeats, find_repeats, refuse_namesakes
from .sheet import Sheet, is_blank, some, text_of
from .summaries import aggregates
from .texts import copied_rows, id_column, read_texts, wording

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
    text_column: int | None = None
    group_column: int | None = None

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
        return [
            "" if row in aside or (self.texts and not self.texts[row]) else name
            for row, name in enumerate(self.written_names())
        ]

    @cached_property
    def texts(self) -> list[str]:
        """For each row, or none at all."""
        column = self.text_column
        return [] if column is None else read_texts(self.sheet, self.sheet.columns[column])

    def population(self, id: str) -> Population:
        text, group = (
            "" if column is None else self.sheet.columns[column]
            for column in (self.text_column, self.group_column)
        )
        names = {"name": "texts", "singular": "text"} if text else {}
        repeats = text * bool(any(self._clusters()))
        return Population(id=id, supplied=True, text_column=text, grouped_by=group or repeats).but(
            **names
        )

    def text_records(self, entities: Sequence[Entity | None]) -> list[Text]:
        return [
            Text(id=e.id, text=text) for e, text in zip(entities, self.texts, strict=False) if e
        ]

    def is_a_value(self, column: int) -> bool:
        """As against a column that says who or what each row is."""
        context = map(self.sheet.find, self.context)
        return column not in (self.name_column, self.text_column, self.group_column, *context)

    def _clusters(self) -> list[str]:
        """Empty for a row that stands alone. With no groups, equal texts belong together."""
        labels = list(map(wording, self.texts)) or [""] * len(self.names)
        if self.group_column is not None:
            labels = group_labels(self.sheet, self.group_column)
        sizes = Counter(labels)
        numbers = {label: f"g{place}" for place, label in enumerate(sizes, 1)}
        return [numbers[label] * bool(label and sizes[label] > 1) for label in labels]

    def _copies(self) -> set[int]:
        if self.group_column is None or not self.texts:
            return set()
        return copied_rows(self.texts, [c or str(row) for row, c in enumerate(self._clusters())])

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
        if self.text_column is not None:
            return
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
        made, places = dict[tuple[str, str], Entity](), dict[object, int]()
        copies = self._copies()
        for row, (label, cluster) in enumerate(zip(labels, self._clusters(), strict=True)):
            if label[0] and label not in made:
                place = places.setdefault(cluster or label, len(places))
                further = filter(None, [*self.texts[row : row + 1], cluster])
                made[label] = Entity(
                    id=stable_id(population_id, *label, seed, *further),
                    population_id=population_id,
                    name=label[0],
                    context=label[1],
                    cluster=cluster,
                    part="copy" if row in copies else part_at(place, seed, population_id),
                )
        return [made.get(label) for label in labels]

    def repeats(self) -> Repeats:
        if self.texts:
            return Repeats([[row] for row, name in enumerate(self.names) if name], [])
        return find_repeats(self.sheet, self.names, list(map(self.sheet.index, self.context)))

    def refuse_namesakes(self) -> None:
        """Rows that read alike get one answer, so they must be one entity."""
        sheet = self.listed_in or self.sheet
        if not self.texts:
            refuse_namesakes(sheet, self.names, list(map(sheet.index, self.context)))

    def notes(self) -> list[str]:
        sheet, notes = self.sheet, list(self.sheet.notes)
        unnamed = (row for row, name in enumerate(self.names) if not name)
        if blank := [str(sheet.lines[row]) for row in unnamed if row not in sheet.aside]:
            lack = "there is no text" if self.texts else "no entity is named"
            notes.append(
                f"{sheet.source}: {lack} on line {some(blank)}, so nothing is estimated there."
            )
        if copies := [str(sheet.lines[row]) for row in sorted(self._copies())]:
            notes.append(
                f"{sheet.source}: no test uses line {some(copies)}, whose text another group has."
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
    entities: EntitySource | None,
    data: Sequence[TableSource],
    context: Sequence[str],
    text: str | None = None,
) -> Roster | None:
    if text and (len(data) != 1 or entities is not None or context):
        raise InputError(
            "--text names a column of your table, so it needs one --data, and no --entities or "
            "--context."
        )
    sheets = map(read_sheet, data)
    rosters = [_of_texts(sheet, text) if text else roster_of(sheet, context) for sheet in sheets]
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


def _of_texts(sheet: Sheet, text: str) -> Roster:
    column = sheet.index(text)
    # A last text may begin like a footnote, which has nothing beside it.
    sheet.aside -= {
        row
        for row in sheet.aside
        if text_of(sheet.rows[row][column]) not in ("", sheet.columns[column])
        and sum(not is_blank(value) for value in sheet.rows[row]) > 1
    }
    ids = id_column(sheet, column)
    if ids is None:
        return Roster(sheet, number_the_rows(sheet), known_by="row", text_column=column)
    return Roster(sheet, ids, known_by="id", text_column=column)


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
