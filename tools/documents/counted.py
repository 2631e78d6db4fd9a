"""Whether each document has one of a few phrases. Code counts that, exactly and for nothing."""

from typing import Any

from armchair.memory.records import Entity, Property, Reading

from ..text.phrases import sought, spelled
from .filler import DocumentFiller, fields_of
from .length import length_column
from .reader import Read

_NO, _YES = (Reading(state="given", value=value) for value in (0, 1))


class CountedPhrases(DocumentFiller):
    basis = "computed"

    def takes(self, prop: Property) -> bool:
        return bool(prop.phrases)

    def covariates(self, prop: Property) -> list[Property]:
        return [length_column(prop.population_id)]

    async def _fields(self, entity: Entity, prop: Property) -> dict[str, Any]:
        if (document := await self._reader.document(entity)) is None:
            return {"origin": "table", "state": "no_document"}
        found = [each for each in map(sought, prop.phrases) if each in document.spelled]
        having = (p.text for p in document.passages if found[0] in spelled([p.text]))
        read = Read(_YES, document.page, next(having, "")) if found else Read(_NO, document.page)
        return {"origin": "table", **fields_of(read)}
