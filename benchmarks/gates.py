"""How often each gate errs: `python -m benchmarks gates names|privacy`."""

import asyncio
import tomllib
from pathlib import Path
from typing import Literal

from armchair.agent.settings import Settings
from armchair.agent.workbench import open_workbench
from armchair.evals.scorecard import NAMES
from armchair.evals.scratch import ScratchStore
from armchair.memory.records import Property
from armchair.tools.cells.asker import Asker
from armchair.tools.cells.gates import unrecognised
from armchair.tools.cells.privacy import Privacy
from armchair.tools.progress import Reporter
from armchair.tools.text.meaning import Meaning

from .cli import app

_COLUMNS = Path(__file__).with_name("private_columns.toml")


async def measure_names(asker: Asker, part: str) -> None:
    styles = tomllib.loads(NAMES.read_text(encoding="utf-8"))[part]
    totals: dict[str, list[bool]] = {"made_up": [], "well_known": [], "obscure": []}
    print("made-up names answered, then well-known and obscure ones left unknown")
    for style, names in styles.items():
        wrong = {}
        for kind in totals:
            closed = await asyncio.gather(*(unrecognised(asker, name) for name in names[kind]))
            wrong[kind] = [bool(each) != (kind == "made_up") for each in closed]
            totals[kind] += wrong[kind]
        print(*map(_share, wrong.values()), style)
    print(*map(_share, totals.values()), "all")


async def measure_privacy(asker: Asker, part: str) -> None:
    privacy = Privacy(asker, Meaning(Reporter()))
    for kind, columns in tomllib.loads(_COLUMNS.read_text(encoding="utf-8"))[part].items():
        props = [
            Property.define(name=name, kind="binary", question=question)
            for name, question in (column.split("|") for column in columns)
        ]
        verdicts = await asyncio.gather(*map(privacy.verdict, props))
        wrong = [(verdict == "harmless") != (kind == "harmless") for verdict in verdicts]
        print(_share(wrong), kind, "columns misjudged")
        for column in (column for column, is_wrong in zip(columns, wrong, strict=True) if is_wrong):
            print("   ", column)


def _share(flags: list[bool]) -> str:
    return f"{sum(flags):3} of {len(flags):<3}"


@app.command()
def gates(
    gate: Literal["names", "privacy"], part: Literal["held_out", "tuning"] = "held_out"
) -> None:
    """Measure how often the embedded model's test of a name, or of a private column, errs."""

    async def run() -> None:
        measure = measure_names if gate == "names" else measure_privacy
        async with open_workbench(ScratchStore(), Settings(), Reporter()) as bench:
            await measure(bench.asker, part)

    asyncio.run(run())
