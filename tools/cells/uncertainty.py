"""How sure an estimate is, from token probabilities or from repeats."""

import math
import re
import statistics
from collections import Counter
from collections.abc import Sequence

from armchair.memory.records import Property, Reading, Token

from ..text.units import asks_for_a_year
from .parsing import NO, YES, parse_value

_NEAR = 0.1  # a number within a tenth of the answer counts as agreeing with it
_SAME_MAGNITUDE = 3.0  # a first token further off than this would have gone on differently
_CENTURY = 100
_SMALL_COUNT = 12  # "3.4 legs" is no animal's number of legs


def with_probabilities(
    reading: Reading, tokens: Sequence[Token], prop: Property, *, average: bool
) -> Reading:
    """Adds the doubt, and with `average` replaces the likeliest answer by the expected one."""
    tokens = _answer_tokens(tokens)
    if reading.state != "estimated" or not tokens:
        return reading
    if prop.kind == "category":
        chances = (token.alternatives.get(token.text, 1) for token in tokens)
        return reading.but(doubt=1 - math.prod(chances))
    if prop.kind == "binary":
        return _binary(reading, tokens[0], average)
    return _numeric(reading, tokens, prop, average)


def combine(readings: Sequence[Reading], prop: Property) -> Reading:
    """One value from repeats. Most of them must be answers, and a tied vote is unknown."""
    answered = [reading for reading in readings if reading.state == "estimated"]
    if len(readings) == 1:
        return readings[0]
    if len(answered) * 2 < len(readings):
        missing = Counter(r.state for r in readings if r.state != "estimated").most_common(1)[0][0]
        return next(reading for reading in readings if reading.state == missing)
    first = answered[0]
    if prop.kind == "category":
        (label, votes), *others = Counter(reading.label for reading in answered).most_common()
        if others and others[0][1] == votes:
            return Reading(state="unknown", call_id=first.call_id)
        chosen = next(reading for reading in answered if reading.label == label)
        return chosen.but(doubt=1 - votes / len(answered))
    values = [reading.value or 0.0 for reading in answered]
    mean = statistics.fmean(float(reading.measurement or 0) for reading in answered)
    if prop.kind == "binary":
        return (
            Reading(state="unknown", call_id=first.call_id) if mean == 0.5 else _yes_no(first, mean)
        )
    middle = statistics.median_low(values) if prop.kind == "ordinal" else statistics.median(values)
    doubt = 1 - statistics.fmean(_agrees(value, middle, prop) for value in values)
    return first.but(value=middle, expected=mean if prop.kind == "ordinal" else None, doubt=doubt)


def first_missing(parts: Sequence[Reading]) -> Reading | None:
    """A failed one before any other, so that the cell is asked again."""
    missing = (part for part in parts if part.value is None)
    return min(missing, key=lambda part: part.state != "failed", default=None)


def counted(signs: Sequence[Reading]) -> Reading:
    """How many are yes. A missing one is no "no", so it leaves the count missing."""
    if missing := first_missing(signs):
        return missing
    doubts = [sign.doubt for sign in signs if sign.doubt is not None]
    return Reading(
        state="estimated",
        value=sum(sign.value or 0 for sign in signs),
        expected=sum(float(sign.measurement or 0) for sign in signs),
        doubt=statistics.fmean(doubts) if doubts else None,
        call_id=signs[0].call_id,
    )


def without_lean(reading: Reading, log_odds: float) -> Reading:
    """A yes or no, with the odds of yes raised by the amount that the model understates them."""
    if reading.expected is None:
        return reading
    yes = reading.expected * math.exp(log_odds)
    return _yes_no(reading, yes / (yes + 1 - reading.expected))


def _yes_no(reading: Reading, p_yes: float) -> Reading:
    return reading.but(value=float(p_yes > 0.5), expected=p_yes, doubt=2 * min(p_yes, 1 - p_yes))


def _answer_tokens(tokens: Sequence[Token]) -> list[Token]:
    """The tokens of the value alone, whether the reply is bare or a JSON object."""
    text = "".join(token.text for token in tokens)
    keyed = list(re.finditer(r'"value"\s*:\s*(?:"([^"]*)|([^,}\s]+))', text))
    match = keyed[-1] if keyed else re.fullmatch(r'\s*"?([^{}"]*?)[\s"},]*', text)
    if match is None:
        return []
    start, end = match.span(match.lastindex or 0)
    inside, position = [], 0
    for token in tokens:
        if position < end and position + len(token.text) > start:
            inside.append(token)
        position += len(token.text)
    return inside


def _binary(reading: Reading, token: Token, average: bool) -> Reading:
    def chance(words: set[str]) -> float:
        return sum(p for text, p in token.alternatives.items() if _word(text) in words)

    yes, no = chance(YES), chance(NO)
    if not yes + no or len(token.alternatives) < 2:
        return reading
    weighed = _yes_no(reading, yes / (yes + no))
    return weighed if average and yes != no else reading.but(doubt=weighed.doubt)


def _numeric(reading: Reading, tokens: list[Token], prop: Property, average: bool) -> Reading:
    """Swaps the first significant token for each alternative, and keeps the digits after it."""
    stated = reading.value or 0.0
    texts = [token.text for token in tokens]
    digits = [index for index, text in enumerate(texts) if _word(text).isdecimal()]
    if not digits:
        return reading
    lead = next((index for index in digits if int(_word(texts[index]))), digits[0])
    options = []
    for text, chance in tokens[lead].alternatives.items():
        value = parse_value(
            "".join([*texts[:lead], text, *texts[lead + 1 :]]).strip(":"), prop
        ).value
        if value is not None and _word(text).isdecimal() and chance:
            options.append((value, chance))
    if not options:
        return reading
    doubt = max(1 - sum(chance for value, chance in options if _agrees(value, stated, prop)), 0)
    count = prop.kind == "ordinal" or ("." not in "".join(texts) and abs(stated) <= _SMALL_COUNT)
    low, high = sorted([stated / _SAME_MAGNITUDE, stated * _SAME_MAGNITUDE])
    if count:
        low, high = min(low, 0), max(high, _SMALL_COUNT)
    if prop.kind != "ordinal":
        options = [(value, chance) for value, chance in options if low <= value <= high]
    if not average or not options:
        return reading.but(doubt=doubt)
    values, chances = zip(*options, strict=True)
    mean = statistics.fmean(values, chances)
    if count:
        return reading.but(expected=mean, doubt=doubt)
    if max(chances) > 0.5:  # a recalled figure, which averaging would only blur
        return reading.but(doubt=doubt)
    decimals = len(re.sub(r"\D", "", "".join(texts).partition(".")[2]))
    return reading.but(value=round(mean, decimals), doubt=doubt)


def _agrees(value: float, answer: float, prop: Property) -> bool:
    if prop.kind == "ordinal":
        return value == answer
    return abs(value - answer) <= tolerance(answer, prop)


def tolerance(answer: float, prop: Property) -> float:
    """How far off a number may be and still count as right: a tenth of it, or of its range."""
    width = math.inf if prop.min is None or prop.max is None else prop.max - prop.min
    if asks_for_a_year(prop):
        width = min(width, _CENTURY)  # a tenth of 1950 would let any date pass
    return _NEAR * min(abs(answer), width)


def _word(token: str) -> str:
    return token.strip(' ":\n').casefold()
