"""A run of any length for timing pages: one real finding, and copies of its rows."""

import asyncio
from pathlib import Path

from armchair.memory.folder import RunFolder
from armchair.memory.records import Cell, Finding

from ..worlds.belief import one_seed
from ..worlds.spec import Effect, Spec

_CELLS_PER_FINDING = 500


def write_long_run(path: Path, findings: int) -> dict[str, str]:
    """Returns the address of each kind of page."""
    spec = Spec(effects=[Effect(kind="linear", r=0.7)], null_columns=2, hypotheses=6)
    asyncio.run(one_seed(spec, 0, path))
    with RunFolder(path).own() as store:
        (best,) = store.top(Finding, "score", 1)

        def copy(table: str, times: int, where: str, changes: str) -> None:
            store.execute(
                f"INSERT INTO {table} SELECT t.* REPLACE ({changes}) "
                f"FROM range({times}) r(copy), {table} t WHERE {where} ORDER BY copy"
            )

        numbered, own = "'h' || (copy + 10)", f"'{best.id}'"
        unique = "left(md5(t.id || copy), 20) AS id"
        copy(
            "findings",
            findings,
            f"id = {own}",
            f"{numbered} AS id, random() / 2 AS score, NULL AS parent",
        )
        for table in ("hypotheses", "designs", "registrations", "check_plans"):
            copy(table, findings, f"id = {own}", f"{numbered} AS id")
        for table in ("tests", "challenges", "groundings"):
            copy(
                table, findings, f"hypothesis_id = {own}", f"{unique}, {numbered} AS hypothesis_id"
            )
        times = findings * _CELLS_PER_FINDING // store.count(Cell)
        copy("properties", times, "true", unique)
        copy("cells", times, "true", f"{unique}, left(md5(property_id || copy), 20) AS property_id")
        copy("calls", times, "true", unique)
        (cell,) = store.top(
            Cell, "seq", 1, property_id=best.outcome and best.outcome.id, origin="model"
        )
    return {
        "overview": "",
        "findings": "findings",
        "search": "findings?search=higher&order=effect",
        "finding": f"findings/{best.id}",
        "cell": f"cells/{cell.entity_id}/{cell.property_id}",
        "queue": f"findings/{best.id}/check",
        "tree": "tree",
        "tables": "tables",
    }
