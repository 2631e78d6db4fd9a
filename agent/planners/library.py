"""The library of traits that may explain an outcome: the files that ship, and the user's own."""

import re
import tomllib
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal, get_args

from pydantic import Field, ValidationError

from armchair.memory.records import InputError, PlannedColumn, Population, Record
from armchair.memory.records.plans import Name, Text
from armchair.tools.sheets.files import read_text

from ..plan import Idea, When

Shelf = Literal["people", "places", "species", "organisations", "works", "events", "products"]
_SHELVES = Path(__file__).with_name("library")
_NOUN, _ANY_NOUN = "{noun}", r"\S+( \S+){0,2}"


class Entry(Record):
    question: Annotated[Text, Field(pattern=r"\?\s*$")]
    opposite: Text = ""
    phrase: Annotated[Name, Field(pattern=r"\w")]
    family: Annotated[Name, Field(pattern=r"\w")]
    when: When
    fits: Name = ""  # the widest class of which it can be asked, if not all on its shelf
    examples: Annotated[list[Text], Field(max_length=8)] = []
    sensitive: bool = False

    def as_idea(self, name: str, population: Population) -> Idea:
        question, opposite = (
            each.replace(_NOUN, population.singular) for each in (self.question, self.opposite)
        )
        column = PlannedColumn(
            name=name.replace("_", " ")[:120],
            kind="binary",
            question=question,
            opposite=opposite,
            phrase=self.phrase,
            examples=self.examples,
        )
        return Idea(column, "library", self.family, self.when)


@cache
def shelf(name: Shelf) -> dict[str, Entry]:
    return read_traits(_SHELVES / f"{name}.toml")


def shelves_by_class() -> dict[str, Shelf]:
    """Each class that a shipped trait fits, with the file that it is in."""
    return {entry.fits: name for name in get_args(Shelf) for entry in shelf(name).values()}


def is_public(question: str) -> bool:
    """Whether it is a shipped trait of people that is not sensitive, asked of any one noun."""
    return any(pattern.fullmatch(question) for pattern in _public_questions())


@cache
def _public_questions() -> list[re.Pattern[str]]:
    entries = [entry for entry in shelf("people").values() if not entry.sensitive]
    questions = filter(None, (each for e in entries for each in (e.question, e.opposite)))
    return [re.compile(_ANY_NOUN.join(map(re.escape, q.split(_NOUN)))) for q in questions]


def read_traits(path: Path) -> dict[str, Entry]:
    text = read_text(path)
    try:
        tables = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path} is not valid TOML: {error}.") from None
    if not tables:
        raise InputError(f"{path} holds no traits. Each starts with its name, as in [self_taught].")
    return {name: _entry(path, text, name, fields) for name, fields in tables.items()}


def _entry(path: Path, text: str, name: str, fields: Any) -> Entry:
    try:
        return Entry.model_validate(fields)
    except ValidationError as error:
        first = error.errors()[0]
        field = str(first["loc"][0]) if first["loc"] else ""
        line = _line_of(text, name, "" if first["type"] == "missing" else field)
        problem = first["msg"]
        if first["type"] == "string_pattern_mismatch":
            problem = "It must end in a question mark" if field == "question" else "It is empty"
        raise InputError(f"{path}, line {line}, {name} {field}".strip() + f": {problem}.") from None


def _line_of(text: str, *keys: str) -> int:
    """Of the last key, looking for each after the one before it."""
    start = 0
    for key in filter(None, keys):
        pattern = re.compile(rf"""(?m)^[ \t]*\[?[ \t"']*{re.escape(key)}[ \t"']*[\]=]""")
        start = found.start() if (found := pattern.search(text, start)) else start
    return text.count("\n", 0, start) + 1
