"""The DuckDB file that holds a run."""

import json
import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from copy import copy
from heapq import nlargest
from operator import attrgetter
from pathlib import Path
from typing import Any, Self, TypeVar

import duckdb
from pydantic_core import to_json

from . import migrations, views
from .held import Held
from .records import (
    ArmchairError,
    Call,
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
_LOCKED = re.compile(r"\block\s|already open in|used by another process")
_DAMAGE = re.compile("Corrupt database|Could not read (enough|all) bytes|Serialization Error")

_CONFIG: dict[str, Any] = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,  # a view in a stranger's run could ask for one
    "storage_compatibility_version": "v1.4.0",
    "default_block_size": 16384,  # keeps a small run small
    "memory_limit": "250MB",  # beyond it, DuckDB reads from disk again
    "threads": 1,  # queries are short, and the embedded model needs the cores
}


class StoreBusy(ArmchairError):
    """Another process has the file open."""


class Store:
    """Where a method takes fields as keywords, a list matches any of its items."""

    path: Path | None = None
    _emptied: tuple[str, ...] = ()  # fields that are read as empty lists

    def __init__(
        self, path: Path, *, read_only: bool = False, owner: bool = False, migrate: bool = True
    ) -> None:
        self.path = path
        self._db = _connect(path, read_only)
        self._in_transaction = False
        self._shapes: dict[str, dict[str, str]] = {}
        self._seqs: dict[str, int] = {}
        self._held = Held()
        self._spent = 0, Spend()  # up to a call's `seq`
        self.writes = Counter[str]()  # by table, since it was opened
        self.owned = owner  # by a run that is going on; one operation would not repay `Held`
        try:
            if migrate and not read_only:
                migrations.migrate(self._db)
            self.outdated = migrations.stored_version(self._db) < len(migrations.MIGRATIONS)
        except BaseException as error:
            self.__exit__(None, error, None)
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        self._db.close()
        if isinstance(error, duckdb.Error) and _DAMAGE.search(str(error)):
            raise _damaged() from error

    def for_another_thread(self) -> Self:
        """A second connection, for a table that is never held in memory."""
        other = copy(self)
        other._db, other._held = self._db.cursor(), Held()
        return other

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
            self._db.commit()
        except BaseException:
            self._held.forget()
            with suppress(duckdb.Error):  # after a full disk, it would hide the cause
                self._db.rollback()
            raise
        finally:
            self._in_transaction = False

    def add(self, *records: Record) -> None:
        """Store records whose ids are new, and leave the others as they are."""
        new: dict[tuple[str, str], Record] = {}
        for record in records:
            if not self._held.find(record):
                new.setdefault((record.table, vars(record)["id"]), record)
        if self._in_transaction:
            self._add(list(new.values()), skip_known=True)
        elif new:
            try:  # looking for known ids reads the whole table, and there is seldom one
                self._add(list(new.values()), skip_known=False)
            except duckdb.ConstraintException:
                self._add(list(new.values()), skip_known=True)

    def put(self, *records: Record) -> None:
        """Store records of one kind in place of any with their ids. Only for what is derived."""
        changed = [record for record in records if self._held.find(record) != record]
        if changed:
            with self.transaction():
                self._delete(changed)
                self._insert(changed[0].table, changed, skip_known=False)

    def remove(self, record: Record) -> None:
        """For a mark of progress. Never for evidence."""
        self._held.forget()
        self.writes[record.table] += 1
        self._delete([record])

    def update(self, record: R, **changes: Any) -> R:
        """For progress, and a population's name. Never for evidence."""
        held = self._held.find(record)
        if held and all(getattr(held, field) == value for field, value in changes.items()):
            return record.but(**changes)
        shape = self._shape(record.table)
        assignments = ", ".join(f'"{field}" = ?' for field in changes)
        values = [to_json(v).decode() if shape[f] == "JSON" else v for f, v in changes.items()]
        self.writes[record.table] += 1
        with self.transaction():
            self._held.keep([held.but(**changes)] if held else [])
            query = f"UPDATE {record.table} SET {assignments} WHERE id = ?"
            self._db.execute(query, [*values, vars(record)["id"]])
            if isinstance(record, Population):
                self.refresh_views({record.id})
        return record.but(**changes)

    def all(self, kind: type[R], /, **where: object) -> list[R]:
        """In the order they were added."""
        held = self.in_memory(kind, where)
        return self._select(kind, where, "seq") if held is None else held

    def top(self, kind: type[R], by: str, limit: int, /, **where: object) -> list[R]:
        """Those with the highest value of a field. By "seq", the latest."""
        if (held := self.in_memory(kind, where)) is None:
            return self._select(kind, where, f'"{by}" DESC, seq LIMIT {limit:d}')
        return held[::-1][:limit] if by == "seq" else nlargest(limit, held, key=attrgetter(by))

    def page(
        self,
        kind: type[R],
        order: str,
        start: int,
        size: int,
        also: Sequence[tuple[str, list[Any]]] = (),
        **where: object,
    ) -> tuple[list[R], int]:
        """One page and the count of all pages' records. `also` holds SQL tests, with values."""
        test, values = _conditions(where)
        for further, its_values in also:
            test, values = f"{test} AND ({further})", values + its_values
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
        if (held := self.in_memory(kind, where)) is not None:
            return list(zip(*(map(attrgetter(name), held) for name in names), strict=True))
        test, values = _conditions(where)
        columns = ", ".join(f'"{name}"' for name in names)
        return self.rows(f"SELECT {columns} FROM {kind.table} WHERE {test} ORDER BY seq", *values)

    def count(self, kind: type[R], /, **where: object) -> int:
        held = self.in_memory(kind, where)
        return self._count(kind, where) if held is None else len(held)

    def cells(self, prop: Property, entities: Sequence[Entity]) -> dict[str, Cell]:
        """What tests read, by entity id. Checked values would bias them, so those are left out."""
        history = self.all(Cell, property_id=prop.id, entity_id=[e.id for e in entities])
        return standing([cell for cell in history if cell.state != "checked"])

    def as_asked(self, prop: Property, cells: dict[str, Cell]) -> dict[str, Cell]:
        """With the model's own answer in place of each taught cell."""
        if not (ids := [id for id, cell in cells.items() if cell.lesson_id]):
            return cells
        asked = self.all(Cell, property_id=prop.id, entity_id=ids, origin="model", lesson_id=None)
        return cells | {cell.entity_id: cell for cell in asked}

    def spend(self) -> Spend:
        """Calls are only added, so it reads just those since it was last asked."""
        counted, before = self._spent
        ((last, *more),) = self.rows(
            "SELECT max(seq), count(*), sum(input_tokens), sum(output_tokens), "
            "sum(greatest(cost, 0)) FROM calls WHERE seq > ? AND NOT inherited",
            counted,
        )
        names = ("calls", "input_tokens", "output_tokens", "cost")
        sums = {name: getattr(before, name) + (n or 0) for name, n in zip(names, more, strict=True)}
        self._spent = last or counted, before.but(**sums)
        return self._spent[1]

    def execute(self, statement: str) -> None:
        self._held.forget()
        self._spent = 0, Spend()
        self._db.execute(statement)

    def rows(self, query: str, *values: object) -> list[tuple[Any, ...]]:
        return self._db.execute(query, values).fetchall()

    def copy_to(self, path: Path) -> None:
        """All but its calls, as a new file."""
        ((own,),) = self.rows("SELECT current_database()")
        tables = [name for (name,) in self.rows("SELECT table_name FROM duckdb_tables")]
        self._db.execute(f"ATTACH {views.literal(str(path))} AS duplicate")
        try:
            self._db.execute(f'COPY FROM DATABASE "{own}" TO duplicate (SCHEMA)')
            for table in filter(str.isidentifier, set(tables) - {Call.table}):
                self._db.execute(f"INSERT INTO duplicate.{table} FROM {table}")
        finally:
            self._db.execute("DETACH duplicate")

    def wide_table(self, population: Population) -> list[dict[str, Any]]:
        name = views.names(self.all(Population))[population.id]
        cursor = self._db.execute(f"SELECT * FROM wide.{name}")
        columns = [column[0] for column in cursor.description]
        return [dict(zip(columns, row, strict=True)) for row in cursor.fetchall()]

    def refresh_views(self, population_ids: set[str] | None = None) -> None:
        populations = self.all(Population)
        changed = population_ids or {population.id for population in populations}
        views.refresh(self._db, populations, changed, self.all(Property, population_id=[*changed]))

    def in_memory(self, kind: type[R], where: dict[str, Any]) -> list[R] | None:
        """The matching records, if they are known without a query."""

        def load(group: dict[str, Any], most: int) -> list[R] | None:
            count = self._count(kind, group)
            return None if count > most else self._select(kind, group, "seq") if count else []

        return self._held.matching(kind.table, where, load) if self.owned else None

    def _select(self, kind: type[R], where: dict[str, Any], order: str) -> list[R]:
        test, values = _conditions(where)
        fields = ", ".join(
            f"'{field}': " + ("[]" if field in self._emptied else f'"{field}"')
            for field in kind.model_fields
        )
        source = f"(FROM {kind.table} WHERE {test} ORDER BY {order})"
        rows = self.rows(f"SELECT to_json({{{fields}}}) FROM {source}", *values)
        return [kind.model_validate_json(row) for (row,) in rows]

    def _count(self, kind: type[R], where: dict[str, Any]) -> int:
        test, values = _conditions(where)
        return int(self.rows(f"SELECT count(*) FROM {kind.table} WHERE {test}", *values)[0][0])

    def _add(self, records: list[Record], *, skip_known: bool) -> None:
        with self.transaction():
            for table in dict.fromkeys(record.table for record in records):
                same = [record for record in records if record.table == table]
                for start in range(0, len(same), _ROWS_AT_ONCE):
                    self._insert(table, same[start : start + _ROWS_AT_ONCE], skip_known=skip_known)
            changed = {vars(r)["id"] for r in records if isinstance(r, Population)}
            changed |= {r.population_id for r in records if isinstance(r, Property)}
            if changed:
                self.refresh_views(changed)

    def _delete(self, records: Sequence[Record]) -> None:
        ids = [vars(record)["id"] for record in records]
        test, values = _conditions({"id": ids if len(ids) > 1 else ids[0]})
        self._db.execute(f"DELETE FROM {records[0].table} WHERE {test}", values)

    def _insert(self, table: str, records: Sequence[Record], *, skip_known: bool) -> None:
        self._held.keep(records, last=True)
        self.writes[table] += 1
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
            f"INSERT {'OR IGNORE' * skip_known} INTO {table} "
            f"SELECT unnest(from_json(?, '{shape}'), max_depth := 2)",
            [f"[{rows}]"],
        )

    def _shape(self, table: str) -> dict[str, str]:
        if table not in self._shapes:
            self._shapes[table] = {row[0]: row[1] for row in self.rows(f"DESCRIBE FROM {table}")}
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
        if isinstance(error, duckdb.ConnectionException) or _LOCKED.search(str(error)):
            raise StoreBusy(
                f"Another program has {path} open. Close it there and try again."
            ) from error
        if not (path.is_file() and os.access(path, os.R_OK if read_only else os.R_OK | os.W_OK)):
            what = "read" if read_only else "change"
            raise InputError(f"You may not {what} {path}. Work on a copy of the run.") from error
        raise _damaged() from error


def _damaged() -> InputError:
    return InputError(
        "This run's run.duckdb is damaged or cut short, as after a copy that did not finish. Copy "
        "the whole folder again, or restore it from a backup."
    )
