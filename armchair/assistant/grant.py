"""All that the user gave the assistant, on the server's command line."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from armchair.agent.settings import Options, Settings
from armchair.agent.workbench import Models
from armchair.memory.records import InputError
from armchair.tools.sheets.estimates import LEDGER_ENDING
from armchair.tools.sheets.reading import TABLE_SUFFIXES
from armchair.tools.sheets.sheet import Sheet
from armchair.tools.text.figures import shorten

_MOST_FOLDERS = 500  # that are searched for tables
_SHORTEST_QUOTE = 16
_WITHHELD = "A message that quotes the table is left out. `armchair run` would show it to the user."


@dataclass(frozen=True)
class Grant:
    folder: Path
    options: Options  # the model, its address, the cap and the sources
    shows_texts: bool

    @classmethod
    def of(cls, folder: Path, options: Options, shows_texts: bool) -> "Grant":
        if not folder.expanduser().is_dir():
            raise InputError(f"{folder} is not a folder. Give the one that holds your tables.")
        settings = Settings.build(options)
        Models.choose(settings)
        given = settings.model_dump(mode="json", exclude_unset=True)
        return cls(folder.expanduser().resolve(), given, shows_texts)

    @property
    def runs(self) -> Path:
        return self.inside("runs")

    def inside(self, name: str | Path) -> Path:
        """With its links followed. Hidden files hold keys, and are never the user's data."""
        try:
            path = (self.folder / name).resolve()
            parts = path.relative_to(self.folder).parts
        except (OSError, RuntimeError, ValueError):
            parts = (".",)
        if any(part.startswith(".") for part in parts):
            raise InputError(
                f"{shorten(str(name), 80)!r} is hidden, or outside the folder that the user gave "
                "this server. Give a path within it."
            )
        return path

    def table(self, name: str) -> Path:
        path = self.inside(name)
        if path.is_relative_to(self.runs):
            raise InputError("What is under runs/ is a study's own. Give the user's table.")
        if path.suffix.lower() not in TABLE_SUFFIXES or not os.path.isfile(path):  # noqa: PTH113
            raise InputError(
                f"There is no table {shorten(name, 80)!r}. describe_table, with no arguments, "
                "lists them."
            )
        return path

    def tables(self) -> Iterator[str]:
        for _, (root, folders, files) in zip(
            range(_MOST_FOLDERS), os.walk(self.folder), strict=False
        ):
            here = Path(root)
            folders[:] = sorted(f for f in folders if f[0] != "." and here / f != self.runs)
            for path in (here / name for name in sorted(files) if name[0] != "."):
                if path.suffix.lower() in TABLE_SUFFIXES and not path.name.endswith(LEDGER_ENDING):
                    yield self.name_of(path)

    def name_of(self, path: Path) -> str:
        return path.relative_to(self.folder).as_posix()

    def passing_on(self, message: str, sheet: Sheet | None = None) -> str:
        """A message about a table may quote a cell of it."""
        if sheet and not self.shows_texts:
            texts = (cell.strip() for row in sheet.rows for cell in row if isinstance(cell, str))
            if any(len(t) >= _SHORTEST_QUOTE and t[:_SHORTEST_QUOTE] in message for t in texts):
                return _WITHHELD
        return message.replace(f"{self.folder}{os.sep}", "")
