"""The DuckDB file that holds a run."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Self, TypeVar

import duckdb

from . import migrations, views
from .records import (
    ArmchairError,
    Cell,
    Entity,
    InputError,
    Population,
    Property,
    Record,
    Spend,
    standing,
)

R = TypeVar("R", bound=Record)

_ROWS_AT_ONCE = 5000
_QUERIES_REMEMBERED = 32  # for each table, until it is written to
_MOST_ROWS_REMEMBERED = 1500
_CONFIG: dict[str, Any] = {
    "autoinstall_known_extensions": False,
    "storage_compatibility_version": "v1.4.0",
    "default_block_size": 16384,  # keeps a small run small
    "memory_limit": "400MB",  # beyond it, DuckDB reads from disk again
    "threads": 1,  # queries are short, and the embedded model needs the cores
}


class StoreBusy(ArmchairError):
    """Another process has the file open."""


class Store:
    """Where a method takes fields as keywords, a list matches any of its items."""

    path: Path | None = None

    def __init__(self, path: Path, *, read_only: bool = False) -> None:
        self.path = path
        self._db = _connect(path, read_only)
        self._in_transaction = False
        self._shapes: dict[str, dict[str, str]] = {}
        self._seqs: dict[str, int] = {}
        self._recent: dict[str, dict[tuple[Any, ...], list[Any]]] = defaultdict(dict)  # by table
        try:
            self.migrated = 0 < migrations.stored_version(self._db) < len(migrations.MIGRATIONS)
            if read_only and migrations.stored_version(self._db) < len(migrations.MIGRATIONS):
                self._db.close()
                self._db = _connect(path, read_only=False)
            migrations.migrate(self._db)
        except BaseException:
            self._db.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exc: object) -> None:
        self._db.close()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All or nothing. Do not await inside: other tasks share the connection."""
        if self._in_transaction:
            yield
            return
        self._db.begin()
        self._in_transaction = True
        try:
            yield
        except BaseException:
            self._recent.clear()
            with suppress(duckdb.Error):  # after a full disk, it would hide the cause
                self._db.rollback()
            raise
        else:
            self._db.commit()
        finally:
            self._in_transaction = False

    def add(self, *records: Record) -> None:
        """Store records whose ids are new, and leave the others as they are."""
        kinds = dict.fromkeys(type(record) for record in records)
        with self.transaction():
            for kind in kinds:
                same = [record for record in records if type(record) is kind]
                for start in range(0, len(same), _ROWS_AT_ONCE):
                    self._insert(kind.table, same[start : start + _ROWS_AT_ONCE], "IGNORE")
            changed = {vars(r)["id"] for r in records if isinstance(r, Population)}
            changed |= {r.population_id for r in records if isinstance(r, Property)}
            if changed:
                self.refresh_views(changed)

    def put(self, *records: Record) -> None:
        """Store records of one kind in place of any with their ids. Only for what is derived."""
        if records:
            self._insert(records[0].table, records, "REPLACE")

    def update(self, record: R, **changes: Any) -> R:
        """For progress, and a population's name. Never for evidence."""
        shape = self._shape(record.table)
        assignments = ", ".join(f'"{field}" = ?' for field in changes)
        values = [json.dumps(v) if shape[f] == "JSON" else v for f, v in changes.items()]
        with self.transaction():
            self._recent.pop(record.table, None)
            query = f"UPDATE {record.table} SET {assignments} WHERE id = ?"
            self._db.execute(query, [*values, vars(record)["id"]])
            if isinstance(record, Population):
                self.refresh_views({record.id})
        return record.but(**changes)

    def all(self, kind: type[R], /, **where: object) -> list[R]:
        """In the order they were added."""
        return self._select(kind, where, "seq")

    def top(self, kind: type[R], by: str, limit: int, /, **where: object) -> list[R]:
        """Those with the highest value of a field. By "seq", the latest."""
        return self._select(kind, where, f'"{by}" DESC, seq LIMIT {limit:d}')

    def page(
        self,
        kind: type[R],
        order: str,
        start: int,
        size: int,
        words: dict[str, str],
        **where: object,
    ) -> tuple[list[R], int]:
        """One page and the count of all pages' records. `words` maps SQL text to what it holds."""
        test, values = _conditions(where)
        for text, wanted in words.items():
            for word in wanted.casefold().split():
                test += f" AND contains(lower({text}), ?)"
                values.append(word)
        source = f"FROM {kind.table} WHERE {test}"
        query = f"SELECT id {source} ORDER BY {order}, seq LIMIT {size:d} OFFSET {start:d}"
        ids = [id for (id,) in self.rows(query, *values)]
        total = self.rows(f"SELECT count(*) {source}", *values)[0][0]
        return self.each(kind, ids), total

    def find(self, kind: type[R], id: str) -> R | None:
        return next(iter(self.all(kind, id=id)), None)

    def get(self, kind: type[R], id: str) -> R:
        (record,) = self.all(kind, id=id)
        return record

    def each(self, kind: type[R], ids: Sequence[str]) -> list[R]:
        """In the order of the ids."""
        found = {vars(record)["id"]: record for record in self.all(kind, id=list(ids))}
        return [found[id] for id in ids]

    def fields(self, kind: type[R], /, *names: str, **where: object) -> list[tuple[Any, ...]]:
        """A few plain fields of many records, without the cost of building them."""
        test, values = _conditions(where)
        columns = ", ".join(f'"{name}"' for name in names)
        return self._read(
            kind, f"SELECT {columns} FROM {kind.table} WHERE {test} ORDER BY seq", values
        )

    def count(self, kind: type[R], /, **where: object) -> int:
        test, values = _conditions(where)
        return int(
            self._read(kind, f"SELECT count(*) FROM {kind.table} WHERE {test}", values)[0][0]
        )

    def cells(self, prop: Property, entities: Sequence[Entity]) -> dict[str, Cell]:
        """What tests read, by entity id. Checked values would bias them, so those are left out."""
        history = self.all(Cell, property_id=prop.id, entity_id=[e.id for e in entities])
        return standing([cell for cell in history if cell.state != "checked"])

    def spend(self) -> Spend:
        ((calls, read, written, cost),) = self.rows(
            "SELECT count(*), sum(input_tokens), sum(output_tokens), sum(cost) FROM calls "
            "WHERE NOT inherited"
        )
        return Spend(
            calls=calls, input_tokens=read or 0, output_tokens=written or 0, cost=cost or 0
        )

    def execute(self, statement: str) -> None:
        self._recent.clear()
        self._db.execute(statement)

    def rows(self, query: str, *values: object) -> list[tuple[Any, ...]]:
        return self._db.execute(query, values).fetchall()

    def wide_table(self, population: Population) -> list[dict[str, Any]]:
        name = views.names(self.all(Population))[population.id]
        cursor = self._db.execute(f"SELECT * FROM wide.{name}")
        columns = [column[0] for column in cursor.description]
        return [dict(zip(columns, row, strict=True)) for row in cursor.fetchall()]

    def refresh_views(self, population_ids: set[str] | None = None) -> None:
        populations = self.all(Population)
        changed = population_ids or {population.id for population in populations}
        views.refresh(self._db, populations, changed, self.all(Property, population_id=[*changed]))

    def _select(self, kind: type[R], where: dict[str, Any], order: str) -> list[R]:
        test, values = _conditions(where)
        fields = ", ".join(f"'{field}': \"{field}\"" for field in kind.model_fields)
        source = f"(FROM {kind.table} WHERE {test} ORDER BY {order})"
        rows = self._read(kind, f"SELECT to_json({{{fields}}}) FROM {source}", values)
        return [kind.model_validate_json(row) for (row,) in rows]

    def _read(self, kind: type[R], query: str, values: list[Any]) -> list[tuple[Any, ...]]:
        """A step asks the same small things many times, and a query costs two milliseconds."""
        recent, key = self._recent[kind.table], (query, *values)
        if key not in recent:
            rows = self.rows(query, *values)
            if len(rows) > _MOST_ROWS_REMEMBERED:
                return rows
            if len(recent) >= _QUERIES_REMEMBERED:
                del recent[next(iter(recent))]
            recent[key] = rows
        return list(recent[key])

    def _insert(self, table: str, records: Sequence[Record], on_conflict: str) -> None:
        self._recent.pop(table, None)
        if table not in self._seqs:
            self._seqs[table] = self.rows(f"SELECT coalesce(max(seq), 0) FROM {table}")[0][0]
        # One JSON document for the batch: binding row by row is far slower in DuckDB.
        rows = ",".join(
            f'{{"seq":{seq},{record.model_dump_json()[1:]}'
            for seq, record in enumerate(records, self._seqs[table] + 1)
        )
        self._seqs[table] += len(records)
        shape = json.dumps([self._shape(table)])
        self._db.execute(
            f"INSERT OR {on_conflict} INTO {table} "
            f"SELECT row.* FROM (SELECT unnest(from_json(?, '{shape}')) AS row)",
            [f"[{rows}]"],
        )

    def _shape(self, table: str) -> dict[str, str]:
        if table not in self._shapes:
            self._shapes[table] = {row[0]: row[1] for row in self.rows(f"DESCRIBE {table}")}
        return self._shapes[table]


def _conditions(where: dict[str, Any]) -> tuple[str, list[Any]]:
    tests, values = ["true"], []
    for field, wanted in where.items():
        if isinstance(wanted, list):
            tests.append(f""""{field}" IN (SELECT unnest(from_json(?, '["TEXT"]')))""")
            values.append(json.dumps(wanted))
        elif wanted is None:
            tests.append(f'"{field}" IS NULL')
        else:
            tests.append(f'"{field}" = ?')
            values.append(wanted)
    return " AND ".join(tests), values


def _connect(path: Path, read_only: bool) -> duckdb.DuckDBPyConnection:
    try:
        return duckdb.connect(path, read_only=read_only, config=_CONFIG)
    except duckdb.Error as error:
        if isinstance(error, duckdb.ConnectionException) or "lock" in str(error).lower().split():
            raise StoreBusy(
                f"Another program has {path} open. Close it there and try again."
            ) from error
        raise InputError(f"{path} cannot be opened as a run: {error}") from error
