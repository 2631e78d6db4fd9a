"""A population's tables, and what the report and the codebook say of them."""

import glob
import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from armchair.memory.records import (
    ECHO,
    PLACEBO,
    Cell,
    Entity,
    Finding,
    Node,
    Population,
    Property,
    standing,
)
from armchair.memory.store import Store
from armchair.tools.sheets.sheet import key
from armchair.tools.sheets.writing import inert_in_sql, write_table

from . import public

CODEBOOK = ["table", "column", "id", "kind", "unit", "question", "min", "max", "levels", "values"]
CODEBOOK += ["phrases", "examples"]
CODEBOOK += ["name"]  # of a column that can be asked again, so that it serves as --properties
_TEXTS = ["entity", '"column"', "label", "quote", "address", "credit", "note", "stated"]
_ROWS_IN_THE_REPORT = 200


@dataclass(frozen=True)
class Correction:
    entity: str
    prop: Property
    before: Cell | None
    after: Cell


@dataclass
class Written:
    stem: str
    size: int
    entities: list[Entity]  # the first few, for a report that has only its table to show
    corrections: list[Correction]
    columns: list[tuple[Property, dict[str, Cell], Counter[str]]] = field(default_factory=list)
    estimated: list[Property] = field(default_factory=list)
    codebook: list[list[Any]] = field(default_factory=list)


class _Value(NamedTuple):
    """As much of a cell as the wide table needs. A whole one costs five times as much to read."""

    id: str
    entity_id: str
    origin: str
    state: str
    undoes: str | None
    value: float | None
    label: str | None
    expected: float | None


def write_tables(
    run: Store, folder: Path, population: Population, props: list[Property], quotes: bool
) -> Written:
    """The wide table, and every cell's history. In a tree, an entity's part is its role."""
    stem = "-".join([population.id, *re.findall(r"[a-z0-9]+", population.name.lower())])[:60]
    entities, in_a_tree = run.all(Entity, population_id=population.id), run.count(Node)
    shown = [] if in_a_tree or run.count(Finding) else entities[:_ROWS_IN_THE_REPORT]
    labels = {entity.id: entity.label for entity in entities}
    written = Written(stem, len(entities), shown, _corrections(run, props, labels))
    wide: dict[str, list[Any]] = {
        "entity": list(labels.values()),
        "part": [entity.slice if in_a_tree else entity.part for entity in entities],
    }
    names, taken = dict[str, str](), set(wide)

    def add(prop: Property, name: str, values: list[Any], meaning: str) -> str:
        name += f"_{prop.id[:6]}" * (name.casefold() in taken)
        taken.add(name.casefold())
        wide[name], levels = values, "|".join(prop.levels or prop.options)
        definition = [prop.kind, prop.unit, prop.question, prop.min, prop.max, levels]
        can_be_asked = prop.question and prop.name != PLACEBO and prop.id not in names
        asked_as = name if can_be_asked else ""
        lists = map("|".join, (prop.phrases, prop.examples))
        written.codebook.append([stem, name, prop.id, *definition, meaning, *lists, asked_as])
        return name

    histories = _histories(run, props)
    for prop in props:
        history = histories[prop.id]
        now = standing(history)
        answers = {id: cell.label or cell.value for id, cell in now.items()}
        tested = {
            id: cell.label or cell.value if cell.expected is None else cell.expected
            for id, cell in standing([c for c in history if c.state != "checked"]).items()
        }
        estimated = any(cell.origin == "model" for cell in history)
        written.estimated += [prop] * estimated
        meaning = _meaning(prop, population, estimated)
        name = names[prop.id] = add(prop, prop.name, [*map(answers.get, labels)], meaning)
        if (values := [*map(tested.get, labels)]) != wide[name]:
            meaning = "what tests use: before any check, and the mean of the model's likely answers"
            add(prop, f"{name}_tested", values, meaning)
        if shown:
            cells = run.all(Cell, id=[now[entity.id].id for entity in shown if entity.id in now])
            states = Counter[str](cell.state for cell in now.values())
            written.columns.append((prop, standing(cells), states))
    if entities:
        for suffix in ("csv", "parquet"):
            write_table(folder / f"{stem}.{suffix}", list(wide), zip(*wide.values(), strict=True))
        _write_cells(run, folder / f"{stem}.cells.parquet", labels, names, quotes)
    return written


def codebook(tables: list[Written]) -> Iterator[list[Any]]:
    """Of a name that several tables have, the first stands."""
    named = set[str]()
    for *line, name in (line for table in tables for line in table.codebook):
        yield [*line, "" if key(name) in named else name]
        named.add(key(name))


def _histories(run: Store, props: list[Property]) -> dict[str, list[Any]]:
    histories = defaultdict(list)
    for row in run.fields(Cell, "property_id", *_Value._fields, property_id=[p.id for p in props]):
        histories[row[0]].append(_Value._make(row[1:]))
    return histories


def _corrections(run: Store, props: list[Property], labels: dict[str, str]) -> list[Correction]:
    corrected = {id for (id,) in run.fields(Cell, "property_id", state="corrected")}
    found = []
    for prop in (prop for prop in props if prop.id in corrected):
        history = run.all(Cell, property_id=prop.id)
        before = standing([cell for cell in history if cell.state != "corrected"])
        found += [
            Correction(labels[id], prop, before.get(id), cell)
            for id, cell in standing(history).items()
            if cell.state == "corrected"
        ]
    return found


def _write_cells(
    run: Store, path: Path, labels: dict[str, str], names: dict[str, str], quotes: bool
) -> None:
    """As Parquet, and from that as CSV."""
    columns = {
        "entity": "entity",
        "column": "heading",
        "current": "id IN (SELECT id FROM current_cells)",
        **{name: name for name in ("id", "state", "origin", "value", "label", "expected")},
        "chances": "chances::DOUBLE[]",
        "doubt": "doubt",
        "quote": public.quoted("quote", quotes),
        "address": public.ADDRESS,
        **{name: name for name in ("credit", "note", "undoes")},
        "stated": public.quoted("if(origin = 'model', coalesce(stated, ''), '')", quotes),
    }
    selected = ", ".join(f'{sql} AS "{name}"' for name, sql in columns.items())
    listed = """unnest(from_json({}, '["TEXT"]'))""".format
    run.rows(
        f"""COPY (SELECT {selected} FROM cells
        JOIN (SELECT {listed("$1")} AS entity_id, {listed("$2")} AS entity) USING (entity_id)
        JOIN (SELECT {listed("$3")} AS property_id, {listed("$4")} AS heading,
            unnest(range({len(names)})) AS place) USING (property_id)
        LEFT JOIN (SELECT entity_id, property_id, max(quote) AS stated FROM lookups WHERE note = $6
            GROUP BY ALL) USING (entity_id, property_id)
        ORDER BY place, seq) TO $5 (FORMAT parquet)""",
        *(json.dumps([*each]) for each in (labels, labels.values(), names, names.values())),
        str(path),
        ECHO,
    )
    texts = ", ".join(f"{inert_in_sql(name)} AS {name}" for name in _TEXTS)
    run.rows(
        f"COPY (SELECT * REPLACE (if(current, 'True', 'False') AS current, {texts}) "
        "FROM read_parquet($1)) TO $2 (FORMAT csv)",
        glob.escape(str(path)),
        str(path.with_suffix(".csv")),
    )


def _meaning(prop: Property, population: Population, estimated: bool) -> str:
    if prop.name == PLACEBO:
        return "a placebo: no such property exists"
    if prop.phrases:
        return "counted in the text, by whole words and in any case"
    if estimated:
        return "a model's estimates, unless the cell's state says otherwise"
    return "a simulated person's trait" if population.simulated and prop.supplied else "given"
