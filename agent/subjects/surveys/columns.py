"""Traits and real answers from a user's table, and the words in which the model is told of them."""

import numpy as np
from scipy import stats

from armchair.memory.records import BANDS, POPULATION_ID, InputError, Property, Reading
from armchair.tools.sheets.sheet import Sheet, text_of
from armchair.tools.sheets.values import infer_property, read_column
from armchair.tools.stats.debias import FEWEST_CHECKED
from armchair.tools.text.figures import amount

from .distribution import BAND_EDGES
from .respondents import read_coded

Column = tuple[Property, list[Reading | None]]
_NO_ANSWER = {-999, -99, -9, -8, -7, -1, 8, 9, 77, 88, 97, 98, 99, 998, 999}  # as surveys code it
_LONGEST_SCALE = 11


def usable(sheet: Sheet, column: int) -> Property | None:
    """None for prose, and for row numbers and ids, whatever they are called."""
    prop = infer_property(sheet, column)
    texts = [text_of(value) for value in sheet.values(column)]
    if all(text.isdecimal() and len(text) < 20 for text in texts):
        numbers = {int(text) for text in texts}
        if len(numbers) == len(texts) and max(numbers) - min(numbers) < 2 * len(texts):
            return None
    return prop


def read_trait(sheet: Sheet, column: int, defined: Property | None) -> Column:
    prop, name = defined or infer_property(sheet, column), sheet.columns[column]
    if prop is not None:
        prop = prop.but(question="").within(POPULATION_ID)
        readings = (read_coded if prop.options else read_column)(sheet, column, prop)
        distinct = len({reading.answer for reading in readings if reading})
        if not defined and prop.kind == "number":
            refuse_codes_for_no_answer(sheet, column, readings)
            if distinct == 2:
                raise InputError(
                    f"{name!r} holds two codes, which would tell the model nothing. Write them as "
                    "words, give their levels in --properties, or choose others with --trait."
                )
        if distinct > 1:
            return prop, readings
    raise InputError(
        f"{name!r} cannot be a trait. It must vary, and hold numbers, yes and no, or a few labels."
    )


def require_answers(sheet: Sheet, column: int, readings: list[Reading | None]) -> None:
    answers = [reading.answer for reading in readings if reading]
    if len(answers) < FEWEST_CHECKED or len(set(answers)) < 2:
        raise InputError(
            f"{sheet.columns[column]!r} cannot check anything: it needs {FEWEST_CHECKED} answers, "
            "not all the same."
        )


def refuse_codes_for_no_answer(sheet: Sheet, column: int, readings: list[Reading | None]) -> None:
    """Such as -9 or 99 beside a scale from 1 to 5, which would count as an extreme answer."""
    values = {reading.value for reading in readings if reading and reading.value is not None}
    if not (scale := values - _NO_ANSWER) or not all(value.is_integer() for value in values):
        return
    low, high = min(scale), max(scale)
    while high + 1 in values:
        high += 1
    codes = {value for value in values if low >= 0 and value < min(low - 1, 0)}
    if len(scale) <= _LONGEST_SCALE:
        codes |= {value for value in values if value > high}
    for row, reading in enumerate(readings):
        if reading and reading.value in codes:
            raise InputError(
                f"{sheet.where(row)}, column {sheet.columns[column]}: {reading.value:g} looks like "
                "a code for no answer. Empty such cells, or define the column in --properties."
            )


def describe(prop: Property, readings: list[Reading | None], words: dict[str, str]) -> list[str]:
    """What the model is told of each person. A number with no unit also gets its band."""
    names = {code: option for option, code in prop.options.items()}
    names = {0: "no", 1: "yes"} if prop.kind == "binary" else names
    values = np.array([reading and reading.value for reading in readings], dtype=float)
    below = (stats.rankdata(values, nan_policy="omit") - 0.5) / max((~np.isnan(values)).sum(), 1)

    def text(reading: Reading, share: float) -> str:
        if (value := reading.value) is None or names:
            level = reading.label or names[value or 0]
            return words.get(level, f"{prop.label}: {level}")
        band = BANDS[np.searchsorted(BAND_EDGES, share)]
        shown = text_of(round(value)) if abs(value) >= 100 else amount(value)
        return words.get(band, f"{prop.label}: {shown} {prop.unit or f'({band})'}")

    return [
        text(reading, share) if reading else ""
        for reading, share in zip(readings, below, strict=True)
    ]
