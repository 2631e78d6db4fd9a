"""Whether a text holds the value or the quote that a model gave. Code decides, never the model."""

import math
import re
from dataclasses import replace

from text_to_num import alpha2digit

from armchair.memory.records import Property

from ..text.asked import unit_asked
from ..text.dates import MONTHS, moment_in
from ..text.quantities import Mention, in_unit_of, mentions
from ..text.words import words
from .passages import Passage, sentences
from .spans import is_a_month, is_a_year

_ROUNDING = 0.005
_FIGURE = re.compile(r"\d{1,3}(?:[,.' ]\d{3})+(?!\d)(?:[.,]\d+)?|\d+(?:[.,]\d+)?")


def as_written(passage: Passage, prop: Property, said: float | str) -> float | str | None:
    """The value in the column's unit. The model may copy a figure, or convert it roughly."""
    text = passage.labelled
    if isinstance(said, str):
        return said if _names(passage, rf"{re.escape(said.removesuffix('s'))}s?") else None
    if is_a_year(prop):
        dated = said.is_integer() and moment_in(text, int(said))
        return said if dated and _names(passage, rf"{abs(said):.0f}\w*") else None
    if is_a_month(prop):
        return said if said in range(1, 13) and _names(passage, MONTHS[int(said) - 1]) else None
    for mention, value in amounts(passage, prop):
        converted = value != mention.value and math.isclose(said, value, rel_tol=_ROUNDING)
        if converted or _is_copied(mention, said):
            return value
    return None


def amounts(passage: Passage, prop: Property) -> list[tuple[Mention, float]]:
    """The numbers in a passage that could be this entity's value, each with it converted."""
    forms = [passage] if passage.names_others else [passage, _in_digits(passage)]
    found = [
        (mention, in_unit_of(prop, mention.value, mention.unit, form.labelled))
        for form in {form.text: form for form in forms}.values()
        for mention in mentions(form.labelled, prop)
        if form.is_ours_at(mention.start) and form.is_for_the_year(mention, prop)
    ]
    return [(m, value) for m, value in found if value is not None and prop.admits(value)]


def has_figure(passage: Passage, prop: Property, said: float) -> bool:
    """In any language, where the model is trusted with a unit that code does not know."""
    text, wanted = _in_digits(passage).labelled, unit_asked(prop).kind
    for mention in (each for each in mentions(text, prop) if _is_copied(each, said)):
        scaled, in_another_unit = mention.value != mention.written, wanted and mention.unit.kind
        if in_another_unit or not passage.is_for_the_year(mention, prop):
            return False
        if scaled:
            return said == mention.value
    return any(abs(said) in _readings(figure) for figure in _FIGURE.findall(text))


def holds_quote(text: str, quote: str) -> bool:
    """Word for word, though the model may have put parts of it together."""
    parts = [p for s in sentences(quote) for p in re.split(r"\.\.\.|\u2026|[:\uff1a]", s)]
    whole = "".join(words(text))
    return all("".join(words(part)) in whole for part in parts)


def _readings(figure: str) -> set[float]:
    """1,500 is one and a half in much of the world."""
    last = re.fullmatch(r"(.*)[.,](\d+)", figure)
    decimal = {float(re.sub(r"\D", "", last[1]) + "." + last[2])} if last else set()
    whole = not last or len(last[2]) == 3
    return decimal | ({float(re.sub(r"\D", "", figure))} if whole else set())


def _is_copied(mention: Mention, said: float) -> bool:
    return abs(said) in (abs(mention.written), abs(mention.value))


def _in_digits(passage: Passage) -> Passage:
    """The word after a figure stays, or "39.5 million" would become two numbers."""
    parts = re.split(r"(\d \w+)", passage.text)
    parts[::2] = [alpha2digit(part, "en", 0) for part in parts[::2]]
    return replace(passage, text="".join(parts))


def _names(passage: Passage, pattern: str) -> bool:
    found = re.finditer(rf"(?i)(?<![a-z]){pattern}(?![a-z])", passage.labelled)
    return any(passage.is_ours_at(each.start()) for each in found)
