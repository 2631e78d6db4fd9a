"""Which column of a table says who each row is. Free text never does."""

import re
from collections.abc import Sequence
from typing import Literal

from armchair.memory.records import InputError

from .repeats import INDICATOR, PERSON, is_time
from .sheet import ENTITY_HEADERS, Sheet, is_blank, is_id, key, text_of
from .summaries import are_countries
from .values import MOST_LEVELS, YES_NO, is_missing, is_number, is_sentence

KnownBy = Literal["name", "id", "row"]

_SAMPLED = 1000
_SENTENCES_AMONG_NAMES = 0.1
_WORDS_IN_A_COMMON_NAME = 3


def naming_column(sheet: Sheet, context: Sequence[str]) -> tuple[int, KnownBy]:
    """A table with neither names nor ids is given a column of row numbers."""
    for header in ENTITY_HEADERS:
        if (column := sheet.find(header)) is not None:
            if all(map(is_blank, sheet.values(column))):
                raise InputError(f"{sheet.source}: the column {header!r} holds no names.")
            return column, "name"
    texts = {
        column: [text for value in sheet.values(column)[:_SAMPLED] if (text := text_of(value))]
        for column, header in enumerate(sheet.columns)
        if key(header) not in map(key, context)
    }
    ids = _id_column(sheet, texts)
    if (names := _name_column(sheet, texts, ids is not None)) is not None:
        sheet.notes.append(
            f"{sheet.source}: took the names from the column {sheet.columns[names]!r}."
        )
        return names, "name"
    known_by = "number" if ids is None else repr(sheet.columns[ids])
    sheet.notes.append(
        f"{sheet.source} has no column of names, so each row is known by its {known_by}. If one "
        "does hold names, call it 'entity'."
    )
    if ids is not None:
        return ids, "id"
    return number_the_rows(sheet), "row"


def number_the_rows(sheet: Sheet) -> int:
    """In a new column, whose place it returns."""
    sheet.columns.append("entity" if sheet.find("entity") is None else "entity row")
    for row, line in zip(sheet.rows, sheet.lines, strict=True):
        row.append(f"row {line}")
    return len(sheet.columns) - 1


def _id_column(sheet: Sheet, texts: dict[int, list[str]]) -> int | None:
    """A person's id comes before a row's: where it repeats, the rows are not independent."""
    headers = {column: key(sheet.columns[column]) for column in texts if texts[column]}
    people = [
        column
        for column, header in headers.items()
        if PERSON.fullmatch(header) and not _is_free_text(texts[column])
        if is_id(header) or len(set(texts[column])) > min(MOST_LEVELS, len(texts[column]) // 2)
    ]
    rows = [c for c, header in headers.items() if is_id(header) and _is_varied(sheet, c, texts[c])]
    return min(people or rows, key=lambda column: len(set(texts[column])), default=None)


def _name_column(sheet: Sheet, texts: dict[int, list[str]], has_ids: bool) -> int | None:
    """The first of mostly distinct words, unless they are codes and another's are not."""
    merits: dict[int, tuple[bool, int]] = {}
    after_values = False
    # Where rows have their own ids or texts, a few labels only sort them.
    told_apart = has_ids or any(
        _is_free_text(own) and _is_varied(sheet, c, own) for c, own in texts.items()
    )
    for column, own in texts.items():
        header, distinct = key(sheet.columns[column]), set(own)
        dated = is_time(sheet, column)
        if is_id(header):
            continue
        if not _is_worded(own):
            after_values |= not (dated or header in ("", "rank") or _counts_rows(own))
            continue
        varied = _is_varied(sheet, column, own)
        two_labels = column > 0 and len(distinct) <= 2 and len(own) > 4
        a_category = not varied and len(distinct) <= MOST_LEVELS and (told_apart or after_values)
        # Names stand before the values. What stands after them is a remark, unless it is like one.
        a_remark = after_values and not _are_like_names(own, min(len(sheet.rows), _SAMPLED))
        if two_labels or a_category or a_remark or _is_free_text(own) or (dated and has_ids):
            continue
        is_code = header.endswith("code") or dated or INDICATOR.fullmatch(header)
        merits[column] = not is_code, 2 if varied else are_countries(own)
    return max(merits, key=merits.__getitem__, default=None)


def _is_worded(texts: list[str]) -> bool:
    distinct = set(texts)
    worded = sum(bool(re.search(r"[^\W\d]", text)) and not is_number(text) for text in distinct)
    return worded * 2 > len(distinct) and not set(map(str.casefold, distinct)) <= set(YES_NO)


def _counts_rows(texts: list[str]) -> bool:
    return all(map(str.isdecimal, texts)) and texts == sorted(set(texts), key=int)


def _is_free_text(texts: list[str]) -> bool:
    """An email address is as private as a remark."""
    distinct = set(texts)
    private = sum(is_sentence(text) or bool(re.fullmatch(r"\S+@\S+", text)) for text in distinct)
    return private > _SENTENCES_AMONG_NAMES * len(distinct)


def _are_like_names(texts: list[str], rows: int) -> bool:
    """Nearly every row has one, which ends in a capitalised word, or is short and its own."""
    given = [text.partition(" (")[0] for text in texts if not is_missing(text)]
    proper = sum(not text.split()[-1].islower() for text in given)
    short = sum(len(text.split()) <= _WORDS_IN_A_COMMON_NAME for text in set(given))
    return proper > 0.8 * rows or short > 0.9 * rows


def _is_varied(sheet: Sheet, column: int, texts: list[str]) -> bool:
    """Mostly distinct; or in a long table, distinct within each year."""
    if len(set(texts)) * 3 > len(texts) * 2:
        return True
    rows = sheet.rows[: len(texts)]
    return any(
        len({(text_of(row[column]), text_of(row[time])) for row in rows}) * 3 > len(rows) * 2
        for time in range(len(sheet.columns))
        if is_time(sheet, time) and len({text_of(row[time]) for row in rows}) * 2 < len(rows)
    )
