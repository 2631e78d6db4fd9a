"""Remembered cells, taught by the values that the user gave in the same column."""

import asyncio
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from armchair.memory.records import Cell, Entity, Lesson, Part, Property, Record, stable_id
from armchair.memory.store import Store
from armchair.tools.cells.asker import Asker
from armchair.tools.cells.filler import Known
from armchair.tools.cells.privacy import Privacy
from armchair.tools.cells.recipe import Recipe
from armchair.tools.cells.remembered import Remembered
from armchair.tools.progress import Reporter
from armchair.tools.stats.teaching import FEWEST_TEACHERS, Course, Value, folds_of

_MOST_TEACHERS = 200  # each costs a cell
_MOST_TESTED = 300  # about the most rows that a test estimates
_ROWS_AT_ONCE = 2000  # so that the engine still holds their states


class _Unsaved:
    """For answers about entities whose value is given. They are journalled, but are not cells."""

    def cells(self, prop: Property, entities: Sequence[Entity]) -> dict[str, Cell]:
        return {}

    def add(self, *records: Record) -> None:
        pass

    def all(self, kind: type[Entity], /, **where: object) -> list[Entity]:
        return []

    def fields(self, kind: type[Record], /, *names: str, **where: object) -> list[tuple[Any, ...]]:
        return []


@dataclass(frozen=True)
class _Learnt:
    course: Course
    states: np.ndarray  # of the teachers


class Taught(Remembered):
    def __init__(
        self,
        store: Store,
        asker: Asker,
        privacy: Privacy,
        reporter: Reporter,
        recipe: Recipe,
        seed: int,
    ) -> None:
        super().__init__(store, asker, privacy, reporter, recipe, seed)
        self._unsaved = Remembered(_Unsaved(), asker, privacy, reporter, recipe, seed)
        self._records = store

    async def fill(self, prop: Property, entities: Sequence[Entity]) -> dict[str, Cell]:
        """A part learns from its own values only, or confirming would repeat the exploration."""
        store = self._records
        given = store.all(Cell, property_id=prop.id, origin="table") if prop.supplied else []
        values = {cell.entity_id: cell.answer for cell in given if cell.answer is not None}
        if len(values) < FEWEST_TEACHERS:
            return await super().fill(prop, entities)
        cells: dict[str, Cell] = {}
        for part in dict.fromkeys(entity.part for entity in entities if entity.part != "copy"):
            known = [(e, values[e.id]) for e in store.all(Entity, id=list(values), part=part)]
            own = [entity for entity in entities if entity.part == part]
            cells |= (await self.fill_from(known, prop, own, part))[0]
        return cells

    async def fill_from(
        self, known: Known, prop: Property, entities: Sequence[Entity], part: Part | None = None
    ) -> tuple[dict[str, Cell], Lesson | None]:
        """Cells that other values taught are taught anew, or go back to the model's answer."""
        known = sorted({e.id: (e, value) for e, value in known}.values(), key=lambda k: k[0].id)
        known, cells = known[:_MOST_TEACHERS], dict[str, Cell]()
        lesson, learnt = None, None
        for start in range(0, len(entities), _ROWS_AT_ONCE):
            some = entities[start : start + _ROWS_AT_ONCE]
            cells |= await super().fill(prop, some)
            if not (estimated := [e for e in some if _is_an_estimate(cells[e.id])]):
                continue
            id = stable_id(prop.id, cells[estimated[0].id].method, [(e.id, v) for e, v in known])
            if (lesson := self._records.find(Lesson, id)) is None:
                learnt = await self._learn(prop, known)
                lesson = self._record(id, prop, part, learnt) if learnt else None
            wanted = id if lesson and lesson.used else None
            if not (stale := [e for e in estimated if cells[e.id].lesson_id != wanted]):
                continue
            asked = self._records.as_asked(prop, {entity.id: cells[entity.id] for entity in stale})
            if wanted and (learnt := learnt or await self._learn(prop, known)):
                products = await self.hidden_states(prop, stale) @ learnt.states.T
                new = _taught(prop, list(asked.values()), products, learnt.course, id, bool(part))
            else:
                new = list(asked.values())
            new = [cell.but(id=stable_id(cells[cell.entity_id].id, wanted)) for cell in new]
            self._records.add(*new)
            cells |= {cell.entity_id: cell for cell in new}
        return cells, lesson

    async def hidden_states(self, prop: Property, entities: Sequence[Entity]) -> np.ndarray:
        """They are free just after `fill`."""
        requests = [self._form(e, prop)[0].stencils[0].request(e.label) for e in entities]
        return await self._gateway.backend.hidden_states(requests)

    async def _learn(self, prop: Property, known: Known) -> _Learnt | None:
        if len(known) < FEWEST_TEACHERS:
            return None
        cells = await self._unsaved.fill(prop, [entity for entity, _ in known])
        rows = [(e, a, true) for e, true in known if (a := cells[e.id].measurement) is not None]
        if len(rows) < FEWEST_TEACHERS:
            return None
        teachers, asked, true = zip(*rows, strict=True)
        states = (await self.hidden_states(prop, teachers)).astype(float)
        folds = folds_of([entity.id for entity in teachers])
        course = await asyncio.to_thread(Course, prop, states @ states.T, asked, true, folds)
        return _Learnt(course, states)

    def _record(self, id: str, prop: Property, part: Part | None, learnt: _Learnt) -> Lesson:
        if lesson := self._records.find(Lesson, id):  # another hypothesis was quicker
            return lesson
        gain = learnt.course.gain
        rows = min(
            self._records.count(Entity, population_id=prop.population_id, part=part), _MOST_TESTED
        )
        lesson = Lesson(
            id=id,
            property_id=prop.id,
            column=prop.label,
            part=part,
            measure="accuracy" if prop.kind in ("binary", "category") else "rank r",
            teachers=len(learnt.states),
            asked=gain.asked,
            taught=gain.taught,
            used=gain.helps_a_test(rows) if part else gain.helps,
        )
        self._records.add(lesson)
        return lesson


def _is_an_estimate(cell: Cell) -> bool:
    """An unknown stays unknown: a lesson would give any made-up name a value."""
    return cell.origin == "model" and cell.measurement is not None


def _taught(
    prop: Property,
    asked: list[Cell],
    products: np.ndarray,
    course: Course,
    lesson_id: str,
    for_tests: bool,
) -> list[Cell]:
    answers: list[Any] = [cell.measurement for cell in asked]
    values = course.predict(products, answers)
    refits = course.refits(products, answers) if for_tests else [None] * len(asked)
    return [
        cell.but(state="taught", lesson_id=lesson_id, refits=own, **_reading(prop, value))
        for cell, value, own in zip(asked, values, refits, strict=True)
    ]


def _reading(prop: Property, value: Value) -> dict[str, Any]:
    if isinstance(value, str):
        return {"label": value, "doubt": None}
    if prop.kind == "binary":
        return {"value": float(value > 0.5), "expected": value, "doubt": 2 * min(value, 1 - value)}
    if prop.kind == "ordinal":
        return {"value": float(round(value)), "expected": value, "doubt": None}
    # Four digits keep a year whole, and claim no more than that.
    digits = 3 - math.floor(math.log10(abs(value))) if value else 0
    return {"value": round(value, digits), "expected": None, "doubt": None}
