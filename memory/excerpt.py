"""A store for reading much at once, since a query costs two milliseconds however little it asks."""

from collections import defaultdict
from collections.abc import Iterable
from copy import copy
from typing import Any, Self

from cachetools import LRUCache

from .records import Cell, Record
from .store import R, Store

_MOST_CELLS = 100_000  # about 200 MB
_FEWEST_COLUMNS = 8  # which are held however long they are

Batch = frozenset[Any]
Index = dict[Any, list[tuple[int, Any]]]  # by a field's value: each record, after its place


class Excerpt(Store):
    """It keeps what it has read, so nothing may write while it is used."""

    def __init__(self, store: Store) -> None:
        vars(self).update(vars(store))
        self._batches: list[Batch] = []
        self._indexes: dict[tuple[type[Record], str, Batch], Index] = {}
        self._columns = LRUCache[str, list[Any]](
            _MOST_CELLS, getsizeof=lambda cells: min(len(cells), _MOST_CELLS // _FEWEST_COLUMNS)
        )

    def expect(self, ids: Iterable[str]) -> None:
        """A table that is asked about one of these is asked about them all."""
        if not self._batch_of(batch := frozenset(ids)):
            self._batches.append(batch)

    def hold_columns(self, property_ids: Iterable[str]) -> None:
        """Reads the cells of those that it lacks, with one query."""
        missing: dict[str, list[Cell]] = {
            id: [] for id in property_ids if self._columns.get(id) is None
        }
        for cell in self._select(Cell, {"property_id": list(missing)}, "seq") if missing else ():
            missing[cell.property_id].append(cell)
        self._columns.update(missing)

    def in_brief(self) -> Self:
        """Its records' lists of cells and entities, which can be very long, are empty."""
        brief = copy(self)
        brief._indexes, brief._emptied = {}, ("cell_ids", "entity_ids")
        return brief

    def in_memory(self, kind: type[R], where: dict[str, Any]) -> list[R] | None:
        (field, wanted), *others = where.items() or [("", None)]
        if kind is Cell and field == "property_id" and isinstance(wanted, str):
            self.hold_columns([wanted])
            found = self._columns[wanted]
        elif kind is not Cell and (batch := self._batch_of(values := _allowed(wanted))):
            index = self._index(kind, field, batch)
            found = [record for _, record in sorted(each for v in values for each in index[v])]
        else:
            return None
        for field, wanted in others:
            allowed = _allowed(wanted)
            found = [record for record in found if getattr(record, field) in allowed]
        return list(found)

    def _batch_of(self, ids: Batch) -> Batch | None:
        return next((batch for batch in self._batches if ids <= batch), None)

    def _index(self, kind: type[Record], field: str, batch: Batch) -> Index:
        if (kind, field, batch) not in self._indexes:
            index = self._indexes[kind, field, batch] = defaultdict(list)
            for place, record in enumerate(self._select(kind, {field: list(batch)}, "seq")):
                index[getattr(record, field)].append((place, record))
        return self._indexes[kind, field, batch]


def _allowed(wanted: object) -> Batch:
    return frozenset(wanted if isinstance(wanted, list) else [wanted])
