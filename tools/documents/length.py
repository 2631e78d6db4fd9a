"""The column of documents' lengths, which every test of read cells allows for."""

from armchair.memory.records import Property

_LENGTH = Property.define(name="document_length", kind="number", question="", unit="words")


def length_column(population_id: str) -> Property:
    return _LENGTH.within(population_id)


def is_length(prop: Property) -> bool:
    return prop.name == _LENGTH.name and prop == length_column(prop.population_id)
