"""The texts of a user's table, as a shelf."""

from armchair.memory.records import Entity, Text

from ..cells.filler import CellStore
from .pages import Page


class RowTexts:
    def __init__(self, store: CellStore, column: str) -> None:
        self.name = f"the column {column}"
        self._store, self._column = store, column
        self._texts: dict[str, str] = {}

    async def document(self, entity: Entity) -> Page | None:
        if entity.id not in self._texts:  # a table or a tree may be given more
            self._texts = dict(self._store.fields(Text, "id", "text"))
        text = self._texts.setdefault(entity.id, "")
        return Page("", f"{self._column} of {entity.name}", text) if text else None
