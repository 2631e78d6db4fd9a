"""What the Python API returns."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import TypeAdapter

from armchair.agent.findings import Finding
from armchair.agent.queries import FindingInFull, Status
from armchair.memory.folder import RunFolder
from armchair.memory.records import Call

from .access import ask

if TYPE_CHECKING:
    import pandas as pd

    from armchair.tools.stats.accuracy import Accuracy

_COLUMNS = [
    "id",
    "claim",
    "grade",
    "effect",
    "interval",
    "n",
    "score",
    "parent",
    "summary",
    "basis",
]


class Run:
    """A run, live or stored. Every read is fresh, and none needs a model."""

    def __init__(self, path: str | Path) -> None:
        self._folder = RunFolder.existing(path)
        self.path = self._folder.path

    def __repr__(self) -> str:
        return f"Run({str(self.path)!r})"

    @property
    def status(self) -> Status:
        return Status.model_validate_json(ask(self._folder, "status"))

    @property
    def findings(self) -> "pd.DataFrame":
        """A row for each finding, best first."""
        import pandas as pd

        return pd.DataFrame([dict(finding) for finding in self.ranked()], columns=_COLUMNS)

    @property
    def tables(self) -> dict[str, "pd.DataFrame"]:
        """Each population's wide table. Values are estimates, unless you supplied them."""
        import pandas as pd

        tables = json.loads(ask(self._folder, "tables"))
        return {name: pd.DataFrame(rows) for name, rows in tables.items()}

    def ranked(self) -> list[Finding]:
        return TypeAdapter(list[Finding]).validate_json(ask(self._folder, "findings"))

    def finding(self, id: str) -> FindingInFull:
        """One finding with its tests, its sampling and every cell behind it."""
        return FindingInFull.model_validate_json(ask(self._folder, "finding", id=id))

    def call(self, id: str) -> Call:
        """The request and raw reply behind a cell's `call_id`."""
        return Call.model_validate_json(ask(self._folder, "call", id=id))


@dataclass(frozen=True)
class Table:
    frame: "pd.DataFrame"  # your rows and columns, then the estimated columns
    cells: "pd.DataFrame"  # a row for each estimated cell, with its state and doubt
    states: dict[str, dict[str, int]]  # by column
    accuracy: list["Accuracy"]  # for the columns estimated blind
    stopped: str | None  # the limit that left cells empty, if one did
    run: Run


def open(path: str | Path) -> Run:
    """Open the folder of a run."""
    return Run(path)
