"""Records that a run's owner keeps in memory, since a query costs two milliseconds."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from operator import attrgetter
from typing import Any

from cachetools import LRUCache

from .records import Record

Group = dict[str, Any]  # records by id, oldest first
Load = Callable[[dict[str, Any], int], list[Any] | None]  # None if there are more than that

# These tables grow large, so only the groups that were used last are held.
_GROUPED_BY = {
    "cells": "property_id",
    "lookups": "property_id",
    "tests": "hypothesis_id",
    "challenges": "hypothesis_id",
    "groundings": "hypothesis_id",
    "registrations": "id",
    "check_plans": "id",
    "state_products": "id",
}
_NEVER_HELD = "calls"  # the journal writes them from another thread
_MOST_GROUPS = 96
_COUNTS_AS_ONE = 1000  # records; a larger group counts as several
_MOST_IN_A_GROUP = 10_000
_MOST_IN_A_TABLE = 20_000


class Held:
    """A copy of part of the store. The store tells it of every write."""

    def __init__(self) -> None:
        # None marks a group that is too large to hold.
        self._tables: dict[str, LRUCache[str, Group | None]] = defaultdict(
            lambda: LRUCache(_MOST_GROUPS, lambda group: 1 + len(group or ()) // _COUNTS_AS_ONE)
        )

    def forget(self) -> None:
        self._tables.clear()

    def matching(self, table: str, where: dict[str, Any], load: Load) -> list[Any] | None:
        """None if only the database can say."""
        field = _GROUPED_BY.get(table)
        key = "" if field is None else where.get(field)
        if table == _NEVER_HELD or not isinstance(key, str):
            return None
        groups = self._tables[table]
        if key not in groups:
            loaded = load({field: key} if field else {}, _most(table))
            groups[key] = None if loaded is None else {record.id: record for record in loaded}

        group = groups[key]
        return None if group is None else among(group, where)

    def find(self, record: Record) -> Any:
        """The held record with the same id, if there is one."""
        return (self._tables[record.table].get(_key(record)) or {}).get(vars(record)["id"])

    def keep(self, records: Sequence[Record], *, last: bool = False) -> None:
        """With `last`, a record that replaces another goes to the end."""
        for record in records:
            groups, key, id = self._tables[record.table], _key(record), vars(record)["id"]
            if (group := groups.get(key)) is not None:
                if last:
                    group.pop(id, None)
                group[id] = record
                if len(group) > _most(record.table):
                    groups[key] = None
                elif len(group) % _COUNTS_AS_ONE == 0:
                    groups[key] = group  # so that it is weighed again


def among(group: Group, where: dict[str, Any]) -> list[Any]:
    records: Iterable[Any] = group.values()
    if isinstance(id := where.get("id"), str):
        records = [group[id]] if id in group else []
    for field, wanted in where.items():
        allowed, value = set(wanted) if isinstance(wanted, list) else {wanted}, attrgetter(field)
        records = [record for record in records if value(record) in allowed]
    return list(records)


def _key(record: Record) -> str:
    return str(vars(record).get(_GROUPED_BY.get(record.table, ""), ""))


def _most(table: str) -> int:
    return _MOST_IN_A_GROUP if table in _GROUPED_BY else _MOST_IN_A_TABLE
