"""The DuckDB file that holds a run."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self, TypeVar

import duckdb

from . import migrations, views
from .records import ArmchairError, Cell, Entity, InputError, Population, Property, Record, Spend

R = TypeVar("R", bound=Record)

_ROWS_AT_ONCE = 5000
_CONFIG: dict[str, Any] = {
    "autoinstall_known_extensions": False,
    "storage_compatibility_version": "v1.4.0",
    "default_block_size": 16384,  # keeps a small run small
    "threads": 1,  # queries are short, and the embedded model needs the cores
}


class StoreBusy(ArmchairError):
    """Another process has the file open."""


class Store:
    def __init__(self, path: Path, *, read_only: bool = False) -> None:
        self._db = _connect(path, read_only)
        self._in_transaction = False
        self._shapes: dict[str, dict[str, str]] = {}
        self._seq = 0
        try:
            if read_only and migrations.stored_version(self._db) < len(migrations.MIGRATIONS):
                self._db.close()
                self._db = _connect(path, read_only=False)
            migrations.migrate(self._db)
            if not read_only:
                self._seq = max(self._last_seq(table) for table in self._tables())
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
                    self._insert(kind.table, same[start : start + _ROWS_AT_ONCE])
            if Population in kinds or Property in kinds:
                self._refresh_views()

    def update(self, record: R, **changes: Any) -> R:
        """For the progress of a run or hypothesis, and a population's name. Never for evidence."""
        shape = self._shape(record.table)
        assignments = ", ".join(f'"{field}" = ?' for field in changes)
        values = [json.dumps(v) if shape[f] == "JSON" else v for f, v in changes.items()]
        with self.transaction():
            query = f"UPDATE {record.table} SET {assignments} WHERE id = ?"
            self._db.execute(query, [*values, vars(record)["id"]])
            if isinstance(record, Population):
                self._refresh_views()
        return record.but(**changes)

    def all(self, kind: type[R], **where: object) -> list[R]:
        """Records in the order they were added. A list matches any of its items."""
        return self._select(kind, kind.table, where)

    def find(self, kind: type[R], id: str) -> R | None:
        return next(iter(self.all(kind, id=id)), None)

    def get(self, kind: type[R], id: str) -> R:
        (record,) = self.all(kind, id=id)
        return record

    def cells(self, prop: Property, entities: Sequence[Entity]) -> dict[str, Cell]:
        """The cell that stands for each entity, by entity id."""
        where = {"property_id": prop.id, "entity_id": [entity.id for entity in entities]}
        return {cell.entity_id: cell for cell in self._select(Cell, "current_cells", where)}

    def spend(self) -> Spend:
        ((calls, read, written, cost),) = self.rows(
            "SELECT count(*), sum(input_tokens), sum(output_tokens), sum(cost) FROM calls"
        )
        return Spend(
            calls=calls, input_tokens=read or 0, output_tokens=written or 0, cost=cost or 0
        )

    def rows(self, query: str) -> list[tuple[Any, ...]]:
        return self._db.execute(query).fetchall()

    def wide_table(self, population: Population) -> list[dict[str, Any]]:
        name = views.names(self.all(Population))[population.id]
        cursor = self._db.execute(f"SELECT * FROM wide.{name}")
        columns = [column[0] for column in cursor.description]
        return [dict(zip(columns, row, strict=True)) for row in cursor.fetchall()]

    def _select(self, kind: type[R], source: str, where: dict[str, Any]) -> list[R]:
        tests, values = ["true"], []
        for field, wanted in where.items():
            if isinstance(wanted, list):
                tests.append(f"""t."{field}" IN (SELECT unnest(from_json(?, '["TEXT"]')))""")
                values.append(json.dumps(wanted))
            else:
                tests.append(f't."{field}" = ?')
                values.append(wanted)
        fields = ", ".join(f"'{field}': t.\"{field}\"" for field in kind.model_fields)
        query = f"SELECT to_json({{{fields}}}) FROM {source} t WHERE {' AND '.join(tests)}"
        rows = self._db.execute(f"{query} ORDER BY seq", values).fetchall()
        return [kind.model_validate_json(row) for (row,) in rows]

    def _insert(self, table: str, records: Sequence[Record]) -> None:
        # One JSON document for the batch: binding row by row is far slower in DuckDB.
        rows = [
            record.model_dump(mode="json") | {"seq": seq}
            for seq, record in enumerate(records, self._seq + 1)
        ]
        self._seq += len(rows)
        shape = json.dumps([self._shape(table)])
        self._db.execute(
            f"INSERT OR IGNORE INTO {table} "
            f"SELECT row.* FROM (SELECT unnest(from_json(?, '{shape}')) AS row)",
            [json.dumps(rows)],
        )

    def _refresh_views(self) -> None:
        views.refresh(self._db, self.all(Population), self.all(Property))

    def _shape(self, table: str) -> dict[str, str]:
        if table not in self._shapes:
            self._shapes[table] = {row[0]: row[1] for row in self.rows(f"DESCRIBE {table}")}
        return self._shapes[table]

    def _tables(self) -> list[str]:
        return [name for (name,) in self.rows("SHOW TABLES") if "seq" in self._shape(name)]

    def _last_seq(self, table: str) -> int:
        return int(self.rows(f"SELECT coalesce(max(seq), 0) FROM {table}")[0][0])


def _connect(path: Path, read_only: bool) -> duckdb.DuckDBPyConnection:
    try:
        return duckdb.connect(path, read_only=read_only, config=_CONFIG)
    except duckdb.Error as error:
        if isinstance(error, duckdb.ConnectionException) or "lock" in str(error).lower().split():
            raise StoreBusy(
                f"Another program has {path} open. Close it there and try again."
            ) from error
        raise InputError(f"{path} cannot be opened as a run: {error}") from error
