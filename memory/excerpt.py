"""A store for reading much at once, since a query costs two milliseconds however little it asks."""

from collections import defaultdict
from itertools import chain
from typing import Any

from cachetools import LRUCache

from .records import Call, Cell, Record
from .store import R, Store

_MOST_COLUMNS = 64

Index = dict[Any, list[tuple[int, Any]]]  # by a field's value: each record, after its place


class Excerpt(Store):
    """It loads each table once, and cells by the column. Nothing may write while it is used."""

    def __init__(self, store: Store) -> None:
        vars(self).update(vars(store))
        self._tables: dict[type[Record], list[Any]] = {}
        self._indexes: dict[tuple[type[Record], str], Index] = {}
        self._columns = LRUCache[str, list[Any]](_MOST_COLUMNS)

    def in_memory(self, kind: type[R], where: dict[str, Any]) -> list[R] | None:
        (field, wanted), *others = where.items() or [("", None)]
        if kind is Cell and field == "property_id" and isinstance(wanted, str):
            if wanted not in self._columns:
                self._columns[wanted] = self._select(kind, {field: wanted}, "seq")
            found = self._columns[wanted]
        elif kind in (Cell, Call):
            return None
        elif field:
            index = self._index(kind, field)
            places = chain.from_iterable(index.get(value, ()) for value in _allowed(wanted))
            found = [record for _, record in sorted(places)]
        else:
            found = self._table(kind)
        for field, wanted in others:
            allowed = _allowed(wanted)
            found = [record for record in found if getattr(record, field) in allowed]
        return list(found)

    def _table(self, kind: type[R]) -> list[R]:
        if kind not in self._tables:
            self._tables[kind] = self._select(kind, {}, "seq")
        return self._tables[kind]

    def _index(self, kind: type[Record], field: str) -> Index:
        if (kind, field) not in self._indexes:
            index = self._indexes[kind, field] = defaultdict(list)
            for place, record in enumerate(self._table(kind)):
                index[getattr(record, field)].append((place, record))
        return self._indexes[kind, field]


def _allowed(wanted: object) -> set[Any]:
    return set(wanted) if isinstance(wanted, list) else {wanted}
