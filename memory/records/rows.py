"""The user's table, where a frame decides who is studied."""

from typing import ClassVar

from .base import Record
from .tables import Cell


class GivenRow(Record):
    """It is in no test and no table until an entity of its name is drawn."""

    table: ClassVar[str] = "given_rows"

    id: str
    name: str
    context: str = ""
    cells: list[Cell] = []
