"""A large table through the real gateway, journal and store. Prints its CPU seconds and memory."""

import asyncio
import json
import resource
import sys
import time
from pathlib import Path
from typing import Any

from armchair.agent.inputs import Inputs
from armchair.agent.settings import Settings
from armchair.agent.tabulation import Tabulation, enrol, tabulate
from armchair.agent.workbench import open_workbench
from armchair.evals.in_process import InProcess
from armchair.memory.folder import RunFolder
from armchair.tools.progress import Reporter
from armchair.tools.sheets.writing import write_table

from .jobs import table_job


async def _estimate(cells: int, folder: Path) -> None:
    def answer(*request: object) -> dict[str, Any]:
        return {"value": 42}

    properties, names = table_job(cells)
    inputs = Inputs.read(entities=names, properties=properties)
    assert inputs.roster is not None
    settings = Settings(
        model="stand-in", base_url="http://127.0.0.1:1/v1", price=(0, 0), concurrency=256
    )
    with RunFolder(folder).own() as store:
        async with open_workbench(
            store, settings, Reporter(), (), lambda *_: InProcess(answer)
        ) as bench:
            table = Tabulation.blank(inputs, inputs.roster, bench.settings.seed)
            enrol(bench, inputs, inputs.roster, table)
            await tabulate(bench, inputs, inputs.roster, table)
            write_table(folder / "out.csv", table.headers, table.rows)
            write_table(folder / "out.cells.csv", table.ledger_headers, table.ledger())


if __name__ == "__main__":
    started = time.process_time()
    asyncio.run(_estimate(int(sys.argv[1]), Path(sys.argv[2])))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (
        1e9 if sys.platform == "darwin" else 1e6
    )
    print(json.dumps([time.process_time() - started, peak]))
