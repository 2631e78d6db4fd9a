"""A store that is kept in memory, for studies that are scored and thrown away."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from armchair.memory.records import Record, Spend
from armchair.memory.store import R, Store

_INDEXED = ("property_id", "hypothesis_id")


class ScratchStore(Store):
    def __init__(self) -> None:
        self._tables: dict[str, dict[str, Any]] = defaultdict(dict)
        self._places: dict[tuple[str, str], int] = {}
        self._index: dict[tuple[str, str, str], list[str]] = defaultdict(list)

    def __exit__(self, *exc: object) -> None:
        pass

    @contextmanager
    def transaction(self) -> Iterator[None]:
        yield

    def update(self, record: R, **changes: Any) -> R:
        table, id = self._tables[record.table], vars(record)["id"]
        if id in table:
            table[id] = table[id].but(**changes)
        return record.but(**changes)

    def all(self, kind: type[R], /, **where: Any) -> list[R]:
        table = self._tables[kind.table]
        indexed = next((f for f in _INDEXED if isinstance(where.get(f), str)), None)
        if "id" in where:
            ids = where.pop("id")
            present = {id for id in (ids if isinstance(ids, list) else [ids]) if id in table}
            records = [
                table[id] for id in sorted(present, key=lambda id: self._places[kind.table, id])
            ]
        elif indexed and kind.table != "facts":  # whose property is set later
            records = [table[id] for id in self._index[kind.table, indexed, where.pop(indexed)]]
        else:
            records = list(table.values())
        for field, wanted in where.items():
            allowed = set(wanted) if isinstance(wanted, list) else {wanted}
            records = [record for record in records if getattr(record, field) in allowed]
        return records

    def top(self, kind: type[R], by: str, limit: int, /, **where: object) -> list[R]:
        records = self.all(kind, **where)
        return (records[::-1] if by == "seq" else sorted(records, key=lambda r: -getattr(r, by)))[
            :limit
        ]

    def fields(self, kind: type[R], /, *names: str, **where: object) -> list[tuple[Any, ...]]:
        return [
            tuple([getattr(record, name) for name in names]) for record in self.all(kind, **where)
        ]

    def count(self, kind: type[R], /, **where: object) -> int:
        return len(self.all(kind, **where))

    def spend(self) -> Spend:
        return Spend()

    def refresh_views(self, population_ids: set[str] | None = None) -> None:
        pass

    def _insert(self, table: str, records: Sequence[Record], on_conflict: str) -> None:
        stored = self._tables[table]
        for record in records:
            fields = vars(record)
            if fields["id"] not in stored:
                self._places[table, fields["id"]] = len(self._places)
                for field in _INDEXED:
                    if field in fields:
                        self._index[table, field, fields[field]].append(fields["id"])
            elif on_conflict == "IGNORE":
                continue
            stored[fields["id"]] = record
