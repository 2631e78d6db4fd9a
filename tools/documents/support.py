"""Whether a sentence holds the value that a model gave. Code decides that, never the model."""

import math
import re

from armchair.memory.records import Property

from ..text.dates import MONTHS, moment_in
from ..text.quantities import in_unit_of, is_for_another_year, mentions, unit_of
from .spans import is_a_month, is_a_year

_ROUNDING = 0.005
COUNTS = "zero one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905


def as_written(sentence: str, prop: Property, said: float | str) -> float | str | None:
    """The value in the column's unit. The model may copy a figure, or convert it roughly."""
    if isinstance(said, str):
        return said if _has_word(sentence, said) else None
    if is_a_year(prop):
        return said if said.is_integer() and moment_in(sentence, int(said)) else None
    if is_a_month(prop):
        return said if said in range(1, 13) and MONTHS[int(said) - 1] in sentence else None
    for mention in mentions(sentence, prop):
        value = in_unit_of(prop, mention.value, mention.unit, sentence)
        if value is None or not prop.admits(value) or is_for_another_year(mention, prop):
            continue
        copied = abs(said) in (abs(mention.written), abs(mention.value))
        if copied or (value != mention.value and math.isclose(said, value, rel_tol=_ROUNDING)):
            return value
    if said in range(len(COUNTS)):
        unit = prop.unit if unit_of(prop.unit).kind else ""
        return said if _has_word(sentence, f"{COUNTS[int(said)]} {unit}".strip()) else None
    return None


def _has_word(sentence: str, word: str) -> bool:
    return bool(re.search(rf"(?i)(?<!\w){re.escape(word.removesuffix('s'))}s?(?!\w)", sentence))
