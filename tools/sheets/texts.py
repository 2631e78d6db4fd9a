"""A column of a user's table that holds each row's document."""

from collections.abc import Sequence

from armchair.memory.records import InputError

from .sheet import ENTITY_HEADERS, Sheet, is_id, text_of
from .values import is_missing, is_sentence

_LONGEST = 2_000_000  # characters, or about three novels
_LONGEST_MARK = 20  # of a missing value
_WORDS_OF_A_STOCK_ANSWER = 8  # many people may write so few alike


def read_texts(sheet: Sheet, name: str) -> list[str]:
    """With their line breaks. Empty for a row that has none."""
    texts = [
        "" if value is None else str(value).strip() for value in sheet.values(sheet.index(name))
    ]
    texts = [text * (len(text) > _LONGEST_MARK or not is_missing(text)) for text in texts]
    if not (given := set(texts) - {""}):
        raise InputError(
            f"{sheet.source}: the column {name!r} is empty, so there is nothing to read."
        )
    if sum(map(_is_a_code, given)) * 2 > len(given):
        raise InputError(
            f"{sheet.source}: the column {name!r} holds ids or numbers, such as "
            f"{min(filter(_is_a_code, given))[:40]!r}. Give --text the column of the texts "
            "themselves, or give --read a folder with a document for each id."
        )
    for row in (row for row, text in enumerate(texts) if len(text) > _LONGEST):
        raise InputError(
            f"{sheet.where(row)}: a text can have at most {_LONGEST:,} characters. Split it."
        )
    return texts


def id_column(sheet: Sheet, text: int) -> int | None:
    """One that tells every row apart. A speaker's name or id says only whose the text is."""
    for column, header in enumerate(sheet.columns):
        if column != text and (is_id(header) or header.casefold() in ENTITY_HEADERS):
            ids = [text_of(value).casefold() for value in sheet.values(column)]
            if len(set(ids) - {""}) == len(ids) - len(sheet.aside):
                return column
    return None


def wording(text: str) -> str:
    """Equal for texts that differ only in case and spacing."""
    return " ".join(text.casefold().split())


def copied_rows(texts: Sequence[str], groups: Sequence[str]) -> set[int]:
    """Those that repeat another group's text, so that the two groups are not independent."""
    first, copies = dict[str, str](), set[int]()
    for row, (text, group) in enumerate(zip(texts, groups, strict=True)):
        if len(text.split()) > _WORDS_OF_A_STOCK_ANSWER or (" " not in text and is_sentence(text)):
            copies |= {row} if first.setdefault(wording(text), group) != group else set()
    return copies


def _is_a_code(text: str) -> bool:
    worded = " " in text and any(word.isalpha() for word in text.split())
    return text.isascii() and not worded and any(map(str.isdigit, text))
