"""Read a user's column as values that statistics can use. Only columns that are used are read."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Collection
from decimal import Decimal
from typing import Any

from armchair.memory.records import InputError, Property, Reading

from ..text.names import RAISED, without_footnotes
from .sheet import Sheet, is_id, key, text_of

_MISSING = re.compile(
    r"|n[/.]?[ad]\.?|nan|null|unknown|missing|no data|not (?:available|applicable)|<na>"
    r"|[-.:?*…\u2010-\u2015\u2212]+|#[a-z/0]+[!?]?"
)
_NO_NUMBER = ("none", "x", "tbd", "k.a.", "%")  # among labels, these are answers
_FLAG = re.compile(r"(?<=[0-9%]) ?\((?:est\.?|[a-z])\)$|(?<=[0-9%]) (?:est\.?|[ep])$")
_SIGNS = re.compile(r"^([-+]?)(?:us)?[$€£¥₹] ?| ?[%$€£¥₹]$")
_PLAIN = re.compile(r"-?[0-9]+(?:\.[0-9]+)?")
_PERCENT = re.compile(r"(?i)%|per ?cent|pct")
_SAMPLED = 500
_FEWEST_SHARES = 5
YES_NO = {
    **dict.fromkeys(["yes", "y", "true", "1", "1.0"], 1.0),
    **dict.fromkeys(["no", "n", "false", "0", "0.0"], 0.0),
}
MOST_LEVELS = 30
_LONGEST_LABEL = 120
_LONGEST_UNSPACED = 15  # characters, as in Chinese


def _numbers_with(thousands: str, decimal: str) -> re.Pattern[str]:
    lakhs = r"|[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3}" * (thousands == ",")
    whole = rf"(?:[1-9][0-9]{{0,2}}(?:[{thousands} '][0-9]{{3}})+{lakhs}|[0-9]+)"
    return re.compile(rf"[-+]?(?:{whole}(?:[{decimal}][0-9]*)?|[{decimal}][0-9]+)(?:e[-+]?[0-9]+)?")


_POINT, _COMMA = _numbers_with(",", "."), _numbers_with(".", ",")


def is_missing(value: Any) -> bool:
    return bool(_MISSING.fullmatch(without_footnotes(text_of(value)).casefold()))


def is_number(text: str) -> bool:
    bare = _bare(text)
    return bool(_POINT.fullmatch(bare) or _COMMA.fullmatch(bare))


def is_sentence(text: str) -> bool:
    """By its shape, in any language: a name is short, or most of its words have capitals."""
    words = text.split()
    plain = sum(word[0].isalpha() and not word[0].isupper() for word in words[1:])
    wide = sum(unicodedata.east_asian_width(char) == "W" for char in text[:_LONGEST_LABEL])
    closed = len(words) > 1 and words[-1].islower() and len(words[-1]) > 4 and text[-1] in ".!?"
    long = len(text) > _LONGEST_LABEL or wide > _LONGEST_UNSPACED or text.endswith("。")
    return long or closed or plain >= max(4, 0.7 * (len(words) - 1))


def infer_property(sheet: Sheet, column: int) -> Property | None:
    """A property for a column of numbers, yes and no, or a few labels. None for ids and prose."""
    texts = [text for value in sheet.values(column) if (text := text_of(value))]
    # Among two-letter codes, NA is North America or Namibia.
    if not all(re.fullmatch("[A-Z]{2}", text) for text in texts):
        texts = [text for text in texts if not is_missing(text)]
    written = set(texts)
    texts = [bare if (bare := without_footnotes(t)) in written else t for t in texts]
    tidy_last = sorted(texts, key=lambda text: text.casefold() == _label(text))
    distinct = {_label(text): text for text in tidy_last}
    fields: dict[str, Any] = {"name": sheet.columns[column], "question": "", "supplied": True}
    if len(distinct) < 2 or not fields["name"] or is_id(fields["name"]):
        return None
    if set(distinct) <= set(YES_NO):
        return Property.define(kind="binary", **fields)
    if sum(map(is_number, texts)) * 2 > len(texts):
        return Property.define(kind="number", **fields)
    # A scale's labels may be sentences too, but many people choose each.
    remarks = sum(count == 1 and is_sentence(text) for text, count in Counter(texts).items())
    if len(distinct) <= min(MOST_LEVELS, len(texts) // 2) and remarks < 2:
        return Property.define(kind="category", levels=sorted(distinct.values()), **fields)
    return None


def read_column(
    sheet: Sheet, column: int, prop: Property, odd: list[int] | None = None
) -> list[Reading | None]:
    """None where the cell is empty. A value that does not fit is an error that names its line,
    unless there is a list to take the `odd` rows."""
    readings = _as_given(sheet, column, prop, odd)
    for row in sheet.estimates.get(key(sheet.columns[column]), ()):
        if reading := readings[row]:
            readings[row] = reading.but(state="estimated")
    return readings


def _as_given(
    sheet: Sheet, column: int, prop: Property, odd: list[int] | None
) -> list[Reading | None]:
    if prop.kind in ("number", "ordinal"):
        numbers = _on_scale_of(prop, sheet, column, read_numbers(sheet, column, odd))
        return [None if n is None else Reading(state="given", value=n) for n in numbers]
    allowed = {text: Reading(state="given", value=value) for text, value in YES_NO.items()}
    if prop.kind == "category":
        allowed = {_label(level): Reading(state="given", label=level) for level in prop.levels}
    readings = []
    for row, value in enumerate(sheet.values(column)):
        text = text_of(value)
        readings.append(allowed.get(_label(text)) or allowed.get(_label(without_footnotes(text))))
        if readings[-1] is None and not is_missing(value):
            if odd is None:
                listed = ", ".join(prop.levels or ["yes", "no"])
                raise _bad(sheet, row, column, f"is not one of {listed}")
            odd.append(row)
    return readings


def read_numbers(sheet: Sheet, column: int, odd: list[int] | None = None) -> list[float | None]:
    """The decimal mark is decided for the whole column."""
    numbers: list[float | None] = []
    texts = {}
    for row, value in enumerate(sheet.values(column)):
        typed = isinstance(value, int | float | Decimal)
        numbers.append(float(value) if typed and value == value else None)
        if typed:
            continue
        if is_number(text := text_of(value)):
            texts[row] = _bare(text)
        elif not is_missing(text) and text.casefold() not in _NO_NUMBER:
            if odd is None:
                raise _bad(
                    sheet, row, column, "is not a number. Correct it, or leave the cell empty"
                )
            odd.append(row)
    grouping = re.compile("[, ']" if _has_decimal_point(sheet, column, texts) else "[. ']")
    for row, text in texts.items():
        numbers[row] = float(grouping.sub("", text).replace(",", "."))
    for row, number in enumerate(numbers):
        if not math.isfinite(number or 0):
            if odd is None:
                raise _bad(sheet, row, column, "is not a finite number")
            numbers[row] = None
            odd.append(row)
    return numbers


def _marks(texts: Collection[str]) -> set[str]:
    """The decimal marks with which all of them are numbers."""
    forms = {".": _POINT, ",": _COMMA}
    return {mark for mark, form in forms.items() if all(map(form.fullmatch, texts))}


def _has_decimal_point(sheet: Sheet, column: int, texts: dict[int, str]) -> bool:
    marks = _marks(texts.values())
    if not marks:
        row = next(row for row, text in texts.items() if not _POINT.fullmatch(text))
        raise _bad(sheet, row, column, "has a decimal comma, and other rows have a decimal point")
    marked = [row for row, text in texts.items() if "." in text or "," in text]
    if len(marks) == 1 or not marked:
        return "." in marks
    # As in 45.440. The table's other columns may show how it writes numbers.
    shown = set()
    for other in range(len(sheet.columns)):
        cells = [row[other] for row in sheet.rows[:_SAMPLED] if isinstance(row[other], str)]
        given = [text for cell in cells if not is_missing(text := text_of(cell))]
        numbers = [_bare(text) for text in given if is_number(text)]
        if len(numbers) * 2 > len(given) and len(own := _marks(numbers)) == 1:
            shown |= own
    if len(shown) == 1:
        return "." in shown
    pointed = "." in texts[marked[0]]
    # 950 beside 1.200: whatever gave the one three decimals would have given them to the other.
    mixed = sum(text != "0" for text in texts.values()) > len(marked)
    if shown or sheet.separator == ";" or (pointed and (mixed or sheet.separator == "\t")):
        raise _bad(
            sheet,
            marked[0],
            column,
            "could be a decimal or thousands. Drop the thousands marks, add a 0 to one decimal, "
            "or save the numbers as .xlsx",
        )
    return True


def _on_scale_of(
    prop: Property, sheet: Sheet, column: int, numbers: list[float | None]
) -> list[float | None]:
    """74.3% is 74.3, unless the property is a share from 0 to 1."""
    wants_percent = bool(_PERCENT.match(prop.unit))
    if not wants_percent and prop.max != 1 and prop.unit not in ("fraction", "proportion"):
        return numbers
    signed = ["%" in text_of(value) for value in sheet.values(column)]
    if not wants_percent:
        return [n and (n / 100 if sign else n) for n, sign in zip(numbers, signed, strict=True)]
    bare = [row for row, number in enumerate(numbers) if number and not signed[row]]
    stated = _PERCENT.search(sheet.columns[column]) or (prop.max or 100) < 100
    if len(bare) >= _FEWEST_SHARES and not stated and all(0 < (numbers[r] or 0) <= 1 for r in bare):
        raise _bad(
            sheet,
            bare[0],
            column,
            "could be a share of 1 or a percentage. Write the cells as percentages, or put (%) in "
            "the header if they are",
        )
    return numbers


def _label(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold().removesuffix(".")


def _bare(text: str) -> str:
    if _PLAIN.fullmatch(text):
        return text
    if re.search(RAISED, text := without_footnotes(text)):
        return text  # normalised, 10³ would be 103
    text = _FLAG.sub("", unicodedata.normalize("NFKC", text).casefold())
    text = re.sub("[\u2212\u2013]", "-", text.replace("\u2019", "'"))
    text = re.sub(r"^\((.+)\)$|^(.*[0-9])-$", r"-\1\2", text)  # as accountants write a loss
    return _SIGNS.sub(lambda match: match[1] or "", text)


def _bad(sheet: Sheet, row: int, column: int, problem: str) -> InputError:
    value = text_of(sheet.rows[row][column])[:60]
    return InputError(f"{sheet.where(row)}, column {sheet.columns[column]}: {value!r} {problem}.")
