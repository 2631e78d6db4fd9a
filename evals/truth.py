"""Tables of true values, from a folder."""

import random
from dataclasses import dataclass, replace
from pathlib import Path

from armchair.memory.records import InputError, Property
from armchair.tools.sheets.properties import from_sheet
from armchair.tools.sheets.reading import read_sheet
from armchair.tools.sheets.sheet import text_of
from armchair.tools.sheets.values import read_column
from armchair.tools.stats.accuracy import Answer


@dataclass(frozen=True)
class Truth:
    name: str
    entities: list[str]
    properties: list[Property]
    values: dict[str, dict[str, Answer]]  # by column, then by entity
    target: str | None = None

    def column(self, name: str) -> list[Answer]:
        return [self.values[name].get(entity) for entity in self.entities]

    def sample(self, size: int | None, seed: int) -> "Truth":
        """A larger sample holds a smaller one, so its cells are not paid for again."""
        shuffled = random.Random(f"{seed} {self.name}").sample(self.entities, len(self.entities))
        return replace(self, entities=shuffled[:size])

    def only(self, names: list[str]) -> "Truth":
        by_name = {prop.name: prop for prop in self.properties}
        if absent := [name for name in names if name not in by_name]:
            raise InputError(f"The table {self.name} has no column {absent[0]!r}.")
        return replace(self, properties=[by_name[name] for name in names])


def table_folders(root: Path) -> dict[str, Path]:
    """The root may be one table's folder, or hold several."""
    candidates = [root, *sorted(root.iterdir())] if root.is_dir() else []
    folders = {path.resolve().name: path for path in candidates if (path / "table.csv").is_file()}
    if not folders:
        raise InputError(
            f"{root} holds no truth table. Give a folder with table.csv and columns.csv, or a "
            "folder of such folders."
        )
    return folders


def read_truth(folder: Path) -> Truth:
    definitions, table = read_sheet(folder / "columns.csv"), read_sheet(folder / "table.csv")
    properties = from_sheet(definitions)
    names = [text_of(name) for name in table.values(table.index("entity"))]
    if len(set(names)) < len(names) or "" in names:
        raise InputError(f"{table.source}: every row needs an entity with a name of its own.")
    values = {
        prop.name: {
            name: reading.answer if reading else None
            for name, reading in zip(
                names, read_column(table, table.index(prop.name), prop), strict=True
            )
        }
        for prop in properties
    }
    role = definitions.find("role")
    roles = (
        [] if role is None else [text_of(value).casefold() for value in definitions.values(role)]
    )
    target = properties[roles.index("target")].name if "target" in roles else None
    return Truth(folder.resolve().name, names, properties, values, target)
