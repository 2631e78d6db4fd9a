"""The two files that `table` writes: the table, and the ledger of its cells."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from armchair.agent.tabulation import Tabulation
from armchair.memory.folder import RunFolder
from armchair.memory.records import InputError
from armchair.tools import outputs
from armchair.tools.sheets.estimates import LEDGER_ENDING
from armchair.tools.sheets.writing import check_output, write_table


@dataclass(frozen=True)
class TableFiles:
    table: Path
    overwrite: bool = False

    @property
    def ledger(self) -> Path:
        return self.table.with_name(self.table.stem + LEDGER_ENDING)

    @property
    def both(self) -> tuple[Path, Path]:
        return self.table, self.ledger

    def check(self, blank: Tabulation, inputs: Sequence[Path]) -> None:
        for path in self.both:
            check_output(path, inputs)
            outputs.check_replaceable(path, self.overwrite, blank.size)

    def cells_to_beat(self) -> int:
        return 0 if self.overwrite else (outputs.size_of(self.table) or {}).get("cells", 0)

    def write(self, made: Tabulation, folder: RunFolder) -> None:
        with ExitStack() as stack:  # neither takes its place until both are written
            try:
                table, ledger = (
                    stack.enter_context(outputs.replacing(path, self.overwrite, made.size))
                    for path in self.both
                )
            except InputError as error:  # it was changed during the run
                raise InputError(f"{error} Every cell is kept in {folder.path}.") from None
            _write(made, table, ledger)


def _write(made: Tabulation, table: Path, ledger: Path) -> None:
    write_table(table, made.headers, made.rows)
    write_table(ledger, made.ledger_headers, made.ledger())
