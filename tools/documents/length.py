"""The column of documents' lengths, which every test of read cells allows for."""

from typing import Any

from armchair.memory.records import Entity, Property, Reading

from .filler import DocumentFiller, fields_of
from .reader import Read

_LENGTH = Property.define(name="document_length", kind="number", question="", unit="words")


def length_column(population_id: str) -> Property:
    return _LENGTH.within(population_id)


def is_length(prop: Property) -> bool:
    return prop.name == _LENGTH.name and prop == length_column(prop.population_id)


class DocumentLength(DocumentFiller):
    basis = "computed"

    def takes(self, prop: Property) -> bool:
        return is_length(prop)

    async def _fields(self, entity: Entity, prop: Property) -> dict[str, Any]:
        if (document := await self._reader.document(entity)) is None:
            return {"origin": "table", "state": "no_document"}
        read = Read(Reading(state="given", value=document.length), document.page)
        return {"origin": "table", **fields_of(read)}
