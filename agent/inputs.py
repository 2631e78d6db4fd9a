"""The user's own entities, columns and properties, checked together before any call."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from armchair.memory.records import (
    POPULATION_ID,
    Cell,
    Entity,
    InputError,
    Population,
    Property,
    Reading,
    Record,
    Sampling,
    given_cells,
)
from armchair.tools.sheets.estimates import BLIND_ENDING
from armchair.tools.sheets.groups import group_labels, named_group, plain_group
from armchair.tools.sheets.properties import PropertySource, read_properties
from armchair.tools.sheets.reading import TableSource
from armchair.tools.sheets.repeats import is_time
from armchair.tools.sheets.roster import EntitySource, Roster, load_roster
from armchair.tools.sheets.sheet import Sheet, key, some, text_of
from armchair.tools.sheets.values import infer_property, read_column
from armchair.tools.text.quantities import years_in

from .evidence.labels import in_order, left_blank, looked_at, new_labels, require_noes
from .named_design import subgroup_column, subgroup_of
from .settings import Settings

Tables: TypeAlias = TableSource | Sequence[TableSource] | None
Column = tuple[Property, list[Reading | None]]
Names = str | Sequence[str] | None


def as_list(given: Tables | Names) -> list[Any]:
    if given is None:
        return []
    return [given] if isinstance(given, str | Path | pd.DataFrame) else list(given)


def distinct_entities(
    roster: Roster, seed: int, merit: Callable[[int], Any]
) -> tuple[list[Entity | None], str]:
    """An entity for one row of each, and a sentence if some have several."""
    repeats = roster.repeats()
    rows = set(repeats.choose(seed, merit))
    return roster.entities(POPULATION_ID, seed, rows), repeats.description(roster.sheet)


def group_rows(roster: Roster | None, group: str | None, used: Sequence[str | None]) -> None:
    """By the column that is named, or that plainly repeats among texts. The outcome is first."""
    if roster is None:
        if group:
            raise InputError("--group names a column of your table, so it needs --data.")
        return
    sheet = roster.sheet
    columns = [sheet.find(name) if name else None for name in used]
    if group:
        roster.group_column = named_group(sheet, group)
        if roster.group_column is not None and roster.group_column in columns:
            raise InputError(f"{group!r} cannot be both tested and the --group.")
    elif roster.texts:
        taken = {c for c in (*columns, roster.name_column, roster.text_column) if c is not None}
        roster.group_column = plain_group(sheet, taken, next(iter(columns), None))


def require_one_document(has_texts: bool, settings: Settings) -> None:
    if has_texts and (settings.read or settings.sample_from or settings.repeats > 1):
        raise InputError(
            "With --text each row is its own document, which is read once. So leave out --read, "
            "--sample-from and --repeats."
        )


@dataclass
class Inputs:
    roster: Roster | None
    properties: list[Property]  # those to estimate
    fill: set[str]  # keys of the user's columns whose gaps are estimated
    blind: set[str]  # keys of those estimated again in full, as a test of accuracy
    _noted: list[str] = field(default_factory=list)
    listed: bool = False  # the entities were named with --entities
    labels: dict[str, list[Reading | None]] = field(default_factory=dict)  # by a code's id, and row

    @classmethod
    def read(
        cls,
        *,
        entities: EntitySource | None = None,
        data: Tables = None,
        properties: PropertySource | None = None,
        context: Names = None,
        fill: Names = None,
        blind: Names = None,
        estimated: Names = None,
        text: str | None = None,
    ) -> "Inputs":
        roster = load_roster(entities, as_list(data), as_list(context), text)
        for name in as_list(estimated):
            if roster is None:
                raise InputError("--estimated names a column of your table, so it needs --data.")
            roster.sheet.declare_estimated(name)
        props = [] if properties is None else read_properties(properties)
        inputs = cls(
            roster,
            [(prop.as_a_code() if text else prop).within(POPULATION_ID) for prop in props],
            set(map(key, as_list(fill))),
            set(map(key, as_list(blind))),
            listed=entities is not None,
        )
        inputs._check_names()
        return inputs

    @property
    def notes(self) -> list[str]:
        return (self.roster.notes() if self.roster else []) + self._noted

    def check_estimable(self, settings: Settings) -> None:
        has_texts = bool(self.roster and self.roster.texts)
        require_one_document(has_texts, settings)
        if not (has_texts or settings.has_documents) and any(p.phrases for p in self.properties):
            raise InputError("Phrases are counted in texts, so they need --text or --read.")
        if settings.random_labels and not self.labels:
            raise InputError(
                "--random-labels is for labels in your table, in a column with a code's name."
            )
        if self.properties:
            self._require_names(settings)

    def only_outcome(self, group: str | None, controls: Sequence[str]) -> str | None:
        """Texts with no codebook are mined for one column, which a table of one need not name."""
        if not (self.roster and self.roster.texts) or self.properties:
            return None
        sheet, taken = self.roster.sheet, set(map(key, [group or "", *controls]))
        names = [
            name
            for column, name in enumerate(sheet.columns)
            if self.roster.is_a_value(column) and key(name) not in taken
            if infer_property(sheet, column)
        ]
        if len(names) != 1:
            raise InputError(
                "Say with --outcome which column the texts are to explain. "
                f"{sheet.source} offers: {some(names, 30) or 'none that varies'}."
            )
        return names[0]

    def can_be_asked(self, settings: Settings) -> bool:
        """Whether the rows have names, or else documents, that a model could answer for."""
        with suppress(InputError):
            self._require_names(settings)
            return True
        return False

    def _require_names(self, settings: Settings) -> None:
        if roster := self.roster:
            roster.require_names(ids_will_do=settings.has_documents or bool(roster.context))

    def records(
        self, seed: int, used: Sequence[str] = (), subgroup: str | None = None
    ) -> list[Record]:
        """What a run starts from. A cell that cannot be read is an error only if `used`."""
        if self.roster is None:
            return [Population(id=POPULATION_ID), *self.properties]
        records: list[Record] = [self.roster.population(POPULATION_ID), *self.properties]
        self._refuse_whole_columns(self.roster)
        columns = self._columns(self.roster, used)
        merit = self._merit(self.roster, columns, used, subgroup)
        entities, repeated = distinct_entities(self.roster, seed, merit)
        records += [*filter(None, entities), *self.roster.text_records(entities)]
        records += self.label_records(entities, seed)
        if repeated:
            self._noted.append(f"{self.roster.sheet.source}: {repeated}.")
            records.append(
                Sampling(
                    id=Sampling.id_for(POPULATION_ID, None),
                    population_id=POPULATION_ID,
                    group_id=None,
                    description=f"In your table, {repeated}",
                )
            )
        for prop, readings in columns:
            cells = given_cells(prop, entities, readings)
            sources = self.roster.sheet.estimates.get(key(prop.name), {})
            read = {
                e.id: address
                for row, address in sources.items()
                if address and (e := entities[row])
            }
            records += [
                prop,
                *(c.but(address=read[c.entity_id]) if c.entity_id in read else c for c in cells),
            ]
        return records

    def label_records(
        self, entities: Sequence[Entity | None], seed: int, earlier: Sequence[Cell] = ()
    ) -> list[Record]:
        """The labels of these rows. `earlier` are those that this table had in the same run."""
        records: list[Record] = []
        order = in_order({e.id: e.name for e in entities if e}, seed) if self.labels else []
        for prop in self.properties:
            rows = zip(entities, self.labels.get(prop.id, ()), strict=False)
            given = {entity.id: label for entity, label in rows if entity and label}
            history = [cell for cell in earlier if cell.property_id == prop.id]
            records += new_labels(prop, given, "table", history)
            records += [looked_at(id, prop, found=False) for id in left_blank(order, given)]
            records += [
                cell.but(id=f"{cell.id}-undone", state="unknown", undoes=cell.id)
                for cell in history
                if cell.entity_id not in given and not cell.undoes
            ]
        return records

    def _refuse_whole_columns(self, roster: Roster) -> None:
        """It may be an earlier reading of the model's, which would pass any check."""
        for prop in (each for each in self.properties if each.id in self.labels):
            if all(
                label or not name
                for label, name in zip(self.labels[prop.id], roster.names, strict=True)
            ):
                raise InputError(
                    f"{roster.sheet.source} already has {prop.name!r} for every text. To test "
                    f"those values, give --fill {prop.name}. To have it read, rename the column."
                )

    def _columns(self, roster: Roster, used: Sequence[str]) -> list[Column]:
        sheet, columns = roster.sheet, []
        defined = {key(prop.name): prop for prop in self.properties}
        for column, name in enumerate(sheet.columns):
            # A study of texts asks what is in them, so other columns wait until they are named.
            is_wanted = not (roster.texts and used) or key(name) in (*defined, *map(key, used))
            if not (is_wanted and roster.is_a_value(column)):
                continue
            prop = defined.get(key(name)) or infer_property(sheet, column)
            if prop and prop.id in self.labels:
                continue
            if prop is None:
                if key(name) in map(key, used) and len(set(group_labels(sheet, column)) - {""}) < 2:
                    raise InputError(
                        f"{sheet.source}: {name!r} is empty or the same for all, so there is "
                        "nothing in it to test."
                    )
                continue
            odd = None if key(name) in (*defined, *map(key, used)) else list[int]()
            try:
                columns.append((prop.within(POPULATION_ID), read_column(sheet, column, prop, odd)))
            except InputError as error:
                if odd is None:
                    raise
                self._noted.append(f"Left out a column. {error}")
                continue
            if odd:
                cells = [
                    f"{text_of(sheet.rows[r][column])[:20]!r} (line {sheet.lines[r]})" for r in odd
                ]
                self._noted.append(
                    f"In {name}, these are no numbers, so count as missing: {some(cells)}."
                )
        return columns

    def _merit(
        self, roster: Roster, columns: list[Column], used: Sequence[str], subgroup: str | None
    ) -> Callable[[int], Any]:
        """An entity's best row is in the subgroup, complete, and of the year asked about."""
        sheet, wanted = roster.sheet, set(map(key, used))
        needed = [cells for prop, cells in columns if not wanted or key(prop.name) in wanted]
        asked = [prop for prop in self.properties if not wanted or key(prop.name) in wanted]
        years = years_in(" ".join(prop.question for prop in asked))
        times = [column for column in range(len(sheet.columns)) if years and is_time(sheet, column)]
        groups = [
            (subgroup_of(subgroup, prop), cells)
            for prop, cells in columns
            if subgroup and key(prop.name) == key(subgroup_column(subgroup))
        ]

        def merit(row: int) -> tuple[bool, int, bool]:
            known = [
                (group, cell.answer if (cell := cells[row]) else None) for group, cells in groups
            ]
            return (
                all(answer is not None and group.holds(answer) for group, answer in known),
                sum(cells[row] is not None for cells in needed),
                any(text_of(sheet.rows[row][column])[:4] in years for column in times),
            )

        return merit

    def _check_names(self) -> None:
        defined = {key(prop.name): prop for prop in self.properties}
        roster = self.roster
        for name in self.fill | self.blind:
            if roster is None or name not in defined:
                raise InputError(
                    f"To estimate your column {name!r}, give its table with --data and define it "
                    "in --properties."
                )
            roster.sheet.index(name)
        if roster is None:
            return
        sheet = roster.sheet
        for name, prop in defined.items():
            column = sheet.find(name)
            if column is None:
                continue
            if not roster.is_a_value(column):
                raise InputError(
                    f"{prop.name!r} identifies your entities, so it cannot be estimated."
                )
            several = roster.joined and name not in self.blind
            if several and None in read_column(sheet, column, prop):
                self.fill.add(name)
            if roster.texts and prop.is_asked and name not in self.fill:
                readings = read_column(sheet, column, prop)
                self.labels[prop.id] = [r if r and r.state == "given" else None for r in readings]
                of_texts = (r for r, named in zip(readings, roster.names, strict=True) if named)
                require_noes(
                    prop, (r for r in of_texts if not r or r.state == "given"), sheet.source
                )
            elif name not in self.fill | self.blind:
                raise InputError(
                    f"{sheet.source} already has a column {sheet.columns[column]!r}. Rename the "
                    f"property, estimate only its empty cells with --fill {prop.name}, or test the "
                    f"model on it with `armchair table --blind {prop.name}`."
                )
            copy = name + BLIND_ENDING
            if name in self.blind and (sheet.find(copy) is not None or copy in defined):
                raise InputError(f"--blind would write {copy!r}, and that name is taken.")
            readings = read_column(sheet, column, prop)
            if name in self.fill and prop.kind == "number":
                _write_plainly(sheet, column, readings)


def _write_plainly(sheet: Sheet, column: int, readings: list[Reading | None]) -> None:
    """Estimates of 78 and 1200 must not stand beside 74.3% or 1.100."""
    for row, reading in zip(sheet.rows, readings, strict=True):
        if reading and isinstance(row[column], str):
            with suppress(ValueError):
                if float(row[column]) == reading.value and not re.search(r"\.\d{3}$", row[column]):
                    continue
            row[column] = int(v) if (v := reading.value or 0.0).is_integer() else v
