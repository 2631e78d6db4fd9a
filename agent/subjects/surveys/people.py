"""A survey's people, their traits and its questions, all checked before any call."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from armchair.memory.records import (
    BANDS,
    POPULATION_ID,
    Entity,
    InputError,
    Part,
    Population,
    Property,
    Record,
    Sampling,
    Variable,
    given_cells,
    stable_id,
)
from armchair.tools.frames.parts import part_at
from armchair.tools.sheets.repeats import people_once
from armchair.tools.sheets.sheet import Sheet, key, some
from armchair.tools.sheets.values import read_column

from ...evidence.samples import MOST_ESTIMATED
from ...settings import Settings
from .columns import (
    Column,
    describe,
    read_trait,
    refuse_codes_for_no_answer,
    require_answers,
    usable,
)
from .distribution import BIG_FIVE, MOST_TRAITS, Distribution
from .questions import as_questions
from .respondents import read_coded, real_column

_FEWEST = 25
_SIMULATED_PER_CHECK = 3
Seat = tuple[int, Part]  # a row of the columns, and the part that its person is in


@dataclass
class Panel:
    """With real respondents, the people are their twins, so that each answer has its match."""

    spec: str | Path | None
    data: Sheet | None
    respondents: Sheet | None
    trait_names: Sequence[str]
    definitions: Sequence[Property]
    settings: Settings
    notes: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        seed, wanted = self.settings.seed, [*self.trait_names, *(p.name for p in self.definitions)]
        self._repeated = ""
        if self.data:
            self.data, self._repeated = people_once(self.data, seed, wanted)
        if self.respondents:
            self.respondents, self._repeated = people_once(self.respondents, seed, wanted)
        self.notes += [f"{self._repeated}."] * bool(self._repeated)

    def records(self) -> list[Record]:
        seed, size, sheet = (
            self.settings.seed,
            self.settings.sample_size,
            self.respondents or self.data,
        )
        if self.spec and self.data:
            raise InputError("Give the people by --spec or by --data, not both.")
        if sheet is None:
            if self.trait_names:
                raise InputError(
                    "--trait names a column of a table, so it needs --data or --check."
                )
            traits, rows = self._distribution.draw(size, seed), list(range(size))
            origin = f"drawn from {self._distribution.description}"
        else:
            traits = self._traits(sheet)
            rows = self._shuffled_rows(sheet, traits)
            origin = f"with the traits of rows of {Path(sheet.source).name}"
            origin += f". There, {self._repeated}" * bool(self._repeated)
        seats = [
            (row, part_at(place, seed, POPULATION_ID)) for place, row in enumerate(rows[:size])
        ]
        taken = {key(prop.name) for prop, _ in traits}
        asked = {
            prop.name: as_questions(prop)
            for prop in self.definitions
            if key(prop.name) not in taken
        }
        answers, facts = list[Column](), list[Variable]()
        if self.respondents:
            answers, facts = self._answers(self.respondents, taken, asked)
            most = min(_SIMULATED_PER_CHECK * self.settings.checks, MOST_ESTIMATED["confirmation"])
            seats = [seat for seat in seats if seat[1] == "exploration"]
            # Exploration reads no real answer, so a small table can spare its rows again.
            explored = {row for row, _ in seats}
            seats += [
                (row, "confirmation") for row in sorted(rows, key=explored.__contains__)[:most]
            ]
        people = self._people(seats, traits)
        self.notes.append(f"The model is told of each person, for example: {people[0].context}.")
        records: list[Record] = [
            Population(
                id=POPULATION_ID,
                name="people",
                singular="person",
                realm="people",
                supplied=True,
                simulated=True,
            ),
            Sampling(
                id=Sampling.id_for(POPULATION_ID, None),
                population_id=POPULATION_ID,
                group_id=None,
                description=f"{len(people)} simulated people, {origin}",
            ),
            *people,
            *(prop for prop, _ in traits),
            *(question for questions in asked.values() for question in questions),
            *facts,
        ]
        for prop, readings in traits:
            records += given_cells(prop, people, [readings[row] for row, _ in seats])
        for prop, readings in answers:
            real = [readings[row] if part == "confirmation" else None for row, part in seats]
            records += [prop, *given_cells(prop, people, real)]
        return records

    @cached_property
    def _distribution(self) -> Distribution:
        return Distribution.read(self.spec or BIG_FIVE)

    def _people(self, seats: list[Seat], traits: list[Column]) -> list[Entity]:
        described = [
            describe(*column, self._distribution.words(column[0].name)) for column in traits
        ]
        sheet = self.respondents or self.data
        return [
            Entity(
                id=stable_id(POPULATION_ID, number, context),
                population_id=POPULATION_ID,
                name=f"Person {number}",
                context=context,
                part=part,
                slice=sheet.where(row) if sheet else "",
            )
            for number, (row, part) in enumerate(seats, 1)
            for context in ["; ".join(filter(None, (t[row] for t in described))) or BANDS[2]]
        ]

    def _shuffled_rows(self, sheet: Sheet, traits: list[Column]) -> list[int]:
        rows = [row for row in range(len(sheet.rows)) if any(each[row] for _, each in traits)]
        if len(rows) < _FEWEST:
            raise InputError(
                f"A survey needs {_FEWEST} people, and {sheet.source} has {len(rows)}."
            )
        self.notes += sheet.notes
        if left_out := len(sheet.rows) - len(rows):
            self.notes.append(f"Left out {left_out:,} rows that have no trait.")
        return random.Random(self.settings.seed).sample(rows, len(rows))

    def _traits(self, sheet: Sheet) -> list[Column]:
        defined = {key(prop.name): prop for prop in self.definitions}
        names = list(self.trait_names)
        if not names and self.data:
            columns = enumerate(self.data.columns)
            names = [n for i, n in columns if key(n) not in defined and usable(self.data, i)]
        elif not names:
            names = [trait.name for trait in self._distribution.traits]
        if absent := [name for name in names if sheet.find(name) is None]:
            raise InputError(
                f"{sheet.source} has no column {absent[0]!r}. Say with --trait which columns "
                f"describe a person: {some(sheet.columns, 30)}."
            )
        if not 0 < len(names) <= MOST_TRAITS:
            raise InputError(f"Choose 1 to {MOST_TRAITS} columns of {sheet.source} with --trait.")
        if self.respondents and (self.spec or self.data):
            self.notes.append(f"The people get the real respondents' {some(names, MOST_TRAITS)}.")
        columns_by_key = {key(name): sheet.index(name) for name in names}
        return [
            read_trait(sheet, column, defined.get(name)) for name, column in columns_by_key.items()
        ]

    def _answers(
        self, sheet: Sheet, traits: set[str], asked: dict[str, list[Property]]
    ) -> tuple[list[Column], list[Variable]]:
        """If no question is defined, the model writes one for each column from its name."""
        answers, facts = list[Column](), list[Variable]()
        for name, questions in asked.items():
            if (column := sheet.find(name)) is None:
                self.notes.append(f"{sheet.source} has no column {name!r} to check it by.")
            else:
                answers += [(real_column(q.name), read_coded(sheet, column, q)) for q in questions]
                if len(questions) == 1:
                    require_answers(sheet, column, answers[-1][1])
        for column, name in enumerate([] if asked else sheet.columns):
            prop = None if key(name) in traits else usable(sheet, column)
            if prop and prop.kind == "category":
                self.notes.append(
                    f"Left out {name!r}: give the order of its answers in --properties."
                )
            elif prop:
                readings = read_column(sheet, column, prop)
                refuse_codes_for_no_answer(sheet, column, readings)
                require_answers(sheet, column, readings)
                answers.append((real_column(prop.label), readings))
                facts.append(
                    Variable(
                        id=stable_id("fact", name),
                        population_id=POPULATION_ID,
                        name=prop.label,
                        yes_no=False,
                    )
                )
        if not answers:
            raise InputError(
                f"{sheet.source} has no column of answers. Name the traits with --trait, and the "
                "rest count as answers; or define the questions in --properties."
            )
        if facts:
            self.notes.append(
                f"The real answers are {some([fact.name for fact in facts], 30)}. A higher number "
                "is read as more of that; if it means less, give the levels in --properties."
            )
        return answers, facts
