"""A run of any length for timing pages: one real finding, and copies of its rows."""

import asyncio
from pathlib import Path

from armchair.evals.worlds.belief import one_seed
from armchair.evals.worlds.spec import Effect, Spec
from armchair.memory.folder import RunFolder
from armchair.memory.records import Cell, Finding
from armchair.memory.store import Store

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
        if times:
            _give_each_its_columns(store, times)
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


def _give_each_its_columns(store: Store, copies: int) -> None:
    """Findings that all read the same cells would flatter whatever keeps those in memory."""

    def point(table: str, finding: str, changes: str) -> None:
        number = f"{finding}[2:]::INTEGER"
        changes = changes.format(copy=f"({number} % {copies})")
        store.execute(f"UPDATE {table} SET {changes} WHERE {number} >= 10")

    for side in ("exposure_id", "outcome_id"):
        point("designs", "id", f"{side} = left(md5({side} || {{copy}}), 20)")
    for table in ("tests", "groundings"):
        cells = "[left(md5(cell || {copy}), 20) FOR cell IN cell_ids::TEXT[]]"
        point(table, "hypothesis_id", f"cell_ids = {cells}")
