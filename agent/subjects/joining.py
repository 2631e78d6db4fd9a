"""--data with --sample-from: the frame says who is studied, and the table adds its columns."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import PurePosixPath

from armchair.memory.records import (
    POPULATION_ID,
    Cell,
    Entity,
    GivenRow,
    InputError,
    Population,
    Record,
    Sampling,
    stable_id,
)
from armchair.memory.store import Store
from armchair.tools.frames.wiring import is_looked_up
from armchair.tools.progress import Reporter
from armchair.tools.sheets.sheet import some
from armchair.tools.text.matching import NameIndex, letters


def hold_back_rows(records: Sequence[Record], frame: str) -> list[Record]:
    """What a run starts from, with the user's entities and their cells as rows that wait."""
    cells: dict[str, list[Cell]] = defaultdict(list)
    for cell in (record for record in records if isinstance(record, Cell)):
        cells[cell.entity_id].append(cell)
    held: list[Record] = []
    for record in records:
        match record:
            case Entity(id=id, name=name, context=context):
                held.append(GivenRow(id=id, name=name, context=context, cells=cells[id]))
            case Population(singular="entity") if is_looked_up(frame):
                held.append(record.but(supplied=False, singular=""))  # so the question is read
            case Population():
                held.append(record.but(supplied=False))
            case Sampling():  # its id is that of the draw to come
                held.append(record.but(id=stable_id(record.id, "rows")))
            case _ if not isinstance(record, Cell):
                held.append(record)
    return held


def with_given_cells(store: Store, drawn: Sequence[Entity], reporter: Reporter) -> list[Record]:
    """The entities, the cells of their rows, and a statement of what did not match."""
    rows = store.all(GivenRow) if drawn and drawn[0].population_id == POPULATION_ID else []
    if not rows:
        return [*drawn]
    in_hand = store.all(Entity, population_id=POPULATION_ID)
    row_of = _match([*in_hand, *drawn], rows)
    if not (row_of or in_hand):
        raise InputError(
            f"None of the {len(drawn):,} that were drawn has a row in --data. They have names such "
            f"as {some([e.name for e in drawn], 3)}, and its rows such as "
            f"{some([row.name for row in rows], 3)}. Put their names in a column called 'entity'."
        )
    records: list[Record] = []
    for entity in drawn:
        row = row_of.get(entity.id)
        records.append(entity.but(context=row.context) if row else entity)
        records += [
            cell.but(id=stable_id(entity.id, cell.id), entity_id=entity.id)
            for cell in (row.cells if row else [])
        ]
    said = _account(drawn, row_of, len(rows))
    reporter.note(f"{said}.")
    id = stable_id([entity.id for entity in drawn])
    return [*records, Sampling(id=id, population_id=POPULATION_ID, group_id=None, description=said)]


def _match(entities: Sequence[Entity], rows: Sequence[GivenRow]) -> dict[str, GivenRow]:
    """By name, Wikidata item or file. A row that two entities could have is neither's."""
    index = NameIndex(f"{row.name} ({row.context})" if row.context else row.name for row in rows)
    found: dict[str, GivenRow] = {}
    for entity in entities:
        keys = filter(None, [entity.name, entity.item, PurePosixPath(entity.item).stem])
        places: list[int] = next(filter(None, map(index.find_all, keys)), [])
        if len(places) == 1:
            found[entity.id] = rows[places[0]]
    uses = Counter(row.id for row in found.values())
    exact = {e.id for e in entities if e.id in found and found[e.id].name == e.name}
    return {id: row for id, row in found.items() if uses[row.id] == 1 or id in exact}


def _account(drawn: Sequence[Entity], row_of: dict[str, GivenRow], rows: int) -> str:
    alone = [entity.name for entity in drawn if entity.id not in row_of]
    respelt = [
        f"{entity.name} = {row.name}"
        for entity in drawn
        if (row := row_of.get(entity.id)) and letters(row.name) != letters(entity.name)
    ]
    said = [f"Of the {len(drawn):,} drawn, {len(drawn) - len(alone):,} have a row in your table"]
    said += [f"No row, or more than one, was found for {some(alone)}"] * bool(alone)
    said += [f"Matched under another name: {some(respelt)}"] * bool(respelt)
    unused = rows - len(row_of)
    said += [f"Rows that were not drawn, and are not used: {unused:,}"] * bool(unused)
    return ". ".join(said)
