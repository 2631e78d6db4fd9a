"""The texts of a user's table, and how a question was answered for all of them."""

from typing import ClassVar

from .base import Record


class Text(Record):
    table: ClassVar[str] = "texts"

    id: str  # the entity
    text: str


class Coding(Record):
    """How much of a yes/no column the model read itself. A probe settled the rest."""

    table: ClassVar[str] = "codings"

    id: str
    property_id: str
    read: int
    texts: int
    agreement: float | None  # the probe's AUC for answers of the model's that it was not taught
