"""A population's tables, and what the report and the codebook say of them."""

import re
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from armchair.memory.records import PLACEBO, Cell, Entity, Population, Property, standing
from armchair.tools.frames.base import describe_frame
from armchair.tools.sheets.writing import write_table

from ..review import cells
from .reading import PublicReader

CODEBOOK = ["table", "column", "id", "kind", "unit", "question", "min", "max", "levels", "values"]
_CELL_FIELDS = ["id", "state", "origin", "value", "label", "expected", "chances", "doubt"]
_CELL_FIELDS += ["quote", "address", "credit", "note", "undoes"]
_ROWS_IN_THE_REPORT = 200


@dataclass(frozen=True)
class Correction:
    entity: str
    prop: Property
    before: Cell | None
    after: Cell


@dataclass
class Written:
    population: Population
    stem: str
    size: int
    entities: list[Entity]  # the first few
    frame: str  # how they were drawn, if from a list
    any_read: bool = False
    any_estimated: bool = False
    columns: list[tuple[Property, dict[str, Cell], Counter[str]]] = field(default_factory=list)
    codebook: list[list[Any]] = field(default_factory=list)
    corrections: list[Correction] = field(default_factory=list)


def write_tables(
    read: PublicReader, folder: Path, population: Population, props: list[Property], roles: bool
) -> Written:
    """The wide table, and every cell's history. With `roles`, an entity's part is a tree's."""
    stem = "-".join([population.id, *re.findall(r"[a-z0-9]+", population.name.lower())])[:60]
    entities = read(cells.entities, population.id)
    frame = "".join(map(describe_frame, read(cells.samplings, population.id)))
    written = Written(population, stem, len(entities), entities[:_ROWS_IN_THE_REPORT], frame)
    labels = {entity.id: entity.label for entity in entities}
    wide: dict[str, list[Any]] = {
        "entity": list(labels.values()),
        "part": [entity.slice if roles else entity.part for entity in entities],
    }
    long = []

    def add(prop: Property, name: str, values: list[Any], meaning: str) -> str:
        name += f"_{prop.id[:6]}" * (name.casefold() in map(str.casefold, wide))
        wide[name], levels = values, "|".join(prop.levels or prop.options)
        definition = [prop.kind, prop.unit, prop.question, prop.min, prop.max, levels]
        written.codebook.append([stem, name, prop.id, *definition, meaning])
        return name

    histories = read.each(cells.columns, [prop.id for prop in props])
    for prop, history in zip(props, histories, strict=True):
        written.any_read |= any(cell.was_read for cell in history)
        estimated = any(cell.origin == "model" for cell in history)
        written.any_estimated |= estimated
        now = standing(history)
        answers = [now[id].answer if id in now else None for id in labels]
        name = add(prop, prop.name, answers, _meaning(prop, population, estimated))
        read_by_tests = standing([cell for cell in history if cell.state != "checked"])
        tested = [read_by_tests[id].measurement if id in read_by_tests else None for id in labels]
        if tested != answers:
            meaning = "what tests use: before any check, and the mean of the model's likely answers"
            add(prop, f"{name}_tested", tested, meaning)
        for cell in history:
            fields = (getattr(cell, each) for each in _CELL_FIELDS)
            long.append([labels[cell.entity_id], name, now.get(cell.entity_id) is cell, *fields])
        shown = {entity.id: now[entity.id] for entity in written.entities if entity.id in now}
        written.columns.append((prop, shown, Counter(cell.state for cell in now.values())))
        before = standing([cell for cell in history if cell.state != "corrected"])
        written.corrections += [
            Correction(labels[id], prop, before.get(id), cell)
            for id, cell in now.items()
            if cell.state == "corrected"
        ]
    for suffix in ("csv", "parquet") if entities else ():
        write_table(folder / f"{stem}.{suffix}", list(wide), zip(*wide.values(), strict=True))
        headers = ["entity", "column", "current", *_CELL_FIELDS]
        write_table(folder / f"{stem}.cells.{suffix}", headers, long)
    return written


def _meaning(prop: Property, population: Population, estimated: bool) -> str:
    if prop.name == PLACEBO:
        return "a placebo: no such property exists"
    if estimated:
        return "a model's estimates, unless the cell's state says otherwise"
    return "a simulated person's trait" if population.simulated and prop.supplied else "given"
