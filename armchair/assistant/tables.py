"""A table's columns, with none of its rows."""

from collections import Counter
from statistics import median

from armchair.memory.records import Record
from armchair.tools.sheets.sheet import Sheet, text_of
from armchair.tools.sheets.values import infer_property, is_sentence
from armchair.tools.text.figures import plural, shorten

_LOOKED_AT = 2000  # rows, for a column's kind


class Described(Record):
    name: str
    kind: str  # number, binary, category, text, or other: names, ids or groups
    about: str


def describe(sheet: Sheet, columns: range) -> list[Described]:
    sample = sheet.of_rows(range(0, len(sheet.rows), len(sheet.rows) // _LOOKED_AT + 1))
    return [_column(sheet, sample, column) for column in columns]


def _column(sheet: Sheet, sample: Sheet, column: int) -> Described:
    counts = Counter(sheet.values(column))
    empty = sum(counts.pop(blank, 0) for blank in (None, ""))
    about = [plural(len(counts), "distinct value"), *[f"{empty:,} empty"] * bool(empty)]
    texts = [text for value in sample.values(column) if (text := text_of(value))]
    kind = "text" if 2 * sum(map(is_sentence, texts)) > len(texts) else "other"
    if prop := infer_property(sample, column):
        kind = prop.kind
    elif kind == "text":
        about.append(f"typically {plural(round(median(len(t.split()) for t in texts)), 'word')}")
    return Described(name=shorten(sheet.columns[column], 80), kind=kind, about=", ".join(about))
